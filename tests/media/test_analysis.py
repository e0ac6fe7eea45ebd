import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytest

from annotation.adapters.ffmpeg import analysis, probe, process, proxy
from annotation.core.videos.near_duplicates import unpack
from tests.media.sources import ffmpeg
from tests.support.clips import sample_data

SIZE = 320, 180
MOVING = "testsrc2=s=320x180:d=2"
CUT = f"{MOVING}[a];mandelbrot=s=320x180:maxiter=60,trim=duration=2[b];[a][b]concat,format=yuv420p"
HELD = "mandelbrot=s=320x180:maxiter=60,trim=end_frame=1,noise=alls=30,loop=99:1,setpts=N/25/TB"


def analysed(folder, source, with_proxy=False):
    """`source` is a file, or a filter graph that draws one."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    if isinstance(source, Path):
        (folder / "source.mp4").symlink_to(source)
    else:
        ffmpeg(f"-filter_complex {source} -preset ultrafast", folder / "source.mp4")
    return folder, analysis.analyse(probe.read_source(folder, "source.mp4"), lambda share: None, with_proxy)


def cuts(found):
    return [change.start_frame for change in found.shot_changes]


@pytest.mark.parametrize("bars", ["", ",pad=320:240:0:30"])
def test_a_linked_file_is_measured_as_its_stored_proxy_is(tmp_path, bars):
    folder, linked = analysed(tmp_path, CUT + bars)
    assert {path.name for path in folder.iterdir()} == {"source.mp4", *proxy.PREVIEW_RENDITION}
    source = probe.read_source(folder, "source.mp4")
    frames = proxy.make_proxy(source, lambda share: None)
    stored = analysis.analyse_stored(folder / proxy.PROXY, frames, source.streams.display_size, folder)

    assert linked.frames.lengths_us() == frames.lengths_us()
    assert cuts(linked) == cuts(stored) == [50]
    assert np.abs(unpack(linked.fingerprint).astype(int) - unpack(stored.fingerprint)).max() <= 3
    assert unpack(linked.fingerprint)[:, :8].mean() > 40  # the top row is picture, and not a bar
    assert vars(linked.quality) == pytest.approx(vars(stored.quality), rel=0.1, abs=0.03)


def test_the_filmstrip_from_the_proxys_pass_looks_like_one_made_from_the_proxy(tmp_path):
    tagged = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709"
    folder, found = analysed(tmp_path, f"{CUT},{tagged}", with_proxy=True)
    quick = cv2.imread(folder / proxy.FILMSTRIP).astype(int)
    assert proxy.make_filmstrip(folder / proxy.PROXY, found.frames, SIZE, folder) == found.filmstrip
    errors = quick - cv2.imread(folder / proxy.FILMSTRIP)
    assert np.abs(errors).mean() < 5
    assert np.abs(errors[40:60, 26:38].mean(axis=(0, 1))).max() < 4  # a wrong matrix changes the green bar
    assert cuts(found) == [50]


def test_making_a_filmstrip_is_never_silent(tmp_path, monkeypatch):
    folder, found = analysed(tmp_path, MOVING)
    lines = []
    monkeypatch.setattr(proxy, "run", lambda *given: process.run(*given, lines.append))
    proxy.make_filmstrip(folder / proxy.PREVIEW, found.frames, SIZE, folder)
    assert sum("tile=" in line for line in lines) == found.filmstrip["tiles"]


def test_a_take_has_exactly_its_frames_of_the_parent_and_its_own_measures(tmp_path):
    graph = f"{MOVING}[a];{HELD}[b];{MOVING},hflip[c];[a][b][c]concat=n=3,format=yuv420p"
    folder, parent = analysed(tmp_path, graph)
    assert parent.quality.frozen == pytest.approx(0.5, abs=0.1)
    takes = {}
    for start, end in ((0, 50), (50, 150), (137, 199), (7, 8)):
        own = Path(tempfile.mkdtemp(dir=tmp_path))
        takes[start] = analysis.analyse_take(
            folder / proxy.PREVIEW, parent.frames, start, end, SIZE, own, parent.readings
        )
        assert takes[start].frames.lengths_us() == parent.frames.lengths_us()[start:end]
        assert {path.name for path in own.iterdir()} == set(proxy.PREVIEW_RENDITION)
    assert [cuts(take) for take in takes.values()] == [[], [], [13], []]
    assert (takes[0].quality.frozen, takes[50].quality.frozen) == (0, 1)


def test_a_black_clip_is_dark_and_frozen(tmp_path):
    _, found = analysed(tmp_path, "color=black:s=160x96:d=1")
    assert vars(found.quality) == {"darkness": 1, "blur": 1, "frozen": 1, "motion": 0}


@pytest.mark.long
def test_real_footage_is_told_from_its_dark_and_blurred_versions(tmp_path):
    quiet = f"movie={sample_data('long_takes') / 'intel_one-by-one-person-detection.mp4'},trim=duration=6"
    changes = ("null", "lutyuv=y=16+(val-16)/5", "gblur=sigma=4", "scale=480:270,pad=480:480:0:104")
    plain, dark, blurred, barred = (analysed(tmp_path, f"{quiet},{change}")[1] for change in changes)
    assert plain.quality.frozen == 0
    assert plain.quality.darkness < 0.3 and dark.quality.darkness > 0.8
    assert blurred.quality.blur > max(plain.quality.blur, dark.quality.blur) + 0.15
    assert vars(barred.quality) == pytest.approx(vars(plain.quality), rel=0.2, abs=0.05)
