import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.core.boundaries.scores import Pair
from annotation.core.suggestions import earning, rejections, trials, uptake
from annotation.core.suggestions.answers import SuggestedAnswer
from annotation.core.suggestions.earning import Ruling, Status
from annotation.core.suggestions.trials import Answered, Trial
from annotation.core.suggestions.uptake import Uptake
from annotation.core.time import SECOND

STATIC, PAN, TILT = ("static",), ("pan-left",), ("tilt-up",)


def one_event_each(*groups):
    """Each group is a number of videos, the suggested answer and the settled one."""
    pairs = [Answered(suggested, settled) for count, suggested, settled in groups for _ in range(count)]
    return {video: {0: pair} for video, pair in enumerate(pairs)}


def verdict(trial):
    return earning.next_status(Status.UNPROVEN, trial)


def pair(reference, predicted):
    return Pair(10 * SECOND, *([round(s * SECOND) for s in times] for times in (reference, predicted)))


def test_boundaries_must_beat_the_best_even_spacing():
    trial = trials.of_boundaries([pair([2, 4, 6, 8], [2, 4, 7])] * 30)
    assert (trial.rival, trial.rival_score, verdict(trial)) == ("a boundary every 2 s", 1, Status.HIDDEN)
    assert trial.score == pytest.approx(4 / 7)
    irregular = [pair([1 + n / 4], [1 + n / 4]) for n in range(20)]
    assert verdict(trials.of_boundaries(irregular)) == Status.PROVEN
    assert verdict(trials.of_boundaries(irregular[:19])) == Status.UNPROVEN


def test_a_model_that_cuts_single_events_loses_to_no_boundary_at_all():
    trial = trials.of_boundaries([pair([], [3.3])] * 27 + [pair([3.3], [3.3])] * 3)
    assert (trial.rival, verdict(trial)) == ("no boundary at all", Status.HIDDEN)


def test_the_camera_must_beat_the_commonest_set_of_moves():
    trial = trials.of_answers(
        "camera", one_event_each((30, STATIC, PAN), (10, STATIC, STATIC), (10, TILT, TILT))
    )
    assert (trial.rival, trial.score, trial.rival_score) == ("always answering “pan-left”", 0.4, 0.6)
    assert verdict(trial) == Status.HIDDEN


def test_a_useful_suggestion_of_a_rare_attribute_wins_though_always_no_is_more_often_right():
    groups = (12, True, True), (3, False, True), (15, True, False), (470, False, False)
    trial = trials.of_answers("has_child", one_event_each(*groups))
    by_chance = (27 * 15 + 473 * 485) / 500**2
    assert (trial.score, trial.rival_score) == pytest.approx(((482 / 500 - by_chance) / (1 - by_chance), 0))
    assert verdict(trial) == Status.PROVEN


@pytest.mark.parametrize(
    ("groups", "status"),
    [
        ([(9, True, True), (1, False, True), (120, True, False), (370, False, False)], Status.HIDDEN),
        ([(125, a, b) for a in (True, False) for b in (True, False)], Status.HIDDEN),
        ([(10, False, True), (20, False, False)], Status.HIDDEN),
        ([(10, True, False), (20, False, False)], Status.HIDDEN),
        ([(2, True, True), (60, False, False)], Status.UNPROVEN),
        ([(100, False, False)], Status.HIDDEN),
        ([(10, colour, colour) for colour in ("Red", "Green", "Blue")], Status.PROVEN),
    ],
    ids=["cries wolf", "a coin", "never yes", "never true", "too rare yet", "adds nothing", "a choice"],
)
def test_attributes(groups, status):
    assert verdict(trials.of_answers("added", one_event_each(*groups))) == status


def test_many_events_of_one_video_are_one_piece_of_evidence():
    answers = one_event_each((24, STATIC, STATIC))
    answers[99] = dict.fromkeys(range(20), Answered(PAN, PAN))
    trial = trials.of_answers("camera", answers)
    assert (trial.score - trial.rival_score > 0.4, verdict(trial)) == (True, Status.HIDDEN)


