"""Every caller of the endpoint, with a model that thinks, is truncated, fails halfway, or is stopped."""

import io
import json
import re
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from annotation.actions.benchmarks import generation_runs, shortcut_checks
from annotation.actions.imports import output_imports
from annotation.actions.labels import suggestions
from annotation.core.errors import LongtakeError, ToolFailure
from annotation.models import (
    BenchmarkItem,
    GenerationRun,
    Job,
    KeptReply,
    Media,
    Rating,
    Suggestion,
    V1Record,
)
from tests.app import voting
from tests.app.benchmarks.test_generation import several
from tests.app.conftest import run_jobs
from tests.app.labelling import filmed
from tests.app.labels import test_suggestions
from tests.app.labels.test_suggestions import suggestion
from tests.app.twiffing import written
from tests.app.voting import asks, captioned, generate
from tests.support.clips import WITH_SCENERY, numbered
from tests.support.model_servers import StandIn, Status, Text, prompt_of

TRUNCATED = Text("", "length")


def obliging(body):
    if "camera" in asks(body):
        return test_suggestions.obliging(body)
    if "answer_score" in asks(body):
        return {"note": "Fair.", "reasoning_score": 2, "answer_score": 1}
    if "key_frames" in asks(body):
        return {"category": "Predictive", "description": "A count.", "key_frames": [1, 8]}
    if "question" in asks(body):
        return {"question": "What next?", "reasoning": ["It counts.", "It has counted."], "answer": "Up."}
    return voting.obliging(body)


def thinking(body):
    return obliging(body) if body["max_tokens"] > 20_000 else TRUNCATED


@pytest.fixture
def model(settings):
    with StandIn(thinking) as server:
        settings.MODEL_URL, settings.MODEL_NAME, settings.MODEL_FRAMES = server.url, "stand-in", 2
        yield server


@pytest.fixture
def waiting(team, tmp_path):
    """A video of two events that waits for its questions."""
    filmed(team, numbered(tmp_path / "take.mp4", options=WITH_SCENERY), 20)
    Media.objects.update(held_out=False)


@pytest.fixture
def moving(monkeypatch):
    monkeypatch.setattr("annotation.adapters.benchmarks.twiff_frames.greatest_flow", lambda *_: 9)


def suggest_labels():
    for _ in range(3):
        suggestions.sweep(), run_jobs()


def place(team, tmp_path, product):
    """One that has a single thing to make."""
    if product == "judge-twiff":
        written(team, "cup")
        (tmp_path / "m.jsonl").write_text('{"id": "cup", "response": "It falls."}')
        output_imports.import_responses(team.project, [tmp_path / "m.jsonl"], "", False)
    else:
        captioned(team, captions=voting.COOKING[: 1 if product == "twiff" else 4])
    quota = {"futurebench": "hop1", "twiff": "items", "v1-33k": "videos", "judge-twiff": "samples"}[product]
    return lambda: generate(team, product, **{quota: 1})


def results(product):
    rows = {"v1-33k": V1Record.objects.filter(critique__isnull=False), "judge-twiff": Rating.objects}
    return rows.get(product, BenchmarkItem.objects).count()


@pytest.mark.long
@pytest.mark.parametrize(
    ("product", "last"),
    [("futurebench", "wrong"), ("twiff", "question"), ("v1-33k", "critique"), ("judge-twiff", "note")],
)
def test_a_stopped_run_adds_nothing_and_the_next_pays_for_no_reply_again(
    team, tmp_path, model, moving, monkeypatch, product, last
):
    run, ask = place(team, tmp_path, product), generation_runs.ask_model.Asker.ask

    def stopped_meanwhile(self, request, images=()):
        if last in request.schema["properties"] and GenerationRun.objects.count() == 1:
            generation_runs.stop(team.lead.user, GenerationRun.objects.get())
        return ask(self, request, images)

    monkeypatch.setattr(generation_runs.ask_model.Asker, "ask", stopped_meanwhile)
    assert (run().outcome, results(product)) == ("Stopped by Lead.", 0)
    paid = len(model.requests)
    assert (run().failures, results(product)) == (0, 1)
    assert not any(asks(request.body) for request in model.requests[paid:])


