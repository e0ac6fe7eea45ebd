import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from annotation.adapters.segmenters import prepare_input
from annotation.core.labels.camera import MOVES, STATIC, checked_moves
from annotation.core.labels.camera_evidence import MOST_POSES, CameraEvidence, Pose
from annotation.core.time import SECOND
from segmentation_model.camera.measurements import measurements_of
from segmentation_model.camera.motions import Motion
from segmentation_model.camera.moves import camera_moves
from segmentation_model.camera.naming import evidence_from
from segmentation_model.camera.paths import joined
from segmentation_model.camera.tracks import RATE
from segmentation_model.cpu.features import features_of
from tests.segmenter.takes import footage_of, scene, shot, views
from tests.support.clips import sample_data
from tests.support.rendered_scenes import Shot, film, frames

QUICK = Shot(seed=3, seconds=2, fps=10, size=(320, 180))


def filmed(folder, *moves, **options):
    plan = replace(QUICK, moves=moves, **options)
    return footage_of(film(folder / "a.mp4", plan), round(plan.seconds * plan.fps), plan.fps)


def seen(folder, *moves, **options):
    return camera_moves(filmed(folder, *moves, **options), [])[0]


@pytest.mark.parametrize(
    "moves",
    [
        ["truck-left"],
        ["pan-left"],
        ["pedestal-up"],
        ["tilt-up"],
        ["dolly-in"],
        ["zoom-in"],
        ["arc-right"],
        ["dolly-out", "pan-right"],
        ["truck-right", "pedestal-down"],
    ],
    ids="+".join,
)
def test_parallax_tells_travel_from_a_turn_behind_a_swaying_subject(tmp_path, moves):
    evidence = seen(tmp_path, *moves, subject="swaying")
    assert evidence.moves == moves
    assert min(evidence.confidences[move] for move in moves) > 0.5 > evidence.confidences[STATIC]


@pytest.mark.parametrize("move", ["pan-right", "truck-right"])
def test_a_subject_that_is_followed_is_not_taken_for_a_still_scene_or_for_parallax(tmp_path, move):
    assert seen(tmp_path, move, subject="followed").moves == [move]


@pytest.mark.parametrize("options", [{"subject": "crossing", "subject_width": 0.5}, {"wobble": 0.008}])
def test_neither_a_large_passer_by_nor_a_wobbling_hand_is_a_move(tmp_path, options):
    evidence = seen(tmp_path, **options)
    assert evidence.moves == [STATIC] and evidence.confidences[STATIC] > 0.8


@pytest.mark.parametrize("pair", [("pan-left", "truck-left"), ("zoom-in", "dolly-in")])
def test_before_a_distant_scene_both_moves_are_offered(tmp_path, pair):
    evidence = seen(tmp_path, pair[1], distant=True)
    assert (evidence.moves, evidence.alternatives) == ([pair[0]], [pair])
    assert 0.8 > evidence.confidences[pair[0]] > evidence.confidences[pair[1]] > 0.2


def test_a_wide_lens_shows_that_a_pan_is_a_pan_and_how_far_it_goes(tmp_path):
    evidence = seen(tmp_path, "pan-right", travel=0.3, focal=0.7)
    assert (evidence.moves, evidence.alternatives) == (["pan-right"], [])
    assert evidence.path[0] == Pose() and evidence.path[-1].pan == pytest.approx(
        np.degrees(0.3 / 0.7), rel=0.15
    )
    assert CameraEvidence.from_json(json.loads(json.dumps(evidence.to_json()))) == evidence


def test_an_action_cameras_barrel_distortion_is_not_taken_for_a_turn(tmp_path):
    places = np.arange(-160, 160) + 1j * np.arange(-90, 90)[:, None]
    source = (240 + 135j + places * (1 + 1.6 * abs(places / 480) ** 2)).astype(np.complex64)
    plan = replace(QUICK, moves=("truck-left",), size=(480, 270), focal=0.42, travel=0.12)
    bent = (cv2.remap(picture, source.real, source.imag, cv2.INTER_LINEAR) for picture in frames(plan))
    evidence = camera_moves(shot(tmp_path, bent, plan.fps), [])[0]
    assert evidence.moves == ["truck-left"] and abs(evidence.path[-1].pan) < 1.5


def test_an_orbit_of_a_flat_scene_shows_in_its_perspective(tmp_path):
    plan = replace(QUICK, moves=("pedestal-up", "tilt-down"), focal=0.6, travel=0.2, distant=True)
    assert camera_moves(shot(tmp_path, frames(plan), plan.fps), [])[0].moves == list(plan.moves)


def test_travel_that_the_tracks_cannot_measure_is_unknown_and_not_static(tmp_path, monkeypatch):
    monkeypatch.setattr("segmentation_model.camera.motions.chance_of_travel", lambda spans, lost: 0.9)
    assert camera_moves(shot(tmp_path, np.zeros((10, 90, 160, 3), np.uint8), rate=5), [])[0].unknown


