import json
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from annotation.core.heads import ranking
from annotation.core.heads.fitting import Examples, Head, chances, fit
from annotation.core.heads.wording import ANYTHING, phrases_for
from annotation.core.labels.questions import Asked

TAXONOMY = json.loads((Path(__file__).parents[3] / "fixtures/taxonomy.json").read_text())


def added(label, help="", options=()):
    return phrases_for(Asked("added", label, help, "choice" if options else "yes-no", options), TAXONOMY)


def test_only_the_default_questions_that_a_picture_answers_have_phrases():
    questions = [Asked(one["key"], one["label"], one["help"], "yes-no") for one in TAXONOMY["questions"]]
    assert {one.key for one in questions if phrases_for(one, TAXONOMY)} == {
        "is_multi_person",
        *(f"has_{name}" for name in ("animal", "cooking", "sports", "travel", "child")),
    }


def test_an_added_question_goes_by_its_label_and_by_what_its_help_says_first():
    assert added("Is there a boat?") == [ANYTHING, ["a photo of a boat."]]
    assert added("Vehicle", "A car or a bus. Toys do not count.")[1] == [
        "a photo of Vehicle.",
        "A car or a bus.",
    ]
    assert added("Vehicle", "Not a toy.")[1] == ["a photo of Vehicle."]
    assert added("Movie poster") and added("Autumn leaves") and added("Fast food")
    assert added("Place", options=["beach", "Other"]) == [["a photo of beach.", "Place: beach."], ANYTHING]


@pytest.mark.parametrize(
    "question",
    [
        ["A door appears"],
        ["Someone leaves"],
        ["Music"],
        ["No people"],
        ["Speech", "Someone speaks."],
        ["Exit", "Somebody leaves the room."],
        ["Pace", "", ["slow", "fast"]],
    ],
)
def test_change_sound_and_absence_are_not_suggested_from_their_wording(question):
    assert added(*question) is None


def examples(seed, count, signal, guess=0.0, events=1, answers=2):
    """The answer shows in a description by `signal`, and in the first guess by `guess`."""
    random = np.random.default_rng(seed)
    right = random.integers(answers, size=count)
    descriptions = random.normal(0, 0.1, (count, 40)) + signal * np.eye(40)[right]
    guesses = guess * np.eye(answers)[right] + random.normal(0, 0.5, (count, answers))
    videos = np.arange(count)
    return Examples(
        *(np.repeat(one, events, axis=0) for one in (descriptions, guesses, right, videos, videos))
    )


def accuracy(head, new):
    return np.mean(head.scores(new.descriptions, new.guesses).argmax(axis=1) == new.answers)


@pytest.mark.parametrize("answers", [2, 4])
def test_a_head_learns_what_the_descriptions_show(answers):
    known = examples(0, 120, 0.4, answers=answers)
    head, scores = fit(known)
    assert known.clearly_beats_commonest(scores)
    assert accuracy(Head.from_json(head.to_json()), examples(1, 500, 0.4, answers=answers)) > 0.9


@pytest.mark.parametrize("seed", range(5))
def test_events_that_look_alike_prove_nothing_about_random_answers(seed):
    known = examples(seed, 40, 0, events=6)
    assert not known.clearly_beats_commonest(fit(known)[1])


@pytest.mark.parametrize("seed", range(5))
def test_a_few_answers_do_not_spoil_a_good_first_guess(seed):
    assert accuracy(fit(examples(seed, 20, 0, guess=2))[0], examples(99, 500, 0, guess=2)) > 0.95


def test_a_head_with_its_first_guess_built_in_gives_the_same_chances():
    random = np.random.default_rng(0)
    first, learnt = (Head(trust, random.normal(size=(2, 9)), random.normal(size=2)) for trust in (0, 0.7))
    rows = random.normal(size=(5, 9))
    assert np.allclose(learnt.upon(first).scores(rows), learnt.scores(rows, first.scores(rows)))

    rejected, good = learnt.scores(rows[0])
    direct = chances(learnt.scores(rows[0], np.array([0, ranking.log_odds(0.2)])))[1]
    assert ranking.learnt_chance(0.2, learnt.trust, good - rejected) == pytest.approx(direct)


@pytest.mark.parametrize("seed", range(5))
def test_a_ranking_wins_only_if_it_is_clearly_better(seed):
    random = np.random.default_rng(seed)
    good = np.arange(120) % 3 == 0
    weak, strong = ((size * good + random.normal(size=120)).round(1) for size in (0.5, 3))
    found = ranking.compare(strong, weak, good)
    assert found.won and not ranking.compare(weak, strong, good).won
    assert not ranking.compare(2 * weak, weak, good).won
    assert found.segmenter == pytest.approx(mannwhitneyu(weak[good], weak[~good]).statistic / (40 * 80))
