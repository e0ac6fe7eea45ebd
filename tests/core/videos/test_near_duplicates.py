from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from annotation.core.videos import near_duplicates
from annotation.core.videos.near_duplicates import CELLS, pack, unpack
from tests.support.takes import ROOM, acted, crossing, levels, noisy

EMPTY_ROOM = levels(np.tile(ROOM, (200, 1)))
BLACK = np.full((200, CELLS), 16, np.uint8)
any_pictures = arrays(np.uint8, st.tuples(st.integers(0, 30), st.just(CELLS)))


@given(any_pictures)
def test_a_fingerprint_comes_back_as_it_was_stored(pictures):
    assert pack(pictures)[0] == 1
    assert np.array_equal(unpack(pack(pictures)), pictures)


@pytest.mark.parametrize("packed", [b"", b"\x02" + pack(acted(1))[1:]], ids=["empty", "another version"])
def test_what_cannot_be_read_matches_nothing(packed):
    pictures = unpack(packed)
    assert (near_duplicates.index_keys(pictures), list(near_duplicates.search_keys(pictures))) == ({}, [])
    assert near_duplicates.share(pictures, acted(1)) == near_duplicates.share(pictures, pictures) == 0


@given(any_pictures, any_pictures, st.integers(-400, 400))
def test_a_share_is_from_0_to_1(one, other, near):
    assert 0 <= near_duplicates.share(one, other, near) <= 1


@pytest.mark.parametrize("start_s", [0, 0.03, 1.1, 4.27])
def test_a_trimmed_near_duplicate_matches_whole_wherever_it_starts(start_s):
    whole, part = acted(1), noisy(acted(1, start_s, start_s + 5))
    assert (
        near_duplicates.share(whole, part) == near_duplicates.share(part, whole) == pytest.approx(1, abs=0.02)
    )


@pytest.mark.parametrize(("start_s", "joined"), [(3, True), (5, False), (20, False)])
def test_four_fifths_of_the_shorter_must_match(start_s, joined):
    assert (
        near_duplicates.share(acted(1, 0, 20), acted(1, start_s, start_s + 20)) >= near_duplicates.MIN_SHARE
    ) == joined


def test_the_same_pieces_in_another_order_are_not_a_near_duplicate():
    take = acted(1)
    assert near_duplicates.share(take, np.roll(take, 30, axis=0)) < near_duplicates.MIN_SHARE
    assert near_duplicates.share(take, take[::-1]) < near_duplicates.MIN_SHARE


def test_brightness_contrast_and_a_watermark_do_not_hide_a_near_duplicate():
    copy = levels(acted(1) * 1.16 + 10.0)
    copy[:, [6, 7, 14, 15]] = 235
    assert near_duplicates.share(acted(1), copy) == pytest.approx(1)


def test_takes_in_one_room_stay_apart_even_when_it_is_mostly_empty():
    takes = [np.concatenate([EMPTY_ROOM, acted(seed, 0, 4), EMPTY_ROOM[:20]]) for seed in range(6)]
    assert max(near_duplicates.share(*pair) for pair in combinations([*takes, EMPTY_ROOM], 2)) < 0.3
    assert near_duplicates.share(takes[0], noisy(takes[0])) == pytest.approx(1)


def test_a_brief_movement_that_is_repeated_closely_is_no_copy_but_its_copy_is():
    take, again = crossing(4)[8:17], crossing(4.4)[8:17]
    assert near_duplicates.share(take, again) < near_duplicates.MIN_SHARE
    copy = noisy(take * 1.1)
    copy[:, [6, 7, 14, 15]] = 235
    assert near_duplicates.share(take, copy) >= near_duplicates.MIN_SHARE


def test_black_and_flat_stretches_are_no_evidence():
    fade = levels(np.linspace(16, 235, 50)[:, None] + np.zeros(CELLS))
    assert near_duplicates.share(BLACK, BLACK) == near_duplicates.share(fade, fade) == 0
    one, other = (np.concatenate([acted(1, 0, 2), BLACK, acted(seed, 0, 3)]) for seed in (2, 3))
    assert near_duplicates.share(one, other) < near_duplicates.MIN_SHARE


def test_a_clip_is_found_deep_in_an_hour():
    hour, clip = acted(1, 0, 3600), noisy(acted(1, 3000.1, 3008))
    filed = near_duplicates.index_keys(hour)
    assert len(filed) <= 3600
    hits = [
        ("hour", filed[k] - at)
        for keys in near_duplicates.search_keys(clip)
        for k, at in keys.items()
        if k in filed
    ]
    assert near_duplicates.candidates(hits, len(clip)) == {"hour": 15_000}
    assert (
        near_duplicates.share(hour, clip, 15_000)
        == near_duplicates.share(clip, hour, -15_000)
        == pytest.approx(1)
    )


def test_stored_keys_keep_their_meaning():
    pictures = (np.arange(8 * CELLS).reshape(8, CELLS) ** 2 % 251).astype(np.uint8)
    assert near_duplicates.index_keys(pictures) == {3989564408: 3, 2538469923: 4}


def test_only_the_likeliest_videos_are_compared():
    hits = [*((str(n), n) for n in range(5000)), ("copy", 39), ("copy", 41)]
    chosen = near_duplicates.candidates(hits, length=60)
    assert (len(chosen), chosen["copy"]) == (22, 40)


def test_groups_are_transitive():
    groups = near_duplicates.connected([("a", "b"), ("x", "y"), ("c", "d"), ("c", "b"), ("a", "d")])
    assert sorted(map(sorted, groups)) == [["a", "b", "c", "d"], ["x", "y"]]


def test_cards_that_fade_or_change_alike_are_not_near_duplicates():
    fading = levels(16 + np.linspace(0, 1, 20)[:, None] * ROOM)
    words = BLACK[:20].copy()
    words[:10, 26:30], words[10:, 34:38] = 90, 120
    assert near_duplicates.share(fading, noisy(fading)) == near_duplicates.share(words, noisy(words)) == 0
