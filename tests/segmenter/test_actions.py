"""Boundaries at changes of action and of real camera work, and none within a steady activity."""

import json

import numpy as np
import pytest

from annotation.core.time import FrameTable
from segmentation_model.cpu.changes import RATE, change_curve
from segmentation_model.cpu.cues import FIRST_CUES
from segmentation_model.cpu.features import NAME
from segmentation_model.cpu.head import LAGS
from segmentation_model.cpu.measuring import ROW
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.feature_files import Features, cached
from segmentation_model.interface import Footage
from tests.segmenter.takes import FPS, near, scene, shot, views, with_subject

segment = CpuSegmenter().segment


def test_a_fall_in_the_middle_of_a_walk_is_marked_and_shows_on_the_curve(tmp_path):
    def walking_and_falling(frame, picture):
        time = frame / FPS
        left, top = round(10 + 8 * time), round(4 + 45 * np.clip(time - 3, 0, 1))
        picture[top : top + 40, left : left + 30] = scene(9)[:40, :30]
        return picture

    footage = shot(tmp_path, map(walking_and_falling, range(999), views([("static", 7)])))
    assert segment(footage).frames == near(75, 100)
    curve = change_curve(footage)
    assert max(curve[RATE], curve[6 * RATE]) < 60 < 150 < curve[3 * RATE]


@pytest.mark.parametrize("period_s", [0.7, 1.5, 2.5])
def test_a_repeated_movement_is_one_event(tmp_path, period_s):
    pictures = with_subject(
        views([("static", 7)]), lambda time: 60 + 25 * np.sin(2 * np.pi * time / period_s)
    )
    assert segment(shot(tmp_path, pictures)).frames == []


def test_a_truck_with_strong_parallax_is_marked_where_it_turns_back(tmp_path):
    world = np.tile(scene(3)[:90], (1, 3, 1))
    nearness = np.linspace(0.6, 1.4, 90)[:, None]  # each line of the picture passes at its own speed

    def seen(frame):
        columns = np.arange(160) + np.rint(nearness * 5 * (50 - abs(frame - 50))).astype(int)
        return world[np.arange(90)[:, None], columns]

    assert segment(shot(tmp_path, map(seen, range(100)))).frames == near(50)


def test_a_model_that_the_first_release_trained_gives_the_boundaries_that_it_gave_then(tmp_path):
    rows = np.zeros(160, ROW)
    waves = np.sin(np.outer(np.arange(len(rows)), np.linspace(0.1, 0.4, 27)))
    rows["camera"], rows["flow"] = 0.03 * waves[:, :4] ** 3, 0.01 * waves[:, 20:24] ** 4
    rows["support"], rows["area"], rows["colours"] = 0.5, 0.1, 0.5 + 0.2 * waves
    cached(Features(tmp_path / NAME, ROW, len(rows)), lambda: iter(rows), lambda share: None)
    weights = np.sin(np.arange(len(FIRST_CUES) * len(LAGS)) ** 2).reshape(-1, len(LAGS)).tolist()
    saved = {"bias": 0, "threshold": -9, "confidence": [1, 0], "multi": [1, 0]}
    saved["weights"] = dict(zip(FIRST_CUES, weights, strict=True))
    (tmp_path / "head.json").write_text(json.dumps(saved))

    found = CpuSegmenter(tmp_path).segment(
        Footage(tmp_path / "gone.mp4", FrameTable([125_000] * 160), tmp_path)
    )
    assert found.frames == [3, 21, 49, 64, 77, 111, 139, 147, 157]
    assert np.mean(found.confidences) == pytest.approx(0.1600, abs=1e-3)