def test_a_borderline_suggestion_does_not_come_and_go_with_each_video():
    def changes(follow):
        count = 0
        for run in runs:
            statuses = [Status.UNPROVEN]
            for trial in run:
                statuses.append(follow(statuses[-1], trial))
            count += sum(a != b for a, b in pairwise(statuses[1:]))
        return count

    runs, chance = [], random.Random(1)
    for _ in range(6):
        settled = chance.choices([STATIC, PAN, TILT], [2, 1, 1], k=120)
        answers = {
            n: {0: Answered(one if chance.random() < 0.62 else (), one)} for n, one in enumerate(settled)
        }
        runs.append(
            [trials.of_answers("camera", {n: answers[n] for n in range(end)}) for end in range(20, 120)]
        )
    assert 3 * changes(earning.next_status) < changes(lambda _, trial: verdict(trial))


@pytest.mark.parametrize(
    ("least_gains", "after"),
    [
        ((0.1, 0.1, 0.1), ["proven", "proven", "proven"]),
        ((0.1, 0.1, 0), ["proven", "proven", "hidden"]),
        ((0.1, 0, 0), ["hidden", "proven", "hidden"]),
        ((0, 0, 0), ["hidden", "hidden", "hidden"]),
    ],
)
def test_it_is_easier_to_stay_than_to_come_back(least_gains, after):
    trial = Trial(50, "a guess", 0.6, 0.5, 0.01, least_gains)
    assert [earning.next_status(before, trial) for before in Status] == after


def test_two_models_are_compared_on_the_events_that_both_answered():
    theirs = one_event_each((30, STATIC, PAN), (50, PAN, PAN))
    contest = trials.between_models("camera", one_event_each((30, PAN, PAN)), theirs, "Theirs")
    assert (contest.videos, contest.score, contest.rival_score) == (30, 1, 0)
    assert earning.takes_lead(False, contest)
    assert trials.between_models("camera", {}, theirs, "Theirs") is None


def test_which_of_two_models_is_shown():
    def chosen(key, *rulings):
        return earning.chosen(key, "Ours v2", "Theirs", [Ruling(key, *one) for one in rulings])

    assert (chosen("camera"), chosen("hat")) == ("Ours v2", "Theirs")
    assert chosen("camera", ("Theirs", False, "proven")) == "Ours v2"
    assert chosen("camera", ("Theirs", False, "proven", True)) == "Theirs"
    assert chosen("hat", ("Ours v2", True, "proven")) == "Ours v2"
    assert chosen("camera", ("Ours v1", True, "hidden")) == "Theirs"
    assert chosen("hat", ("An earlier endpoint", False, "hidden")) == "Theirs"
    assert chosen("hat", ("Ours v2", True, "hidden", True), ("Theirs", False, "hidden")) is None


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sets(st.integers(1, 30), min_size=1), st.data())
def test_a_rejection_takes_away_its_own_suggestion_and_no_neighbour(seconds, data):
    places = [rejections.boundary_at(second * SECOND) for second in sorted(seconds)]
    refused = data.draw(st.sets(st.sampled_from(places)))
    assert rejections.applied(refused, places, 3 * SECOND) == {place: place for place in refused}


def test_what_became_of_suggested_boundaries():
    suggested, marked = (
        [2 * SECOND, 5 * SECOND, 9 * SECOND, 14 * SECOND],
        [2 * SECOND, 6 * SECOND, 11 * SECOND],
    )
    found = uptake.of_boundaries(suggested, marked, [9 * SECOND], SECOND // 2)
    assert found == Uptake(accepted=1, moved=1, rejected=2, outright=1)


def test_what_became_of_suggested_moves():
    both = SuggestedAnswer(
        ["pan-left", "zoom-in"], "m", evidence={"alternatives": [["pan-left", "truck-left"]]}
    )
    given = ["truck-left", "zoom-in"], ["zoom-in"], ["static"], "not-sure"
    expected = [Uptake(accepted=1), Uptake(moved=1), Uptake(rejected=1), Uptake(rejected=1)]
    assert [uptake.of_answer(both, answer, False) for answer in given] == expected
