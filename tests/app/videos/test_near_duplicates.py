from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from annotation.actions.videos import near_duplicates
from annotation.adapters.ffmpeg import proxy
from annotation.adapters.storage import media_files
from annotation.core.time import FrameTable
from annotation.core.videos.near_duplicates import pack
from annotation.models import FrameTimes, Media
from annotation.models.near_duplicates import Fingerprint, FingerprintKey, NearDuplicate
from annotation.queries.videos.near_duplicates import groups, near_duplicates_of
from tests.app.conftest import Team
from tests.support.clips import numbered
from tests.support.takes import acted, noisy

TAKE, OTHER = acted(1), acted(2)
BOTH = np.concatenate([TAKE, OTHER])


@pytest.fixture
def team(db):
    return Team()


def unrecorded(team, held_out=False):
    video = team.video()
    video.media.held_out = held_out
    video.media.save()
    return video


def add(team, pictures, held_out=False, new=True):
    video = unrecorded(team, held_out)
    near_duplicates.record(video.media, pack(pictures), new)
    return video


def sides(*videos):
    return [Media.objects.get(pk=video.media_id).held_out for video in videos]


def store_proxy(video, content):
    default_storage.save(media_files.media_name(video.media_id, proxy.PROXY), ContentFile(content))


def store_numbered(video, path, frames=50, first=0):
    store_proxy(video, numbered(path, frames, first=first).read_bytes())
    FrameTimes.objects.filter(media=video.media).update(packed=FrameTable([40_000] * frames).pack())


def test_a_search_finds_the_near_duplicate_and_writes_nothing(team):
    take, _ = add(team, TAKE), add(team, OTHER)
    assert near_duplicates.find(pack(noisy(acted(1, 2.3, 9)))) == {take.media_id: pytest.approx(1)}
    assert near_duplicates.find(pack(acted(3))) == near_duplicates.find(b"") == {}
    assert (Fingerprint.objects.count(), NearDuplicate.objects.count()) == (2, 0)


@pytest.mark.parametrize("side", [False, True])
def test_a_new_near_duplicate_takes_the_side_of_its_original_and_another_take_keeps_its_own(team, side):
    original, copy, other = (
        add(team, TAKE, side),
        add(team, noisy(TAKE), not side),
        add(team, OTHER, not side),
    )
    assert sides(original, copy, other) == [side, side, not side]
    assert copy.media.held_out == side


def test_a_new_video_that_matches_both_sides_holds_out_the_whole_group(team):
    # The first does not match the last itself.
    videos = [add(team, acted(1, -2, 10)), add(team, TAKE), add(team, OTHER, True)]
    assert sides(*videos) == [False, False, True]
    videos.append(add(team, np.concatenate([acted(1, 2, 12), OTHER])))
    assert sides(*videos) == [True] * 4


@pytest.mark.parametrize(("first", "second"), [(False, False), (False, True), (True, False)])
def test_a_near_duplicate_found_later_never_leaves_the_test_side(team, first, second):
    assert sides(add(team, TAKE, first), add(team, TAKE, second, new=False)) == [first or second] * 2


def test_recording_twice_changes_nothing(team):
    original, copy = add(team, TAKE), add(team, TAKE, True)
    keys = FingerprintKey.objects.count()
    for video in (original, copy):
        near_duplicates.record(video.media, pack(TAKE), new=True)
    assert (sides(original, copy), NearDuplicate.objects.count(), FingerprintKey.objects.count()) == (
        [False] * 2,
        1,
        keys,
    )


def test_a_video_is_new_only_once(team, monkeypatch):
    original = add(team, TAKE)
    with monkeypatch.context() as patch:
        patch.setattr(near_duplicates, "find", lambda packed: {})
        copy = add(team, TAKE, True)
    near_duplicates.record(copy.media, pack(TAKE), new=True)
    assert sides(original, copy) == [True, True]


def test_near_duplicates_recorded_at_the_same_moment_find_each_other(transactional_db, monkeypatch):
    team = Team()
    videos = [unrecorded(team, held_out) for held_out in (False, True)]
    together, find = Barrier(2, timeout=30), near_duplicates.find

    def find_before_either_goes_on(packed):
        assert not connection.in_atomic_block
        shares = find(packed)
        together.wait()
        return shares

    def work(video):
        near_duplicates.record(video.media, pack(TAKE), new=True)
        connection.close()

    monkeypatch.setattr(near_duplicates, "find", find_before_either_goes_on)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, videos))
    assert (groups(team.project), NearDuplicate.objects.count(), len(set(sides(*videos)))) == ([videos], 1, 1)


