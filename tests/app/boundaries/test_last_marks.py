"""With `skip_settled`, the last person marks a video's boundaries only if the others differ."""

from random import Random

import pytest

from annotation.actions.imports.imported_answers import AnswerOutcome, ImportedAnswer, enter
from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.consensus import Vote, bare_majority, find_consensus, is_settled
from annotation.core.time import SECOND
from annotation.models import Video
from annotation.queries.statistics.agreement import study_of
from tests.app.conftest import run_jobs
from tests.app.labelling import accepted, take
from tests.app.labels.test_asking_less import change, hold_out
from tests.app.segmenters.test_model_first import places, rated, switch
from tests.app.steering.test_reworks import void

DELTA_US, DURATION_US = SECOND // 2, 20 * SECOND


def mark(person, video, *frames):
    verdict = "multi-event" if frames else "single-event"
    return accepted(person.send(take(person, "boundaries", video), verdict=verdict, boundaries=frames))


def after_jobs(video):
    run_jobs()
    return Video.objects.get(pk=video.pk)


@pytest.mark.parametrize("people", [3, 4, 5])
def test_those_who_are_spared_could_not_have_added_or_removed_a_boundary(people):
    rng, settled = Random(people), 0

    def vote(truth_us, spread_us):
        times_us = {one + rng.randint(-spread_us, spread_us) for one in truth_us if rng.random() < 0.9}
        return Vote(Verdict.MULTI if times_us else Verdict.SINGLE, sorted(times_us))

    for _ in range(300):
        truth_us = [3 * SECOND * step for step in rng.sample(range(1, 6), rng.randint(0, 3))]
        first = [vote(truth_us, 300_000) for _ in range(bare_majority(people))]
        if is_settled(first, people, DURATION_US, DELTA_US):
            settled += 1
            others = [vote([*truth_us, SECOND], 900_000) for _ in range(people - len(first))]
            early, whole = (find_consensus(votes, DURATION_US, DELTA_US) for votes in (first, first + others))
            pairs = zip(early.boundaries, whole.boundaries, strict=True)
            assert all(abs(one.time_us - other.time_us) <= 2 * DELTA_US for one, other in pairs)
    assert 100 < settled < 280


@pytest.mark.parametrize(("frames", "verdict"), [([50], "multi-event"), ([], "single-event")])
def test_two_who_agree_settle_the_video_and_a_third_is_never_offered_it(team, frames, verdict):
    change(team, skip_settled=True)
    video = team.video()
    team.ana.claim(), team.ben.claim()
    assert team.cleo.claim() is None
    mark(team.ana, video, *frames)
    assert mark(team.ben, video, *(frame + 4 for frame in frames))["complete"]
    final = after_jobs(video).final
    assert (final.verdict, final.frames) == (verdict, [frame + 2 for frame in frames])


@pytest.mark.parametrize("second", [[], [50, 150], [90]])
def test_a_third_person_breaks_a_tie_and_is_left_out_of_agreement_but_not_of_training(team, second):
    change(team, skip_settled=True)
    video = team.video()
    mark(team.ana, video, 50)
    assert not mark(team.ben, video, *second)["complete"]
    mark(team.cleo, video, 50)
    if after_jobs(video).stage == Video.Stage.REVIEW:
        accepted(team.rita.send(take(team.rita, "review", video), decision="approve"))
    assert after_jobs(video).final.frames == [50]
    study = study_of(team.project)
    assert (len(study.marked[0].markings), len(study.finals[0].markings)) == (2, 3)


def test_a_video_that_is_held_out_meanwhile_gets_every_answer_and_all_of_them_count(team):
    change(team, skip_settled=True)
    video = team.video()
    hold_out(video)
    assert [mark(one, video, 50)["complete"] for one in (team.ana, team.ben, team.cleo)] == [
        False,
        False,
        True,
    ]
    run_jobs()
    assert len(study_of(team.project).marked[0].markings) == 3


def test_the_setting_reaches_waiting_videos_both_ways(team):
    agreed, disputed, fresh = (team.video(f"{number}.mp4") for number in range(3))
    for video, second in ((agreed, 50), (disputed, 150)):
        mark(team.ana, video, 50), mark(team.ben, video, second)

    def slots():
        return [video.items.get().slots for video in (disputed, fresh)]

    change(team, skip_settled=True)
    assert (after_jobs(agreed).stage, slots()) == ("final", [3, 2])
    change(team, annotators=5)
    assert slots() == [3, 3]
    change(team, skip_settled=False)
    assert slots() == [5, 5]


def test_whoever_replaces_a_voided_answer_may_need_a_third_after_all(team):
    change(team, skip_settled=True)
    team.add("Dan")
    video = team.video()
    mark(team.dan, video, 50), mark(team.ben, video, 50)
    run_jobs()
    void(team, team.dan)
    assert not mark(team.ana, video, 150)["complete"]
    assert mark(team.cleo, video, 150)["complete"]


def test_three_imported_answers_all_count(team):
    change(team, skip_settled=True)
    video = team.video()
    answers = [ImportedAnswer(video.pk, name, Verdict.MULTI, [50], [2 * SECOND], "a.llc") for name in "ABC"]
    assert enter(team.project, answers, None).outcomes == [AnswerOutcome.ADDED] * 3
    assert after_jobs(video).final.consensus.annotators == 3


def test_stopping_early_takes_a_majority_of_everyone_and_not_of_those_asked_first(team):
    change(team, annotators=5, skip_settled=True, stop_early=True)
    video = team.video()
    assert [mark(one, video)["complete"] for one in (team.ana, team.ben, team.cleo)] == [False, False, True]


def test_the_model_keeps_a_video_for_one_person_and_gives_it_back_to_a_majority(team):
    change(team, skip_settled=True)
    videos = rated(team, "done", 0.9), rated(team, "good", 0.9)
    accepted(switch(team, 0.3))
    assert mark(team.ana, videos[0], 50)["complete"]
    accepted(switch(team, None))
    assert places()["good"] == 2
