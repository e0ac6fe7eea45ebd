"""The overlap audit with the real DINOv2, from the files to the export."""

import pytest

from annotation.actions.exports import exporting
from annotation.adapters.segmenters import service_client
from annotation.models import Media, NearDuplicate
from tests.app.conftest import team  # noqa: F401
from tests.app.labelling import filmed
from tests.support.clips import ffmpeg

ZOOM = "-f lavfi -i mandelbrot=s=240x180:r=15:end_pts=150:maxiter=60 -t 5 -pix_fmt yuv420p"


@pytest.mark.long
def test_a_mirrored_and_cropped_copy_ends_on_its_originals_side(
    team,  # noqa: F811
    pretrained_weights,
    settings,
    monkeypatch,
    tmp_path,
):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    ffmpeg(ZOOM, tmp_path / "a.mp4")
    ffmpeg("-i", tmp_path / "a.mp4", "-vf", "hflip,crop=204:154", tmp_path / "b.mp4")
    original, _ = (filmed(team, tmp_path / name, 20) for name in ("a.mp4", "b.mp4"))
    assert not NearDuplicate.objects.exists()
    Media.objects.update(held_out=False)
    Media.objects.filter(pk=original.media_id).update(held_out=True)
    settings.PRETRAINED = True
    service_client.unload()
    summary = exporting.export_to_folder(team.project, tmp_path / "out", partial=True)
    assert (summary["copy_groups"], summary["test_videos"], summary["warnings"]) == (1, 2, [])
