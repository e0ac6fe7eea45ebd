import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from annotation.core.boundaries.answers import Verdict
from annotation.core.errors import LongtakeError
from annotation.core.time import SECOND
from segmentation_model import manifest
from segmentation_model.cpu import train as training
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.cpu.train import train
from segmentation_model.interface import Example, Unavailable
from tests.segmenter.takes import near, take

SCRIPTS = [
    [("pan-right", 1.6), ("static", 2), ("zoom-in", 1.6)],
    [("zoom-out", 2), ("tilt-up", 1.6), ("pan-left", 2)],
    [("static", 1.6), ("pan-left", 2.4), ("zoom-out", 1.6)],
]
EVERY_CHANGE_S = [[1.6, 3.6], [2, 3.6], [1.6, 4]]
ZOOMS_S = [[3.6], [2], [4]]


@pytest.fixture(scope="module")
def label(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    takes = [take(folder / f"{seed}.mp4", script, seed) for seed, script in enumerate(SCRIPTS, 1)]

    def examples(times_s, weight=1.0, verdict=None):
        return 7 * [
            Example(
                "take",
                footage,
                verdict or (Verdict.MULTI if times else Verdict.SINGLE),
                [round(time * SECOND) for time in times],
                weight,
                [weight] * len(times),
            )
            for footage, times in zip(takes, times_s, strict=True)
        ]

    return examples


@pytest.fixture
def learnt(tmp_path, tour):
    """What a model trained on these examples says of a take that is not among them."""

    def prediction(examples):
        train(lambda: examples, tmp_path)
        return CpuSegmenter(tmp_path).segment(tour)

    return prediction


def test_it_learns_that_only_zooms_count(label, learnt):
    prediction = learnt(label(ZOOMS_S))
    assert prediction.frames == near(100)
    assert min(prediction.multi, *prediction.confidences) > 0.7


def test_it_learns_to_mark_later(label, learnt):
    assert learnt(label(np.add(EVERY_CHANGE_S, 0.8).tolist())).frames == near(70, 120)


def test_it_learns_to_ignore_the_camera(label, learnt):
    prediction = learnt(label([[], [], []]))
    assert (prediction.verdict, prediction.frames) == (Verdict.SINGLE, [])
    assert 0 < prediction.multi < 0.2


def test_examples_that_are_all_multi_event_do_not_make_a_still_video_so(label, learnt, still, tmp_path):
    assert learnt(label(EVERY_CHANGE_S)).frames == near(50, 100)
    assert CpuSegmenter(tmp_path).segment(still).multi < 0.3


def test_the_examples_with_more_weight_decide(label, learnt):
    assert learnt(label(ZOOMS_S) + label(EVERY_CHANGE_S, 0.1)).frames == near(100)
    assert learnt(label(ZOOMS_S, 0.1) + label(EVERY_CHANGE_S)).frames == near(50, 100)


def test_doubtful_boundaries_count_for_less(label, learnt):
    doubted = [replace(example, boundary_weights=[0.05, 0.05]) for example in label(EVERY_CHANGE_S)]
    assert learnt(label(ZOOMS_S) + 2 * doubted).frames == near(100)


def test_difficult_videos_do_not_teach_where_boundaries_are_not(label, learnt):
    difficult = label([[], [], []], verdict=Verdict.DIFFICULT)
    mixed = learnt(label(EVERY_CHANGE_S) + 4 * difficult)
    assert mixed.confidences == pytest.approx(learnt(label(EVERY_CHANGE_S)).confidences)
    assert mixed.multi < 0.5
    assert learnt(difficult).frames == near(50, 100)


def test_a_share_of_the_rows_teaches_the_same(label, learnt, monkeypatch):
    monkeypatch.setattr(training, "MOST_ROWS", 300)
    assert learnt(3 * label(ZOOMS_S)).frames == near(100)


def test_the_command_prints_progress_and_writes_the_same_model_again(label, tmp_path):
    examples, there = label(ZOOMS_S), tmp_path / "there"
    manifest.write(tmp_path / "manifest", examples)
    there.mkdir()
    command = [sys.executable, "-m", "segmentation_model.cpu.train", tmp_path / "manifest", there]
    shares, losses = zip(
        *map(manifest.read_progress, subprocess.check_output(command, text=True).splitlines()), strict=True
    )
    losses = [loss for loss in losses if loss is not None]
    assert list(shares) == sorted(shares) and shares[-1] == 1
    assert losses[-1] < losses[0] / 2
    train(lambda: examples, tmp_path)
    assert (there / "head.json").read_bytes() == (tmp_path / "head.json").read_bytes()


def test_no_examples_is_an_error(tmp_path):
    with pytest.raises(LongtakeError, match="no examples"):
        train(list, tmp_path)


@pytest.mark.parametrize("text", [None, "{", '{"weights": {}}'])
def test_a_missing_or_damaged_model_is_refused(tmp_path, text):
    if text:
        (tmp_path / "head.json").write_text(text)
    with pytest.raises(Unavailable, match="could not be read"):
        CpuSegmenter(tmp_path)