def test_a_logo_and_black_bars_do_not_hold_the_camera_still(tmp_path):
    def branded(picture):
        picture[:10] = picture[-10:] = 0
        return cv2.putText(picture, "NEWS", (110, 25), 0, 0.5, (255, 255, 255))

    assert camera_moves(shot(tmp_path, map(branded, views([("pan-left", 2)]))), [])[0].moves == ["pan-left"]


def test_a_picture_that_cannot_be_followed_is_unknown_but_a_blank_one_is_static(tmp_path):
    jumbled = shot(tmp_path / "jumbled", (scene(seed)[:90, :160] for seed in range(10)), rate=5)
    blank = shot(tmp_path / "blank", np.zeros((10, 90, 160, 3), np.uint8), rate=5)
    assert [camera_moves(footage, [])[0].unknown for footage in (jumbled, blank)] == [True, False]


def test_one_decoding_gives_the_same_measurements_as_two(tour, tmp_path):
    apart, together = replace(tour, cache=tmp_path / "apart"), replace(tour, cache=tmp_path / "together")
    features_of(apart)
    for one, other in zip(measurements_of(apart), measurements_of(together), strict=True):
        assert one.path.read_bytes() == other.path.read_bytes()


def test_moved_boundaries_need_no_second_look_at_the_video(tour):
    whole = camera_moves(tour, [2 * SECOND, 4 * SECOND])
    without_video = replace(tour, path=tour.path.with_name("gone.mp4"))
    assert camera_moves(without_video, [2 * SECOND, 4 * SECOND]) == whole
    late = camera_moves(without_video, [2_200_000, 4_200_000])
    assert [event.moves for event in late] == [[STATIC], ["pan-left"], ["zoom-in"]]


def test_measuring_that_is_interrupted_leaves_no_part_files(tour, tmp_path):
    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measurements_of(replace(tour, cache=tmp_path), interrupt)
    assert not list(tmp_path.glob("*.part"))


def named(steps):
    """Each step is a fifth of a second's pan, tilt, roll, zoom, x, y and z, in degrees."""
    motions = [
        Motion(np.array([row]), 1, np.radians([step]), 1, 0.99, 0.8, 0.01)
        for row, step in enumerate(steps, 1)
    ]
    return evidence_from(joined(0, motions), motions)


def steadily(seconds, pan=0, roll=0, x=0, z=0):
    return [np.array([pan, 0, roll, 0, x, 0, z]) / (seconds * RATE)] * (seconds * RATE)


@pytest.mark.parametrize(
    "steps, moves",
    [
        (steadily(8, z=3), ["dolly-in"]),
        (steadily(40, pan=3), [STATIC]),
        (steadily(2, pan=20) + steadily(2, pan=-17), [STATIC]),
        (steadily(10, pan=270), ["pan-right"]),
        (steadily(12, pan=200, x=-150), ["arc-left"]),
        (steadily(3, pan=-8, x=20), ["truck-right", "pan-left"]),
        (steadily(3, pan=20, roll=10), ["pan-right"]),
        (steadily(3, pan=20, roll=-10), ["pan-right", "roll-ccw"]),
    ],
    ids=["slow", "a drift", "there and back", "far round", "orbit", "not centred", "looking down", "banking"],
)
def test_paths_are_named_as_a_viewer_would(steps, moves):
    assert named(steps).moves == moves


def test_any_path_gives_evidence_that_the_screen_can_use():
    random = np.random.default_rng(0)
    for _ in range(150):
        course = random.normal(0, 1, 7) * random.integers(0, 2, 7)
        evidence = named(course + random.normal(0, random.choice([0, 1]), (random.integers(0, 30), 7)))
        assert checked_moves(evidence.moves) == evidence.moves and 2 <= len(evidence.path) <= MOST_POSES
        assert {STATIC, *evidence.moves} <= evidence.confidences.keys() <= {STATIC, *MOVES}
        assert all(0 <= chance <= 1 for chance in evidence.confidences.values())
        for move, other in evidence.alternatives:
            assert checked_moves([other, *set(evidence.moves) - {move}]) and move in evidence.moves


def real(video, folder):
    folder.mkdir()
    return set(camera_moves(prepare_input.measured(video, folder, lambda share: None), [])[0].moves)


@pytest.mark.long
def test_real_clips_get_the_moves_of_their_measured_poses(tmp_path):
    right = []
    for labels in sorted(sample_data("camera").glob("*/labels.jsonl")):
        for row in map(json.loads, labels.read_text().splitlines()[::6]):
            moves = real(labels.parent / row["video"], tmp_path / row["video"])
            right.append(moves - set(row["uncertain"]) == set(row["camera"]))
    assert np.mean(right) >= 0.75


@pytest.mark.long
def test_a_person_who_falls_before_a_real_fixed_camera_is_no_move(tmp_path):
    videos = sorted(sample_data("boundaries").glob("urfd/*.mp4"))[::8]
    assert videos and all(real(video, tmp_path / video.name) == {STATIC} for video in videos)
