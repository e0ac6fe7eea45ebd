"""Shot changes in drawn pictures. tests/media/test_shot_changes.py has ffmpeg's own transitions."""

import json
import tracemalloc

import cv2
import numpy as np
import pytest

from annotation.core.time import SECOND, FrameTable
from annotation.core.videos import shots
from annotation.core.videos.bars import Bars
from annotation.core.videos.shot_finding import HEIGHT, WIDTH, find_shot_changes
from annotation.core.videos.shots import ShotChange, Transition

FRAME_US = 40_000
BLACK, WHITE = (np.array([luma, 128, 128]).reshape(3, 1, 1) for luma in (16, 235))


def shot(seed, count=40, speed=0.3):
    """A camera pans over a random scene, at so many pixels a frame."""
    places = np.cumsum(np.broadcast_to(speed, count))
    coarse = np.random.default_rng(seed).normal(size=(3, HEIGHT // 3, 400))
    planes = [cv2.resize(plane, (4800, HEIGHT), interpolation=cv2.INTER_CUBIC) for plane in coarse]
    scene = 120 + np.array(planes) * np.array([35, 6, 6]).reshape(3, 1, 1)
    return np.array([scene[:, :, round(4 * place) :: 4][:, :, :WIDTH] for place in places])


def plain(colour, count=40):
    return np.broadcast_to(np.reshape(colour, (3, 1, 1)), (count, 3, HEIGHT, WIDTH))


def mixed(under, over, shares):
    return under + np.reshape(shares, (-1, 1, 1, 1)) * (over - under)


def with_walker(pictures, start):
    pictures = pictures.copy()
    for index, picture in enumerate(pictures):
        picture[0, 8:32, start + index // 4 :][:, :8] = 30
    return pictures


def found(*pieces, lengths_us=None, bars=None):
    pictures = np.concatenate(pieces).clip(16, 235).round().astype(np.uint8)
    frames = FrameTable(lengths_us or [FRAME_US] * len(pictures))
    return [tuple(change) for change in shots.pack(find_shot_changes(pictures, frames, bars or Bars()))]


def cuts(*frames):
    return [("hard-cut", frame, frame) for frame in frames]


def near(kind, end_frame, start_frame):
    return [(kind, pytest.approx(end_frame, abs=1), pytest.approx(start_frame, abs=1))]


@pytest.mark.parametrize(
    "treat",
    [
        pytest.param(lambda pictures: pictures, id="as it is"),
        pytest.param(lambda pictures: mixed(pictures, BLACK, 0.88), id="dark"),
        pytest.param(lambda pictures: pictures[np.arange(40) // 4 * 4], id="repeated frames"),
    ],
)
@pytest.mark.parametrize("speed", [0, 0.3, 3])
def test_a_hard_cut_is_found_on_its_frame(treat, speed):
    assert found(treat(shot(1, speed=speed)), treat(shot(2, speed=speed))) == cuts(40)


def test_a_jump_cut_from_a_fixed_camera_is_found():
    room = shot(1, speed=0)
    assert found(with_walker(room, 2), with_walker(room, 40)) == cuts(40)


def test_a_quiet_shot_between_two_jump_cuts_is_found():
    room = shot(1, speed=0)
    quiet = with_walker(room, 25)[[0] * 20]
    assert found(with_walker(room, 2), quiet, with_walker(room, 44)) == cuts(40, 60)
    assert found(quiet, with_walker(room, 44)[[0] * 20]) == cuts(20)


def test_shots_of_a_few_frames_are_found():
    assert found(shot(1), shot(6, 1), shot(3, 3), shot(4, 2), shot(5)) == cuts(40, 41, 44, 46)


def test_stills_and_plain_colours_are_shots():
    red, blue = plain([81, 90, 240]), plain([41, 240, 110])
    pieces = shot(1, 10, speed=0), shot(2, 10, speed=0), red, blue, plain(BLACK), shot(3)
    assert found(*pieces) == cuts(10, 20, 60, 100, 140)


@pytest.mark.parametrize("blank", [BLACK, WHITE], ids=["black", "white"])
@pytest.mark.parametrize("second", [1, 2], ids=["same scene", "another"])
def test_a_fade_and_its_blank_frames_belong_to_no_shot(blank, second):
    shares = np.clip((np.arange(40) - 24) / 16, 0, 1)
    pieces = mixed(shot(1), blank, shares), plain(blank, 5), mixed(shot(second), blank, shares[::-1])
    assert found(*pieces) == near("fade", 25, 60)


def test_a_fade_to_white_is_found_between_black_bars():
    pictures = mixed(shot(1), WHITE, np.clip((np.arange(40) - 19) / 15, 0, 1))
    pictures[:, :, :, :20] = pictures[:, :, :, -20:] = BLACK
    assert found(pictures, bars=Bars(side=20 / WIDTH)) == near("fade", 20, 40)


def test_fades_at_the_very_start_and_end_reach_them():
    shares = np.clip(np.abs(np.arange(81) - 40) / 15 - 25 / 15, 0, 1)
    assert found(mixed(shot(1, 81), BLACK, shares)) == [("fade", 0, 15), ("fade", 66, 81)]


@pytest.mark.parametrize("count", [1, 4, 25, 75])
def test_a_dissolve_is_found_with_its_ends(count):
    shares = np.clip((np.arange(count + 60) - 29) / (count + 1), 0, 1)
    first, second = (shot(seed, count + 60, speed=0.02) for seed in (1, 2))
    assert found(mixed(first, second, shares)) == near("dissolve", 30, 30 + count)


def test_a_dissolve_stops_short_of_the_cut_after_it():
    shares = np.clip((np.arange(40) - 14) / 16, 0, 1)
    pictures = mixed(shot(1, speed=0), shot(2, speed=0), shares)
    assert found(pictures, shot(3)) == near("dissolve", 15, 30) + cuts(40)


def passing(pictures):
    covered = np.abs(np.arange(WIDTH) - (np.arange(40)[:, None] - 16) * 8) < 45
    return np.where(covered[:, None, None], BLACK + 2, pictures)


def with_subtitle(pictures):
    pictures[20:, 0, 29:33, 10:54:3] = 235
    return pictures


FRAMES = np.arange(40)
DISTURBED = {
    "a flash": lambda: mixed(shot(1), WHITE, FRAMES == 20),
    "a flash that dies away": lambda: mixed(shot(1), WHITE, (FRAMES >= 20) * 0.5 ** (FRAMES - 20.0)),
    "a black frame": lambda: mixed(shot(1), BLACK, FRAMES == 20),
    "flicker": lambda: mixed(shot(1), BLACK, FRAMES % 2 * 0.4),
    "a lamp": lambda: mixed(shot(1), BLACK, (FRAMES < 20) * 0.8),
    "exposure": lambda: mixed(shot(1), BLACK, np.clip((FRAMES - 10) / 30, 0, 0.6)),
    "a whip pan": lambda: shot(1, speed=14 * np.exp(-(((FRAMES - 20) / 5) ** 2))),
    "something passing the lens": lambda: passing(shot(1)),
    "a frozen stretch": lambda: shot(1, speed=0.6)[np.where(np.abs(FRAMES - 20) < 8, 13, FRAMES)],
    "a subtitle": lambda: with_subtitle(shot(1, speed=0)),
    "nothing but black": lambda: plain(BLACK),
}


@pytest.mark.parametrize("name", DISTURBED)
def test_what_happens_within_a_take_is_no_shot_change(name):
    assert found(DISTURBED[name]()) == []


def counter(beats):
    """Ten bars show a number in binary."""
    bits = beats[:, None] >> np.arange(WIDTH) * 10 // WIDTH & 1
    return np.where(bits[:, None, None], plain(WHITE, len(beats)), BLACK)


def coloured_lights(beats, seed=1):
    lights = np.random.default_rng(0).uniform(16, 235, (beats.max() + 1, 3, 1, 1))
    return mixed(shot(seed, len(beats)), lights[beats], 0.5)


def screen(beats):
    pictures = shot(1, len(beats), speed=0)
    shown = np.concatenate([shot(seed + 2, 1) for seed in range(beats.max() + 1)])
    pictures[:, :, 4:30, 8:54] = shown[beats, :, 4:30, 8:54]
    return pictures


def colour_strobe(beats):
    return np.concatenate([plain([81, 90, 240], 1), plain([170, 166, 16], 1)])[beats % 2]


@pytest.mark.parametrize("frames_a_beat", [1, 2, 3, 6])
@pytest.mark.parametrize("flickering", [counter, coloured_lights, screen, colour_strobe])
def test_footage_that_keeps_changing_abruptly_is_one_take(flickering, frames_a_beat):
    assert found(flickering(np.arange(90) // frames_a_beat)) == []


def test_the_cuts_around_and_between_flickering_shots_are_found():
    beats = np.arange(42) // 3
    pieces = shot(3), coloured_lights(beats, 4), coloured_lights(beats, 5), counter(beats + 21), shot(6)
    assert found(*pieces) == cuts(40, 82, 124, 166)


@pytest.mark.parametrize("bar_rows", [0, 6])
@pytest.mark.parametrize("length", [3, 10])
def test_a_quick_montage_keeps_its_cuts_even_between_bars_that_were_not_found(length, bar_rows):
    pictures = np.concatenate([shot(seed, length) for seed in range(12)])
    pictures[:, :, :bar_rows] = pictures[:, :, HEIGHT - bar_rows :] = BLACK
    assert found(pictures) == cuts(*range(length, 12 * length, length))


def test_a_caption_that_changes_while_the_scene_moves_on_is_no_cut():
    pictures = shot(1, speed=0)
    pictures[:, :, :8] = shot(2, speed=1)[:, :, :8]
    pictures[20:, :, 12:32, 50:60] = shot(3, 1)[:, :, 12:32, 50:60]
    assert found(pictures) == []


def test_a_jump_over_dropped_frames_is_no_cut():
    room = shot(1, speed=0)
    lengths_us = [FRAME_US] * 39 + [2 * SECOND] + [FRAME_US] * 40
    assert found(with_walker(room, 2), with_walker(room, 40), lengths_us=lengths_us) == []


@pytest.mark.parametrize("seed", range(40))
def test_changes_are_in_order_and_leave_frames_between_them_whatever_the_video(seed):
    random = np.random.default_rng(seed)
    pieces = []
    for count in random.integers(1, 14, random.integers(1, 6)):
        other = [BLACK, WHITE, shot(seed, count)][random.integers(3)]
        pieces.append(
            mixed(shot(random.integers(3), count), other, np.linspace(*random.integers(2, size=2), count))
        )
    count = sum(map(len, pieces))
    lengths_us = random.choice([1001, FRAME_US, FRAME_US, 9 * SECOND], count).tolist()
    changes = found(*pieces, lengths_us=lengths_us, bars=Bars(*random.choice([0, 0.4], 2)))
    edges = [-1, *(frame for change in changes for frame in change[1:]), count + 1]
    assert edges == sorted(edges)
    assert all(start < end for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert shots.shots_between(shots.unpack(changes), count)


@pytest.mark.long
def test_a_film_keeps_all_its_cuts_and_is_never_held_in_memory():
    scenes = [shot(seed, 30, speed=0).clip(16, 235).astype(np.uint8) for seed in range(3)]
    pictures = np.concatenate(scenes * 70)
    tracemalloc.start()
    changes = find_shot_changes(pictures, FrameTable([FRAME_US] * len(pictures)), Bars())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [change.start_frame for change in changes] == list(range(30, len(pictures), 30))
    assert peak < pictures.nbytes / 3


CHANGES = [
    ShotChange(Transition.FADE, 0, 10),
    ShotChange(Transition.HARD_CUT, 50, 50),
    ShotChange(Transition.DISSOLVE, 70, 80),
    ShotChange(Transition.FADE, 90, 100),
]


def test_the_frames_of_a_transition_are_in_no_shot():
    assert shots.shots_between(CHANGES, 100) == [range(10, 50), range(50, 70), range(80, 90)]
    assert shots.shots_between([], 100) == [range(100)]
    assert shots.unpack(json.loads(json.dumps(shots.pack(CHANGES)))) == CHANGES


def test_the_flag_names_the_first_changes():
    frames = FrameTable([FRAME_US] * 100)
    assert shots.describe(CHANGES[1:2], frames) == "It seems to have a hard cut at 0:02.000."
    assert shots.describe(CHANGES, frames) == (
        "It seems to have 4 shot changes, beginning with a fade at 0:00.000, a hard cut at 0:02.000 "
        "and a dissolve at 0:02.800."
    )
