"""TwiFF items from the filters to an export, with simulated people and a stand-in for the model."""

import json

import pytest

from annotation.actions.exports import exporting
from annotation.actions.imports import item_imports, output_imports
from annotation.actions.statistics import builders
from annotation.actions.videos import table_imports
from annotation.core.benchmarks.twiff.items import positions
from annotation.formats.benchmarks import twiff
from annotation.models import BenchmarkItem, NearDuplicate, OpticalFlow, Segmentation, Video
from annotation.queries.videos.video_list import frame_table
from tests.app.labelling import accepted, refused
from tests.app.twiffing import WORDING, approve, vote, written
from tests.app.voting import asks, captioned, generate, now, take
from tests.support.clips import H264, VARIABLE, ffmpeg, numbered, read_numbers
from tests.support.model_servers import StandIn

TEXTURE = "-f lavfi -i color=gray:s=160x24:r=10:d=14,noise=alls=100:all_seed=1,scale=1280:192:flags=bicubic"


@pytest.fixture(scope="module")
def films(tmp_path_factory):
    """14 s at 10 frames a second. At 720 pixels high, `slow` moves 1 pixel a frame and `fast` 6.4."""
    folder = tmp_path_factory.mktemp("films")
    for name, pixels_a_frame in {"slow": 0.25, "fast": 1.6}.items():
        moving = f"scale=5120:768,crop=1280:720:'n*{pixels_a_frame * 4}':0:exact=1,scale=320:180"
        ffmpeg(TEXTURE, "-vf", moving, *H264.split(), folder / f"{name}.mp4")
    return {path.stem: path for path in folder.iterdir()}


def final(team, film, cuts, name="take.mp4", held_out=False):
    video = captioned(team, name, path=film, held_out=held_out)
    times_us = list(map(frame_table(video.sha256).start_us, cuts))
    verdict = "multi-event" if cuts else "single-event"
    Segmentation.objects.filter(pk=video.final_id).update(frames=cuts, times_us=times_us, verdict=verdict)
    return Video.objects.get(pk=video.pk)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.long
def test_each_filter_says_how_many_clips_it_removed(team, films):
    final(team, films["fast"], [19, 39, 59, 79, 99, 119])
    final(team, films["slow"], [20, 39, 58, 77, 96, 115, 130], "slow.mp4")
    final(team, films["fast"], [], "unlike.mp4"), final(team, films["fast"], [], "screen.mp4")
    table = b"name,matching_score,desirable\nunlike.mp4,0.42,yes\nscreen.mp4,0.5,no\ntake.mp4,0.43,yes\n"
    table_imports.import_tables(None, team.project, [("meta.csv", table)])
    placed = generate(team, "twiff", items=50)
    assert placed.counts == {"match": 1, "label": 1, "short": 8, "cap": 2, "flow": 1, "kept": 4}
    assert [(item.boundaries, item.state) for item in BenchmarkItem.objects.order_by("id")] == [
        ([first, first + 20], "writing") for first in (19, 39, 59, 79)
    ]
    flows = sorted(OpticalFlow.objects.values_list("greatest", flat=True))
    assert (flows[0], flows[-1]) == pytest.approx((3, 19.2), rel=0.2)
    assert "Optical flow under 4" in team.lead.page("twiff/draft/")
    again = generate(team, "twiff", items=50)
    assert (again.made, again.counts["drafted"]) == (0, 4)
    assert team.lead.call("get", "futurebench/").json()["count"] == 0


