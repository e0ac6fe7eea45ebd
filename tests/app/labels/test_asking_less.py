"""People are asked only when their answer can matter: the last answer to questions, and spot checks."""

import csv
from itertools import product

import pytest

from annotation.actions import accounts
from annotation.core.boundaries.consensus import bare_majority
from annotation.core.labels.questions import NOT_SURE, could_change, majority
from annotation.core.labels.spot_checks import is_drawn, share_to_review
from annotation.models import Media, Video
from annotation.queries.statistics.agreement import study_of
from tests.app.conftest import run_jobs
from tests.app.labelling import (
    accepted,
    answer,
    event,
    exported,
    final,
    labels,
    phase,
    recut,
    refused,
    take,
    texts,
)
from tests.app.steering.test_reworks import void

PLAIN, ANIMAL = [event(), event()], [event(), event(has_animal=True)]


def change(team, **settings):
    accepted(team.lead.call("patch", "", settings))
    run_jobs()
    team.project.refresh_from_db()


def hold_out(video):
    Media.objects.filter(pk=video.media_id).update(held_out=True)


@pytest.mark.parametrize("people", [1, 2, 3, 4, 5])
def test_stopping_early_gives_the_result_that_everyone_would(people):
    for everyone in product([True, False, "other", NOT_SURE], repeat=people):
        asked = list(everyone[: bare_majority(people)])
        while could_change(asked, people):
            asked.append(everyone[len(asked)])
        for later in range(people - len(asked) + 1):  # who are asked about other questions
            assert majority(asked + [None] * later) == majority(everyone), everyone


def test_two_who_agree_settle_the_questions_and_a_third_is_never_offered_them(team):
    change(team, skip_settled=True)
    video = final(team)
    ana, ben = take(team.ana, "questions", video), take(team.ben, "questions", video)
    assert team.cleo.claim("questions") is None
    accepted(team.ana.send(ana, events=ANIMAL))
    assert accepted(team.ben.send(ben, events=ANIMAL))["complete"]
    assert phase(video) == "captions"
    assert [one["has_animal"] for one in labels(team, video)] == [False, True]


def test_the_last_person_is_asked_only_what_is_open(team):
    change(team, skip_settled=True)
    video = final(team)
    unsure = event(has_child=NOT_SURE)  # no third answer could make a majority of this
    answer(team, video, [unsure, event()], [unsure, event(has_animal=True)])
    work = take(team.cleo, "questions", video)
    assert work["task"]["only_open"]
    assert [one["asked"] for one in work["task"]["events"]] == [[], ["has_animal"]]
    assert len(work["task"]["questions"]) == 12
    assert not work["task"]["answers"]
    assert "Event 2 lacks has_animal" in refused(team.cleo.send(work, events=[{}, {}]))
    accepted(team.cleo.send(work, events=[{}, {"has_animal": True}]))

    review = take(team.rita, "questions-review", video)
    assert [one["asked"] for one in review["task"]["events"]] == [["has_child"], []]
    accepted(team.rita.send(review, decision="edit", events=[{"has_child": True}, {}]))
    assert [(one["has_child"], one["has_animal"]) for one in labels(team, video)] == [
        (True, False),
        (False, True),
    ]
    [labelled] = study_of(team.project).labelled
    assert len(labelled.labellings) == 2, "answers to disputed questions alone would bias the agreement"


def test_a_revision_that_unsettles_a_question_neither_blocks_the_last_person_nor_decides_it(team):
    change(team, skip_settled=True)
    video = final(team)
    ana = take(team.ana, "questions", video)
    accepted(team.ana.send(ana, events=PLAIN))
    accepted(team.ben.send(take(team.ben, "questions", video), events=ANIMAL))
    cleo = take(team.cleo, "questions", video)
    accepted(team.ana.send(ana, events=[event("pan-left"), event()]))
    accepted(team.cleo.send(cleo, events=[{}, {"has_animal": True}]))
    review = take(team.rita, "questions-review", video)
    assert [one["asked"] for one in review["task"]["events"]] == [["camera"], []]


@pytest.mark.parametrize("late", [False, True])
def test_a_held_out_video_gets_every_answer(team, late):
    change(team, skip_settled=True)
    video = final(team)
    hold_out(video)
    if not late:
        change(team, question_annotators=2), change(team, question_annotators=3)
        assert Video.objects.get(pk=video.pk).task.slots == 3
    answer(team, video, PLAIN, PLAIN)
    task = take(team.cleo, "questions", video)["task"]
    assert [len(one["asked"]) for one in task["events"]] == [12, 12]


def test_the_setting_reaches_waiting_videos_both_ways(team):
    agreed, disputed, fresh = (final(team, name=f"{number}.mp4") for number in range(3))
    answer(team, agreed, PLAIN, PLAIN)
    answer(team, disputed, PLAIN, ANIMAL)

    def slots():
        return [Video.objects.get(pk=video.pk).task.slots for video in (disputed, fresh)]

    change(team, skip_settled=True)
    assert (phase(agreed), phase(disputed), slots()) == ("captions", "questions", [3, 2])
    change(team, question_annotators=5)
    assert slots() == [3, 3]
    change(team, skip_settled=False)
    assert slots() == [5, 5]