def test_a_run_by_rule_that_is_stopped_while_it_extracts_a_clip_adds_nothing(team, monkeypatch):
    several(team, 3)
    monkeypatch.setattr(
        "annotation.adapters.benchmarks.observed_clip.keep_proxy",
        lambda *_: generation_runs.stop(None, GenerationRun.objects.get()),
    )
    assert (generate(team, hop1=1).made, BenchmarkItem.objects.count()) == (0, 0)


@pytest.mark.long
@pytest.mark.parametrize(
    ("product", "last", "unit"), [("futurebench", "wrong", "video"), ("twiff", "question", "clip")]
)
def test_an_item_that_was_truncated_halfway_is_a_failure_and_goes_on_from_its_first_reply(
    team, tmp_path, model, moving, product, last, unit
):
    run = place(team, tmp_path, product)
    model.replies = lambda body: TRUNCATED if last in asks(body) else obliging(body)
    (cause,) = run().causes
    assert "take.mp4" in cause and "cut off" in cause
    assert f"It failed on 1 {unit}," in team.lead.page(f"{product}/draft/")
    model.replies, model.requests[:] = obliging, []
    assert run().made == 1
    assert [last in asks(request.body) for request in model.requests if asks(request.body)] == [True]
    assert not KeptReply.objects.exists()


def test_a_video_that_fails_for_one_type_and_gives_another_is_not_listed_as_failed(team, model):
    several(team, 5)
    model.replies = lambda body: TRUNCATED if "lists of 2" in prompt_of(body) else obliging(body)
    for quotas in ({"hop2": 1, "hop1": 1}, {"hop3": 1, "hop2": 1}):  # the failure comes first, and then last
        done = generate(team, **quotas)
        assert (done.made, done.failures, done.causes) == (1, 0, [])
        assert "two hops could not be made" in done.outcome and "cut off" in done.outcome


def test_videos_that_a_later_attempt_of_the_job_uses_are_not_listed_as_failed(team, model):
    several(team, 3, 3, 3)
    model.replies = lambda body: Status(404) if len(model.requests) <= 3 else obliging(body)
    done = generate(team, hop1=3)
    assert (done.made, done.failures, done.causes) == (3, 0, [])


def test_a_shortcut_check_that_is_truncated_fails_and_says_nothing_of_the_item(team, model):
    several(team, 3)
    model.replies = lambda body: TRUNCATED if "one frame" in prompt_of(body) else obliging(body)
    done = generate(team, hop1=1)
    assert (done.made, done.failures, "shortcut check failed" in done.outcome) == (1, 0, True)
    shortcut_checks.sweep()
    for _ in range(3):
        run_jobs()
    assert "cut off" in Job.objects.get(kind="probe", state="failed").error
    assert BenchmarkItem.objects.get().version.probed_by == ""
    model.replies = thinking
    team.lead.call("post", "retry/"), run_jobs()
    assert BenchmarkItem.objects.get().version.probed_by == "stand-in"
    assert sum("cannot see" in request.prompt for request in model.requests) == 1


def test_a_shortcut_check_counts_a_reply_that_repeats_the_right_options_text(team, model):
    model.replies = lambda body: obliging(body) if asks(body) else "True 0."
    several(team, 3)
    generate(team, hop1=1)
    assert BenchmarkItem.objects.get().version.probes == ["text-only", "one-frame"]


@pytest.mark.long
@pytest.mark.parametrize(("trouble", "again"), [(Status(404), "retry/"), (TRUNCATED, "redraft/")])
def test_a_suggestion_of_labels_asks_again_only_for_the_events_that_it_lacks(
    team, waiting, model, trouble, again
):
    model.replies = lambda body: trouble if "1.2 seconds" in prompt_of(body) else thinking(body)
    suggest_labels()
    model.replies = thinking
    team.lead.call("post", again)
    suggest_labels()
    assert all(Suggestion.objects.get().content["events"])
    assert sum("0.8 seconds" in request.prompt for request in model.requests) == 1
    assert not KeptReply.objects.exists()


