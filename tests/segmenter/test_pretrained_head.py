"""The pretrained segmenter's cues and head, on features stored from invented tokens. They need no torch."""

import tracemalloc

import numpy as np
import pytest

from annotation.core.boundaries.answers import Verdict
from annotation.core.time import SECOND
from segmentation_model import feature_files
from segmentation_model.cpu.train import train
from segmentation_model.feature_files import Features, cached
from segmentation_model.interface import Example, Unavailable
from segmentation_model.pretrained.cues import CHANGES, read_cues
from segmentation_model.pretrained.features import NAME, RATE, ROW, WIDTH, features_of, rows_of, summaries
from segmentation_model.pretrained.segmenter import PRETRAINED, PretrainedSegmenter
from segmentation_model.sampling import sample_count
from tests.segmenter.test_features import repeated

SITTING, STANDING, LYING = np.random.default_rng(99).normal(size=(3, 2, WIDTH))


def tokens(parts, seed=0):
    """Each part is what the pictures show, for how many seconds, and how much they vary."""
    random = np.random.default_rng(seed)
    for shown, seconds, unrest in parts:
        for _ in range(round(seconds * RATE)):
            varied = shown + unrest * random.normal(size=shown.shape)
            yield varied / np.linalg.norm(varied, axis=1, keepdims=True)


@pytest.fixture
def showing(still, tmp_path_factory):
    """A video in which optical flow sees nothing happen. It lasts a multiple of 3 s."""

    def footage(parts, seed=0):
        made = repeated(still, round(sum(part[1] for part in parts) / 3), tmp_path_factory.mktemp("v") / "v")
        features = Features(made.cache / NAME, ROW, sample_count(made.frames, RATE))
        cached(features, lambda: rows_of(tokens(parts, seed)))
        return made

    return footage


def test_the_cues_tell_a_change_of_pace_from_a_change_of_content(showing):
    parts = [(SITTING, 3, 0.05), (SITTING, 3, 0.5), (SITTING, 3, 0.05), (LYING, 3, 0.05)]
    found = read_cues(features_of(showing(parts)), 0, 96)
    assert found["content changes"].argmax() / 8 == pytest.approx(9, abs=0.3)
    assert found["content changes"][:60].max() < 0.2
    assert found["patches speed up"][:60].argmax() / 8 == pytest.approx(3, abs=0.3)
    assert found["patches slow down"][:60].argmax() / 8 == pytest.approx(6, abs=0.3)
    assert found["eventful"].min() == 1


@pytest.mark.parametrize("unrest", [0, 0.05, 1])
def test_a_steady_activity_gives_no_cue_however_lively_it_is(showing, unrest):
    found = read_cues(features_of(showing([(STANDING, 9, unrest)])), 0, 72)
    assert max(found[cue].max() for cue in CHANGES) < 0.1


def test_it_learns_from_what_is_shown_before_and_after(showing, tmp_path):
    """Every video changes twice and equally much. The team marks only lying down."""

    def video(order, seed):
        seconds = np.roll([2, 3, 4], seed)
        at_s = sum(seconds[: order.index(2)])
        parts = [((SITTING, STANDING, LYING)[n], s, 0.2) for n, s in zip(order, seconds, strict=True)]
        return showing(parts, seed), [int(at_s) * SECOND] * bool(at_s)

    def example(footage, times_us):
        verdict = Verdict.MULTI if times_us else Verdict.SINGLE
        return Example("video", footage, verdict, times_us, 1, [1] * len(times_us))

    orders = [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)]
    examples = [example(*video(order, seed)) for seed in range(2) for order in orders]
    train(lambda: examples, tmp_path, design=PRETRAINED)
    for order in orders:
        footage, times_us = video(order, seed=2)
        frames = PretrainedSegmenter(tmp_path).segment(footage).frames
        assert list(map(footage.frames.start_us, frames)) == pytest.approx(times_us, abs=SECOND / 4)


def test_a_model_of_the_cpu_segmenter_is_refused(still, tmp_path):
    train(lambda: [Example("video", still, Verdict.SINGLE, [], 1, [])], tmp_path)
    with pytest.raises(Unavailable, match="could not be read"):
        PretrainedSegmenter(tmp_path)


def test_any_range_of_rows_reads_as_it_does_in_the_whole(showing):
    random = np.random.default_rng(1)
    parts = [((SITTING, LYING)[random.integers(2)], 3, random.random() ** 3) for _ in range(25)]
    read = PRETRAINED.reader(showing(parts), lambda share: None)
    whole = read(-30, 630)
    assert not whole[:30].any() and not whole[-30:].any()
    for start in [-30, 590, *random.integers(0, 590, 8)]:
        assert read(start, start + 40) == pytest.approx(whole[start + 30 :][:40], abs=1e-5)


def test_summaries_keep_their_rate_from_chunk_to_chunk(showing, monkeypatch):
    footage = showing([(SITTING, 6, 0.5)])
    monkeypatch.setattr(feature_files, "CHUNK", 7)
    every = [picture[0] for picture in tokens([(SITTING, 6, 0.5)])]
    assert np.allclose(list(summaries(footage)), every[::RATE], atol=1e-3)
    assert np.allclose(list(summaries(footage, rate=RATE)), every, atol=1e-3)


def test_memory_does_not_grow_with_length(showing, monkeypatch):
    def peak(seconds):
        footage = showing([(SITTING, seconds, 0.2)])
        tracemalloc.start()
        PretrainedSegmenter().segment(footage)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    monkeypatch.setattr(feature_files, "CHUNK", 512)
    assert peak(600) < 1.1 * peak(210)