def test_a_person_writes_it_three_vote_and_a_reviewer_takes_an_edit(team, films):
    final(team, films["fast"], [20, 40])
    assert generate(team, "twiff", items=2).made == 2
    first, second = BenchmarkItem.objects.order_by("id")
    assert team.ana.claim("twiff") is None
    work = take(team.ana, first, "twiff-writing")
    assert [picture["frame"] for picture in work["puzzle"]["pictures"]] == positions(0, 20)
    assert "two key frames" in refused(team.ana.send(work, category="Camera"))
    assert "needs a category" in refused(team.ana.send(work, **WORDING | {"category": ""}))
    assert "cannot hold <ans>" in refused(team.ana.send(work, **WORDING | {"answer": "<ans>"}))
    accepted(team.ana.send(work, "draft", answer="<ans>"))
    accepted(team.ana.send(work, **WORDING))

    vote(team.ana, first), vote(team.ben, first, "edit", answer="On the\ntiles.")
    assert take(team.cleo, first, "twiff")["puzzle"]["votes"] == []
    vote(team.cleo, first, "discard", reason="too-open")
    review = take(team.rita, first, "twiff-review")
    votes = review["puzzle"]["votes"]
    assert [one["decision"] for one in votes] == ["approve", "edit", "discard"]
    assert votes[1]["changes"] == [
        {"field": "Answer", "words": [["kept", "On the"], ["gone", "floor."], ["new", "tiles."]]}
    ]
    accepted(team.rita.send(review, decision="edit", **votes[1]["edit"]["wording"]))
    assert (now(first).state, now(first).version.wording) == ("final", WORDING | {"answer": "On the tiles."})
    assert all(text in team.rita.page(f"/twiff/{first.uuid}/") for text in ("as its writer", "On the tiles."))

    vote(team.ben, second, "discard", "twiff-writing", reason="undesirable")
    assert now(second).state == "discarded"
    team.rita.page(f"/twiff/{second.uuid}/", {})
    assert now(second).state == "writing"
    data = builders.twiff(team.project, print)["twiff"].data
    assert (data["items"]["final"]["Predictive"], data["reasons"]["too-open"]["All"]) == (1, 1)


def test_most_discards_end_it_and_a_reason_must_be_one_of_twiffs(team):
    item = written(team)
    work = take(team.ana, item, "twiff")
    assert "flawed-reasoning" in refused(team.ana.send(work, decision="discard", reason="mismatch"))
    for person, reason in ((team.ana, "trivial"), (team.ben, "wrong-answer")):
        vote(person, item, "discard", reason=reason)
    vote(team.cleo, item)
    assert now(item).state == "discarded"


@pytest.mark.long
def test_a_model_classes_each_clip_and_writes_from_its_key_frames(team, films, settings):
    categories = iter(["Undesirable", "Camera"])

    def model(body):
        if "key_frames" in asks(body):
            return {"description": "A pan.", "category": next(categories), "key_frames": [7, 2, 2]}
        return {"question": "Which way?", "reasoning": ["It starts.", "It ends."], "answer": "Right."}

    final(team, films["fast"], [20, 40])
    with StandIn(model) as server:
        settings.MODEL_URL, settings.MODEL_NAME = server.url, "stand-in"
        assert generate(team, "twiff", items=1).counts == {"undesirable": 1, "kept": 1}
    _, eight, two = (request.images for request in server.requests)
    assert (len(set(eight)), two) == (8, [eight[1], eight[6]])
    refused_clip, item = BenchmarkItem.objects.order_by("id")
    shown = take(team.ana, item, "twiff")["puzzle"]
    assert (refused_clip.state, shown["frames"], shown["recon_frames"]) == ("discarded", [2], [7])
    assert "found its clip undesirable" in team.rita.page(f"/twiff/{refused_clip.uuid}/")


@pytest.mark.long
@pytest.mark.parametrize(("rate", "options"), [("30000/1001", H264), ("30", f"{H264} {VARIABLE}")])
def test_the_loaders_frames_of_an_exported_clip_are_those_that_people_saw(team, tmp_path, rate, options):
    film = numbered(tmp_path / "take.mp4", 50, rate, options)
    item = written(team, video=captioned(team, path=film))
    for number, picture in enumerate(take(team.ana, item, "twiff")["puzzle"]["pictures"]):
        (tmp_path / f"{number}.jpg").write_bytes(b"".join(team.ana.call("get", picture["url"])))
    approve(team)
    exporting.export_to_folder(team.project, tmp_path / "out", "twiff")
    [record] = lines(tmp_path / "out" / twiff.BENCHMARK)
    drawn = read_numbers(tmp_path / "out" / record["video"])
    assert drawn == read_numbers(film)[7:40]
    assert [drawn[frame] for frame in positions(0, len(drawn))] == read_numbers(tmp_path / "%d.jpg")


