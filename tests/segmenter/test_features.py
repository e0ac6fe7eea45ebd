import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from annotation.core.time import FrameTable
from segmentation_model import feature_files
from segmentation_model.cpu.changes import change_curve
from segmentation_model.cpu.features import NAME, features_of
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.interface import Footage, Unavailable


def repeated(footage, times, cache):
    """As if the video had been played that often and measured."""
    measured = features_of(footage)
    rows = measured.read(0, measured.count).tobytes() * times
    cache.mkdir()
    (cache / NAME).write_bytes(rows + zlib.crc32(rows).to_bytes(4))
    return Footage(cache / "gone.mp4", FrameTable(footage.frames.lengths_us() * times), cache)


def test_a_video_is_read_only_once(tour, tmp_path):
    copy = repeated(tour, 1, tmp_path / "copy")
    assert CpuSegmenter().segment(copy) == CpuSegmenter().segment(tour)


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:50] + b"damage" + data[56:]])
def test_a_damaged_cache_is_made_again(still, tmp_path, damage):
    whole = features_of(still).path.read_bytes()
    (tmp_path / NAME).write_bytes(damage(whole))
    assert features_of(replace(still, cache=tmp_path)).path.read_bytes() == whole


def test_racing_workers_leave_one_whole_file(still, tmp_path):
    footage = replace(still, cache=tmp_path / "not" / "there")
    with ThreadPoolExecutor() as pool:
        found = set(pool.map(lambda _: features_of(footage).path.read_bytes(), range(2)))
    assert found == {features_of(still).path.read_bytes()}
    assert [path.name for path in footage.cache.iterdir()] == [NAME]


def test_an_unreadable_video_leaves_nothing_behind(still, tour, tmp_path):
    for footage in (replace(still, path=tmp_path / "gone.mp4"), replace(still, frames=tour.frames)):
        with pytest.raises(Unavailable):
            features_of(replace(footage, cache=tmp_path))
    assert not list(tmp_path.iterdir())


def test_chunks_leave_no_seams(tour, tmp_path, monkeypatch):
    footage = repeated(tour, 8, tmp_path / "long")
    whole, curve = CpuSegmenter().segment(footage), change_curve(footage)
    monkeypatch.setattr(feature_files, "CHUNK", 13)
    chunked = CpuSegmenter().segment(footage)
    assert len(whole.frames) == 8 * 3 - 1
    assert (chunked.frames, chunked.confidences) == (whole.frames, pytest.approx(whole.confidences))
    assert change_curve(footage) == curve


def test_memory_does_not_grow_with_length(tour, tmp_path):
    def peak(times):
        footage = repeated(tour, times, tmp_path / str(times))
        tracemalloc.start()
        CpuSegmenter().segment(footage)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(600) < 1.1 * peak(150)