def test_a_video_with_many_near_duplicates_is_one_group_and_fills_no_key_without_limit(team, monkeypatch):
    monkeypatch.setattr(near_duplicates, "MAX_VIDEOS_PER_KEY", 2)
    videos = [add(team, TAKE, held_out=n > 0) for n in range(5)]
    assert (groups(team.project), sides(*videos)) == ([videos], [False] * 5)
    assert set(FingerprintKey.objects.values_list("media", flat=True)) == {v.media_id for v in videos[:2]}


def test_a_forgotten_video_matches_nothing_and_still_links_its_near_duplicates(team):
    take, other, both = add(team, TAKE), add(team, OTHER), add(team, BOTH)
    near_duplicates.forget(both.media)
    assert bytes(Fingerprint.objects.get(media=both.media).packed) == b""
    assert not FingerprintKey.objects.filter(media=both.media).exists()
    assert list(near_duplicates.find(pack(TAKE))) == [take.media_id]
    assert near_duplicates_of(take) == [other, both]


def test_groups_reach_through_other_projects_and_show_only_their_own(team, django_assert_num_queries):
    elsewhere = Team("elsewhere")
    take, other, both = add(team, TAKE), add(team, OTHER), add(elsewhere, BOTH)
    pair, alone = [add(team, acted(3)), add(team, acted(3))], add(team, acted(4))
    with django_assert_num_queries(2):
        assert groups(team.project) == [[take, other], pair]
    assert [near_duplicates_of(video) for video in (take, both, alone)] == [[other], [], []]
    assert groups(elsewhere.project) == []


def test_catching_up_joins_older_near_duplicates_and_passes_over_lost_proxies(
    team, tmp_path, django_assert_num_queries
):
    lost, damaged, whole, part = (unrecorded(team, held_out=n == 3) for n in range(4))
    outside = unrecorded(Team("elsewhere"))
    store_proxy(damaged, b"not a video")
    for video, frames, first in [(whole, 200, 0), (part, 80, 37), (outside, 60, 0)]:
        store_numbered(video, tmp_path / "clip.mp4", frames, first)
    progress = []
    near_duplicates.catch_up(team.project.pk, progress.append)
    assert (groups(team.project), progress) == ([[whole, part]], [0.25, 0.5, 0.75, 1])
    assert sides(lost, damaged, whole, part, outside) == [False, False, True, True, False]

    near_duplicates.forget(lost.media), near_duplicates.forget(damaged.media)
    with django_assert_num_queries(1):
        near_duplicates.catch_up(team.project.pk, progress.append)


def test_catching_up_tries_a_damaged_or_freed_file_again_only_once_it_is_back(team, tmp_path, monkeypatch):
    damaged, freed = unrecorded(team), unrecorded(team, held_out=True)
    store_numbered(damaged, tmp_path / "clip.mp4"), store_proxy(damaged, b"not a video")
    Media.objects.filter(pk=freed.media_id).update(has_proxy=False)
    progress = []
    near_duplicates.catch_up(team.project.pk, progress.append)
    with monkeypatch.context() as patch:
        patch.setattr(near_duplicates.analysis, "fingerprint_stored", lambda *given: 1 / 0)
        near_duplicates.catch_up(team.project.pk, progress.append)
    assert progress == [1, 1]

    for video in (damaged, freed):
        store_numbered(video, tmp_path / "clip.mp4")
    Media.objects.update(has_proxy=True)
    near_duplicates.catch_up(team.project.pk, progress.append)
    assert sides(damaged, freed) == [True, True]


def test_catching_up_finishes_a_recording_that_was_interrupted(team, tmp_path, monkeypatch):
    videos = [unrecorded(team, held_out) for held_out in (True, False)]
    for video in videos:
        store_numbered(video, tmp_path / "clip.mp4")
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(near_duplicates, "find", lambda packed: 1 / 0)
            near_duplicates.record(video.media, near_duplicates._fingerprint_stored(video.media), new=True)
    near_duplicates.catch_up(team.project.pk, lambda share: None)
    assert sides(*videos) == [True, True]