def test_replies_that_no_work_came_back_for_are_discarded(team):
    for digest in ("old", "new"):
        KeptReply.objects.create(digest=digest, reply="1")
    KeptReply.objects.filter(digest="old").update(created_at=timezone.now() - timedelta(days=31))
    suggestions.sweep()
    assert KeptReply.objects.get().digest == "new"


def test_camera_moves_that_someone_has_seen_are_not_the_endpoints_and_do_not_hold_it_up(
    team, waiting, settings
):
    suggestions.sweep(), run_jobs(segmenter=True)
    work = team.ana.claim("questions")
    assert suggestion(team.ana, work)["model"] == "Camera geometry"
    with StandIn(obliging) as server:
        settings.MODEL_URL, settings.MODEL_NAME = server.url, "stand-in"
        suggestions.sweep()
        assert "finished 0 suggestions, with 1 to come" in team.lead.page("settings/questions/")
        meanwhile = suggestion(team.ana, work)
        assert (meanwhile["model"], meanwhile["pending"]) == ("Camera geometry", True)
        suggest_labels()
    shown = suggestion(team.ana, work)
    assert (shown["models"]["has_child"], shown["pending"], len(server.requests)) == ("stand-in", False, 2)
    assert "finished 1 suggestion, with 0 to come" in team.lead.page("settings/questions/")


class Evaluation:
    def __init__(self, team):
        self._project = team.project.slug

    def __call__(self, *arguments):
        self.out, self.err = io.StringIO(), io.StringIO()
        call_command(
            "evaluate", *arguments, "--all", "--json", project=self._project, stdout=self.out, stderr=self.err
        )

    @property
    def scores(self):
        data = json.loads(self.out.getvalue())
        return data["all"]["items"], data["all"]["accuracy"], data["failed"]


@pytest.fixture
def evaluate(team):
    """On two items, with the ids 1 and 2 and the key A."""
    several(team, 3, 3)
    generate(team, hop1=2, by_rule=True)
    for number, benchmark_item in enumerate(BenchmarkItem.objects.order_by("id"), 1):
        BenchmarkItem.objects.filter(pk=benchmark_item.pk).update(name=number)
        benchmark_item.versions.update(wording=benchmark_item.version.wording | {"key": "A"})
    return Evaluation(team)


def test_evaluate_scores_the_models_column_under_ids_that_became_floats(evaluate, tmp_path):
    (tmp_path / "run.csv").write_text("id,answer,model_answer\n1.0,A,B\n2.0,A,A\n")
    evaluate(str(tmp_path / "run.csv"))
    assert evaluate.scores == (2, 0.5, 0)
    assert "taken from: model_answer" in evaluate.err.getvalue()


@pytest.mark.parametrize("trouble", [TRUNCATED, Status(404)])
def test_evaluate_counts_no_failure_as_wrong_and_keeps_the_replies_that_it_has(evaluate, model, trouble):
    model.replies = lambda body: "A" if len(model.requests) != 2 and body["max_tokens"] > 20_000 else trouble
    with pytest.raises((LongtakeError, ToolFailure), match=r"cut off|404"):
        evaluate("--text-only")
    kept = re.search(r"--save (\S+)", evaluate.err.getvalue())[1]
    if trouble is TRUNCATED:
        assert evaluate.scores == (1, 1, 1)
        evaluate(kept)
        assert evaluate.scores == (1, 1, 1)
    evaluate("--text-only", "--save", kept)
    assert (evaluate.scores, len(model.requests)) == ((2, 1, 0), 3)


def test_evaluate_leaves_out_an_item_whose_observed_part_shows_the_answer(evaluate, tmp_path):
    moved = BenchmarkItem.objects.get(name="2")
    moved.current = moved.versions.create(
        number=2, wording=moved.version.wording | {"split": 2 * voting.EVERY}, checks=[]
    )
    moved.save()
    (tmp_path / "run.csv").write_text("id,answer\n1,B\n2,A\n")
    evaluate(str(tmp_path / "run.csv"))
    assert evaluate.scores == (1, 0, 0)
    assert "shows the answer: 1" in evaluate.err.getvalue()
