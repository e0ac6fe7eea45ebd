from dataclasses import replace

import cv2
import numpy as np
import pytest

from annotation.core.boundaries.answers import Verdict
from annotation.core.time import SECOND, FrameTable
from segmentation_model.camera import moves as camera
from segmentation_model.cpu.changes import RATE, change_curve, snap
from segmentation_model.cpu.segmenter import CpuSegmenter
from segmentation_model.interface import Prediction
from tests.segmenter.takes import FPS, encoded, footage_of, near, scene, shot, take, views, with_subject

segment = CpuSegmenter().segment


def camera_moves(footage, boundaries_us):
    return [event.moves for event in camera.camera_moves(footage, boundaries_us)]


def test_it_marks_where_the_camera_changes(tour):
    shares = []
    prediction = segment(replace(tour, cache=tour.cache / "new"), shares.append)
    assert (prediction.verdict, prediction.frames) == (Verdict.MULTI, near(50, 100))
    assert all(0.7 < chance < 1 for chance in [*prediction.confidences, prediction.multi])
    assert shares == sorted(shares) and 0 < shares[-2] < shares[-1] == 1


def test_a_still_scene_is_one_event_with_a_low_curve(still):
    prediction = segment(still)
    assert (prediction.verdict, prediction.frames) == (Verdict.SINGLE, [])
    assert prediction.multi < 0.1
    assert max(change_curve(still)) < 10


def test_every_move_is_named(tmp_path):
    names = [
        "pan-right",
        "tilt-up",
        "roll-cw",
        "zoom-out",
        "static",
        "roll-ccw",
        "pan-left+tilt-down+zoom-in",
    ]
    footage = take(tmp_path / "a.mp4", [(name, 1) for name in names])
    assert camera_moves(footage, range(SECOND, 7 * SECOND, SECOND)) == [name.split("+") for name in names]


def test_events_of_one_frame_get_their_moves(tour):
    moves = camera_moves(tour, [40_000, 3_000_000, 3_040_000, 5_960_000])
    assert moves[::2] == [["static"], ["pan-left"], ["zoom-in"]]


def test_it_marks_where_a_subject_starts_and_stops(tmp_path):
    pictures = with_subject(views([("static", 7)]), lambda time: 10 + 50 * np.clip(time - 2, 0, 2))
    footage = shot(tmp_path, pictures)
    assert segment(footage).frames == near(50, 100)
    assert camera_moves(footage, [2 * SECOND, 4 * SECOND]) == [["static"]] * 3


def test_a_subject_that_fills_half_the_picture_is_not_the_camera(tmp_path):
    pictures = with_subject(views([("tilt-up", 5)]), lambda time: 35 + 30 * np.sin(time), (80, 90))
    footage = shot(tmp_path, pictures)
    assert segment(footage).frames == []
    assert camera_moves(footage, []) == [["tilt-up"]]


def test_a_swaying_hand_makes_no_events(tmp_path):
    def swayed(frame, picture):
        matrix = np.array([[1, 0, 2 * np.sin(frame / 7)], [0, 1, 2 * np.sin(frame / 6)]])
        return cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)

    assert segment(shot(tmp_path, map(swayed, range(999), views([("static", 6)])))).frames == []


def test_a_hard_cut_and_a_light_count_but_a_flash_does_not(tmp_path):
    pictures = np.array([*views([("static", 3)], seed=1), *views([("static", 4)], seed=2)])
    pictures[36:39] = 255
    pictures[125:] //= 2
    assert segment(shot(tmp_path, pictures)).frames == near(75, 125)


def test_each_new_slide_is_a_boundary(tmp_path):
    footage = shot(tmp_path, [scene(seed)[:90, :160] for seed in (1, 2, 2, 3)], rate=0.5)
    assert segment(footage).frames == [1, 3]
    assert camera_moves(footage, []) == [["static"]]


def test_a_change_of_frame_rate_is_no_change_of_camera(tmp_path):
    kept = [*range(40), *range(40, 100, 10), *range(100, 140)]
    thinned = "-vf select='not(between(n\\,40\\,99)*mod(n\\,10))' -fps_mode passthrough"
    path = encoded(tmp_path / "a.mp4", views([("pan-right", 5.6)]), options=thinned)
    footage = replace(footage_of(path, 1), frames=FrameTable((40_000 * np.diff([*kept, 140])).tolist()))
    assert segment(footage).frames == []
    assert camera_moves(footage, [1_600_000, 4_000_000]) == [["pan-right"]] * 3


def test_a_portrait_video_is_understood(tmp_path):
    footage = shot(tmp_path, (view.swapaxes(0, 1) for view in views([("static", 2), ("pan-left", 2)])))
    assert segment(footage).frames == near(50)
    assert camera_moves(footage, [2 * SECOND]) == [["static"], ["tilt-up"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "pictures",
    [
        np.array([scene(1), scene(2)]),
        np.tile(scene(1)[:2], (40, 1, 1, 1)),
        np.zeros((40, 16, 16, 3), np.uint8),
        np.random.default_rng(0).integers(0, 256, (60, 90, 160, 3), np.uint8),
    ],
    ids=["two frames", "two pixels high", "black", "noise"],
)
def test_a_video_with_nothing_to_find_is_one_event(tmp_path, pictures):
    footage = shot(tmp_path, pictures)
    prediction = segment(footage)
    assert (prediction.verdict, prediction.frames) == (Verdict.SINGLE, [])
    assert 0 < prediction.multi < 0.5
    assert camera_moves(footage, []) == [["static"]]
    assert len(change_curve(footage)) == np.ceil(len(pictures) / FPS * RATE)


def test_the_curve_is_highest_where_things_change(tour):
    curve = np.frombuffer(change_curve(tour), np.uint8)
    assert min(curve[2 * RATE], curve[4 * RATE]) > 150
    assert max(curve[RATE // 2], curve[3 * RATE], curve[-1]) < 60


def test_snapping_moves_only_boundaries_near_a_change(tour):
    snapped = snap(
        tour, Prediction(Verdict.MULTI, [10, 38, 60, 75, 113], [0.1, 0.6, 0.4, 0.2, 0.9], 0.7, "why")
    )
    assert snapped.frames == pytest.approx([10, 50, 75, 100], abs=3)
    assert snapped.frames[::2] == [10, 75]
    assert (snapped.confidences, snapped.multi, snapped.reason) == ([0.1, 0.6, 0.2, 0.9], 0.7, "why")


def test_snapping_leaves_a_still_video_alone(still):
    prediction = Prediction(Verdict.MULTI, [30], [0.5], 0.5)
    assert snap(still, prediction) == prediction
