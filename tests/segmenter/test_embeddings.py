import sys
from types import SimpleNamespace

import numpy as np
import pytest

from annotation.core.heads.descriptions import EMBEDDING
from annotation.core.time import SECOND, FrameTable
from segmentation_model.interface import Footage
from segmentation_model.pretrained import embeddings
from tests.support.clips import ffmpeg


@pytest.mark.parametrize(("frames", "most"), [(2, 300), (37, 300), (241, 300), (241, 3)])
def test_pictures_come_from_the_middle_of_equal_parts(frames, most, tmp_path, monkeypatch):
    """Each frame's brightness is its number, and a stand-in for the tower passes that on."""
    ffmpeg(
        f"-f lavfi -i color=s=32x32:r=10,format=gray,geq=N -frames:v {frames}",
        *["-c:v", "libx264", "-qp", "0", "-pix_fmt", "yuvj420p", tmp_path / "clip.mp4"],
    )
    tower = SimpleNamespace(
        embed_pictures=lambda pictures: (np.full(EMBEDDING, one.mean()) for one in pictures)
    )
    monkeypatch.setitem(sys.modules, "segmentation_model.pretrained.siglip", tower)
    footage = Footage(tmp_path / "clip.mp4", FrameTable([100_000] * frames), tmp_path)
    features = embeddings.embeddings_of(footage, most=most)
    times_us = embeddings.picture_times_us(footage.frames.duration_us, most)
    assert features.intact()
    assert features.read(0, features.count)[:, 0] == pytest.approx(times_us // 100_000, abs=1)


def test_a_long_video_has_a_bounded_number_of_pictures_and_no_guess_between_them(tmp_path):
    footage = Footage(tmp_path / "absent.mp4", FrameTable([SECOND] * 3 * 3600), tmp_path)
    rows = np.ones((embeddings.MOST, EMBEDDING), np.float16)
    embeddings.cached(
        embeddings.Features(tmp_path / embeddings.NAME, embeddings.ROW, len(rows)), lambda: rows
    )
    near, far = embeddings.descriptions(footage, [(19 * SECOND, 22 * SECOND), (0, 5 * SECOND)], print)
    assert near is not None and far is None