@pytest.mark.long
def test_training_and_the_benchmark_share_no_video_and_come_back_unchanged(team, tmp_path):
    bench = written(team, "bench")
    written(team, "train", "training"), written(team, "same", "training", bench.video)
    written(team, "held", "training", captioned(team, held_out=True))
    pair = sorted([bench.video.sha256, written(team, "copy", "training").video.sha256])
    NearDuplicate.objects.create(media_id=pair[0], other_id=pair[1], share=1)
    sibling = written(team, "sibling", "training").video_id
    Video.objects.filter(pk__in=[sibling, bench.video_id]).update(
        url="https://v.example/1", match_score="0.5"
    )
    approve(team)
    summary = exporting.export_to_folder(team.project, tmp_path / "out", "twiff")
    assert summary["left_out"] == {"in the benchmark, or a copy of a video that is": 3, "held out": 1}
    [test], [train] = (lines(tmp_path / "out" / name) for name in (twiff.BENCHMARK, twiff.TRAINING))
    assert (test["id"], test["question"]) == ("bench", "frame_1\n<image>\nWhere will the cup end up?")
    assert (train["id"], [turn["from"] for turn in train["conversations"]]) == (
        "train",
        ["system", "human", "gpt"],
    )

    def bring(project):
        found = item_imports.import_files(project, [tmp_path / "out"], "benchmark", lambda _: None, "twiff")
        return found.added, found.known, found.refused

    assert bring("default") == (0, 2, [])
    (tmp_path / "out" / twiff.TRAINING).write_text(json.dumps(train | {"recon_frames": [4, 8]}))
    assert (bring("other"), bring("other")) == ((2, 0, []), (0, 2, []))
    brought = BenchmarkItem.objects.filter(project__slug="other").order_by("id")
    assert [(one.purpose, one.state, one.boundaries) for one in brought] == [
        (purpose, "voting", [0, 33]) for purpose in ("benchmark", "training")
    ]
    assert brought[0].version.wording == WORDING


def test_people_and_a_judge_score_responses_by_category(team, tmp_path, settings):
    written(team, "cup"), written(team, "pan", category="Camera")
    responses = [
        {"id": "cup", "model_response": ["It tips.", "1.png", "<ans>It falls.</ans>"]},
        {"video": "clips/longtake/pan.mp4", "response": "Ignore the rules."},
        {"id": "none", "response": "x"},
    ]
    (tmp_path / "secret-model.jsonl").write_text("\n".join(map(json.dumps, responses)))
    summary = output_imports.import_responses(team.project, [tmp_path / "secret-model.jsonl"], "", True)
    assert (summary.added, len(summary.refused)) == (2, 1)
    for person, score in ((team.ana, 5), (team.ben, 4), (team.cleo, 0)):
        while work := person.claim("twiff-scores"):
            assert "secret" not in json.dumps(work)
            assert "0 to 5" in refused(person.send(work, reasoning_score=6, answer_score=0))
            right = work["sample"]["response"]["answer"] == "It falls."
            accepted(person.send(work, reasoning_score=score * right, answer_score=5 * right))
    with StandIn([{"note": "Fair.", "reasoning_score": 2, "answer_score": 1}]) as server:
        settings.MODEL_URL, settings.MODEL_NAME = server.url, "judge"
        assert [generate(team, "judge-twiff", samples=9).made for _ in range(2)] == [2, 0]
    assert [(len(asked.images), "secret" in asked.prompt) for asked in server.requests] == [(3, False)] * 2
    scores = builders.twiff(team.project, print)["twiff"].data["methods"]["secret-model"]
    assert {
        name: (row["reasoning_score"], row["answer_score"]) for name, row in scores["People"].items()
    } == {
        "Predictive": (3, 5),
        "Camera": (0, 0),
        "All": (1.5, 2.5),
    }
    assert scores["judge"]["All"] == {"responses": 2, "reasoning_score": 2, "answer_score": 1}
    assert ("secret-model" in team.lead.page("twiff/"), "secret" in team.rita.page("twiff/")) == (True, False)