def test_an_admin_can_close_a_round_whose_last_person_skipped_it(team):
    change(team, skip_settled=True)
    video = final(team)
    answer(team, video, PLAIN, ANIMAL)
    team.cleo.send(take(team.cleo, "questions", video), "skip", reason="I cannot tell.")
    assert accepted(team.lead.call("post", "blocked/", {"action": "close"})) == {"count": 1}
    run_jobs()
    assert phase(video) == "questions-review"


def test_voiding_one_of_the_first_two_asks_again_what_only_they_had_settled(team):
    change(team, skip_settled=True)
    team.add("Dan")
    video = final(team)
    for person, events in [(team.dan, PLAIN), (team.ben, ANIMAL), (team.cleo, [{}, {"has_animal": True}])]:
        accepted(person.send(take(person, "questions", video), events=events))
    void(team, team.dan)
    work = take(team.ana, "questions", video)
    assert [len(one["asked"]) for one in work["task"]["events"]] == [12, 11]
    accepted(team.ana.send(work, events=PLAIN))
    assert [one["has_animal"] for one in labels(team, video)] == [False, True]


def test_the_share_to_review_starts_whole_falls_with_clean_reviews_and_rises_with_faults():
    assert [share_to_review(0.2, [False] * clean) for clean in (0, 5, 10, 30)] == [1, 1, 0.2, 0.2]
    shares = [share_to_review(0.2, [True] * faults + [False] * 10) for faults in range(7)]
    assert shares == pytest.approx([0.2, 0.36, 0.52, 0.68, 0.84, 1, 1])
    assert 540 < sum(is_drawn(str(number), 0.3) for number in range(2000)) < 660


def captioned(team, name, person=None, stem="Caption"):
    video, person = final(team, name=name), person or team.ana
    answer(team, video, PLAIN)
    work = take(person, "captions", video)
    accepted(person.send(work, **texts(work, stem)))
    return video


def review(team, video, **changes):
    work = take(team.rita, "captions-review", video)
    accepted(team.rita.send(work, decision="edit", **changes))


def shares(team):
    return {one["name"]: one["share"] for one in accepted(team.lead.call("get", "captioners/"))}


@pytest.fixture
def trusted(team, monkeypatch):
    """Ana has had two clean reviews, which is made to be enough. Her work is drawn only above one half."""
    monkeypatch.setattr("annotation.core.labels.spot_checks.RECENT_REVIEWS", 2)
    monkeypatch.setattr("annotation.core.labels.spot_checks.FAULTS_FOR_ALL", 1)
    monkeypatch.setattr("annotation.queries.labels.spot_checks.is_drawn", lambda seed, share: share > 0.5)
    change(team, caption_review_percent=10)
    for number in range(2):
        review(team, captioned(team, f"early{number}.mp4"))
    return team


def reviewed_in(team, folder):
    exported(team.project, folder)
    with (folder / "metadata/videos.csv").open() as file:
        return {row["name"]: row["captions_reviewed"] for row in csv.DictReader(file)}


def test_captions_that_are_not_drawn_are_released_as_unreviewed_until_someone_reviews_them(trusted, tmp_path):
    team, video = trusted, captioned(trusted, "spared.mp4")
    assert (phase(video), shares(team)["Ana"], shares(team)["Ben"]) == ("complete", 0.1, 1)
    assert labels(team, video)[0]["caption"] == "Caption 1."
    assert "not drawn for review" in team.rita.page(f"/videos/{video.uuid}/")
    assert phase(captioned(team, "newcomer.mp4", team.ben)) == "captions-review"
    assert reviewed_in(team, tmp_path / "a") == {
        "early0.mp4": "true",
        "early1.mp4": "true",
        "spared.mp4": "false",
    }
    assert "for 1 video, no reviewer read" in (tmp_path / "a/README.md").read_text().lower()

    assert (
        team.rita.call("post", f"/api/videos/{video.uuid}/reopen/", {"what": "captions"}).status_code == 204
    )
    review(team, video, events=[{"caption": "A better caption."}, {}])
    assert reviewed_in(team, tmp_path / "b")["spared.mp4"] == "true"
    assert shares(team)["Ana"] == 1
    assert phase(captioned(team, "next.mp4")) == "captions-review"
    assert "100%" in team.lead.page("settings/")


def test_settings_list_the_shares_of_people_in_alphabetical_order_and_explain_them(team):
    team.add("adam"), accounts.ensure_member(team.project, "Robot", "annotator", simulated=True)
    assert "captions is reviewed" not in team.lead.page("settings/")
    change(team, caption_review_percent=20)
    assert list(shares(team)) == ["adam", "Ana", "Ben", "Cleo", "Lead", "Rita"]
    assert "falls to 20% once their last 10 reviews" in team.lead.page("settings/")


def test_a_review_of_new_events_does_not_vouch_for_the_captions_that_stayed(trusted, tmp_path):
    team, video = trusted, captioned(trusted, "spared.mp4")
    recut(team, video, 50, 150)
    answer(team, video, [{}, event(), event()])
    work = take(team.ben, "captions", video)
    accepted(team.ben.send(work, **texts(work)))
    review(team, video)
    assert reviewed_in(team, tmp_path)["spared.mp4"] == "false"


def test_held_out_captions_are_always_reviewed(trusted):
    video = final(trusted)
    answer(trusted, video, PLAIN)
    hold_out(video)
    work = take(trusted.ana, "captions", video)
    accepted(trusted.ana.send(work, **texts(work)))
    assert phase(video) == "captions-review"
