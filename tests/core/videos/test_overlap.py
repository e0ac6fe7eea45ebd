from functools import cache

import numpy as np
import pytest

from annotation.core.videos import overlap, reframing
from annotation.core.videos.near_duplicates import CELLS, MIN_SHARE, RATE, SIDE
from tests.support.takes import acted, crossing, noisy, scene


@pytest.mark.parametrize("seed", range(6))
def test_a_mirrored_or_cropped_copy_matches_in_either_order_and_another_take_does_not(seed):
    rng = np.random.default_rng(seed)
    kept = rng.uniform(0.7, 1, 2)
    view = {"corner": rng.uniform(0, 1 - kept), "kept": kept, "mirrored": seed % 2}
    take, copy = acted(seed), noisy(acted(seed, rng.uniform(0, 3), 10, **view))
    assert min(reframing.share(take, copy), reframing.share(copy, take)) >= MIN_SHARE
    assert reframing.share(acted(seed + 100), copy) == 0


def test_half_a_copy_a_still_picture_a_fade_and_nothing_are_no_match():
    take, still = acted(1), acted(1)[:1].repeat(60, axis=0)
    fade = (still * np.linspace(1, 0, 60)[:, None]).astype(np.uint8)
    half = np.concatenate([acted(1, 0, 6, mirrored=True), acted(2, 6, 12)])
    for one, other in [(take, half), (still, still), (fade, fade), (take, take[:3]), (take, take[:0])]:
        assert reframing.share(one, other) < MIN_SHARE


def test_crossing_a_room_the_other_way_is_no_copy_but_a_mirrored_crossing_is():
    take = crossing(4, 1.4)
    assert reframing.share(take, crossing(4, 1.4, backwards=True)) < MIN_SHARE
    mirrored = take.reshape(-1, SIDE, SIDE)[:, :, ::-1].reshape(-1, CELLS)
    assert min(reframing.share(take, noisy(mirrored)), reframing.share(take, noisy(take))) >= MIN_SHARE


def test_a_clip_is_found_late_in_a_long_video_from_where_it_looks_alike():
    long = np.concatenate([scene(number, 32) for number in range(40)])
    stored = [("other", overlap.appearance(scene(99, 32), 4)), ("long", overlap.appearance(long, 4))]
    [found] = overlap.shortlist(overlap.appearance(long[30 * 32 + 5 : 31 * 32], 4), stored)
    assert (found.video, found.near) == ("long", 240 * RATE)
    take, clip = acted(5, 0, 320), acted(5, 241.25, 248, mirrored=True)
    assert reframing.share(take, clip, found.near) >= MIN_SHARE


def test_the_shortlist_keeps_the_most_alike_across_blocks(monkeypatch):
    monkeypatch.setattr(overlap, "PIECES_AT_ONCE", 7)
    own, away = scene(0, 1), scene(1, 1)
    order = np.random.default_rng(0).permutation(200)
    stored = [
        (str(n), overlap.appearance([*away.repeat(n % 3 * 8, 0), *own + n / 200 * away], 1)) for n in order
    ]
    found = overlap.shortlist(overlap.appearance(own, 1), stored)
    assert len(found) == overlap.SHORTLISTED + 1
    assert max(int(one.video) for one in found) <= overlap.SHORTLISTED + 3


@pytest.mark.parametrize("seed", range(20))
def test_the_papers_share_is_that_of_the_longest_ordered_matching(seed):
    rng, pictures = np.random.default_rng(seed), np.eye(overlap.WIDTH)
    shorter, longer = rng.integers(0, 5, 6), rng.integers(0, 5, 9)

    @cache
    def most(i, j):
        if i == len(shorter) or j == len(longer):
            return 0
        return max(most(i + 1, j), most(i, j + 1), most(i + 1, j + 1) + (shorter[i] == longer[j]))

    assert overlap.paper_share(pictures[shorter], 6, pictures[longer]) == most(0, 0) / 6


@pytest.mark.parametrize(("cosine", "share"), [(0.951, 1), (0.949, 0)])
def test_pictures_match_from_the_papers_cosine(cosine, share):
    assert overlap.paper_share([np.array([1, 0])], 1, [np.array([cosine, (1 - cosine**2) ** 0.5])]) == share
