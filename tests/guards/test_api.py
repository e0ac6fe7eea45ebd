"""Every operation of our OpenAPI schema: no 500s, and successful replies keep to the schema."""

import re
from collections import defaultdict
from urllib.parse import quote, urlencode

import pytest
import requests
import schemathesis
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import resolve
from hypothesis import given
from hypothesis import strategies as st
from rest_framework.response import Response
from schemathesis import GenerationMode

from annotation.actions.benchmarks import generation_runs
from annotation.actions.segmenters import retraining
from annotation.api import projects
from annotation.models import Media
from tests.app.labelling import event
from tests.app.triaging import SINGLE, pooled, say
from tests.app.twiffing import WORDING
from tests.guards import documents
from tests.guards.fuzzing import SWEPT, fuzzed, mutated, swept, typed, written
from tests.guards.world import Faults

JSON = "application/json"
EDIT = {"question": "Why [?]", "options": {"A": "So"}, "key": "B", "explanation": "So.", "split": 9}
TAB = {"editor": "tab", "sequence": 1, "revision": 0, "replace": True, "active_ms": 5}
SOURCE = {"source": "Here", "licence": "CC0", "credit": "Us"}
SETTINGS = {
    "name": "New",
    "annotators": 2,
    "tolerance_ms": 300,
    "voters": 2,
    "retrain_hour": 3,
    "licence": "CC0",
}
PERIOD = {"since": "2020-01-01T00:00:00Z", "until": "2999-01-01T00:00:00Z"}
FILTERS = {"min_length": 1, "max_duplicate": 0.5, "blank": True, "metadata": ["uploader=NASA"]}
ANNOTATORS_OPERATIONS = 34


def examples(world, who):
    """For each route's name, requests that succeed: the parts of the address, and the body or query."""
    work, item = world.work[who], world.unreviewed.items.get(kind="review").pk

    def held(kind):
        return {"assignment_id": work.get(kind, work["boundaries"])["id"]}

    def run():
        return retraining.start(world.project, None).pk

    def order():
        return generation_runs.start(world.project, None, "futurebench", {"hop2": 1}).pk

    def rejected():
        video = pooled(world)
        say(world.cleo, video, SINGLE)
        return str(video.uuid)

    def triaged():
        return say(getattr(world, who), pooled(world), "keep")["id"]

    def edited():
        Media.objects.filter(pk=world.spare.sha256).update(shot_changes=[["hard-cut", 100, 100]])
        return str(world.spare.uuid)

    answers = [
        (held("boundaries"), {"verdict": "multi-event", "boundaries": [9], **TAB}),
        (held("review"), {"decision": "send-back", "note": "Again."}),
        (held("questions"), {"events": [event("pan-left", camera_motion_desc="Left."), event()]}),
        (held("captions"), world.captions),
        (held("futurebench"), {"decision": "edit", "answer": "A", "reason": "trivial", **EDIT}),
        (held("twiff"), {"decision": "edit", **WORDING, "answer": "Up."}),
        (held("twiff-scores"), {"reasoning_score": 3, "answer_score": 0}),
        (held("mev-eval"), {"order": [2], "missing": [1], "grounded": [2], "transitions": [4]}),
    ]
    rejections = [(held("boundaries"), {"frame": 50}), (held("questions"), {"event": 0, "key": "camera"})]
    spare, removed, voter = {"uuid": world.spare.uuid}, {"uuid": world.removed.uuid}, held("futurebench")
    export, benchmark_item = (
        {"uuid": world.export.uuid, "part": "mev.json"},
        {"uuid": world.benchmark_item.uuid},
    )
    rework = {"member": world.ana.member.pk, "confirm": True, **PERIOD}
    return {
        "assignment": [(held(kind), None) for kind in work],
        "suggestion": [(held(kind), None) for kind in work],
        "reject-suggestion": rejections,
        "restore-suggestion": rejections,
        "submit": answers,
        "draft": answers[:1],
        "renew": [(held("boundaries"), None)],
        "skip": [(held("boundaries"), {"reason": "Dark."})],
        "feedback": [(held("practice"), None)],
        "answer": [(voter, {"answer": "A"})],
        "check": [(voter, EDIT)],
        "observed": [(voter, None)],
        "observed-frames": [(voter, None)],
        "leave": [({}, {"project": "default", "keep": 1, "holding": [2]})],
        "claim-several": [({}, {"project": "default", "count": 2, "holding": [1]})],
        "take-back": [({"assignment_id": triaged}, {"editor": "tab", "sequence": 2})],
        "put-back": [({"uuid": rejected}, None)],
        "claim": [
            ({}, {"project": "default", "video": str(world.spare.uuid)}),
            ({}, {"item": 1, "ahead_of": 1}),
        ],
        "videos": [({}, {"q": "take", "status": "final", "batch": 1, "page": 1})],
        "futurebench": [({}, {"state": "final", "type": "hop1"})],
        "futurebench-item": [(benchmark_item, None)],
        "futurebench-reopen": [(benchmark_item, {"undo": False})],
        "twiff-item": [({"uuid": world.twiff.uuid}, None)],
        "twiff-picture": [({"uuid": world.twiff.uuid}, None)],
        "twiff-reopen": [(benchmark_item, {"undo": False})],
        "retry": [({}, {"jobs": [1]})],
        "report": [(spare, {"reason": "unusable", "note": "Odd."})],
        "remove": [(spare, {"reason": "unusable", "note": "Odd."})],
        "restore": [(removed, None)],
        "erase": [(removed, {"note": "Asked to."})],
        "reopen": [({}, {"what": "captions"})],
        "gold": [({}, {"use": "hidden"})],
        "source": [({}, SOURCE | {"url": "https://example.org/"})],
        "sources": [({}, SOURCE)],
        "export": [(export, None)],
        "export-file": [(export, None), (export | {"part": "all.zip"}, None)],
        "exports": [({}, {"format": "elan", "partial": True})],
        "upload": [({}, {"offset": 0})],
        "uploads": [({}, {"name": "a/b.mp4", "size": 5, "batch": "B"})],
        "folders": [({}, {"path": str(world.folder), "link": True, "triage": True, "batch": "B"})],
        "folder": [({}, {"action": "check"})],
        "lost-files": [({}, {"path": str(world.folder)})],
        "freeing": [({}, {"reasons": ["triage", "timeline"], "only_copies": True})],
        "imports": [({}, {"format": "losslesscut", "annotator": "Eve", "frame_rate": "24"})],
        "projects": [({}, {"name": "Another", "annotators": 2})],
        "project": [({}, SETTINGS)],
        "guidelines": [({}, {"text": "Cut."})],
        "guideline-changes": [({}, {"version": 1})],
        "batch": [({}, {"name": "B", "pace": "first", "threshold": 0.5})],
        "pool": [({}, {"batch": world.parts["batch_id"]})],
        "filters": [({}, FILTERS)],
        "filters-preview": [({}, FILTERS)],
        "cancel-run": [({"run_id": run}, None)],
        "stop-order": [({"order_id": order}, None)],
        "orders": [({}, {"quotas": {"hop2": 1}, "cap": 2})],
        "flagged": [({}, {"keep": True, "videos": [str(world.spare.uuid)]})],
        "split-flagged": [({}, {"videos": [str(world.spare.uuid)]})],
        "split-shots": [({"uuid": edited}, None)],
        "takes": [
            (spare, {"version": 0, "takes": [{"start_frame": 5, "end_frame": 90}], "setting_aside": []})
        ],
        "gold-list": [({}, {"use": "hidden", "count": 1})],
        "redos": [({}, rework), ({}, {"before_version": 2})],
        "approvals": [({"kind": "review"}, {"items": [item]})],
        "blocked": [({}, {"action": "close", "items": [item]})],
        "members": [({}, {"name": "Eve", "role": "reviewer"})],
        "member": [({}, {"role": "reviewer", "active": False})],
        "questions": [({}, {"label": "Hat", "key": "hat", "help": "On a head.", "options": ["Red", "Blue"]})],
        "question": [({}, {"help": "Young.", "retired": True})],
    }


class Caller:
    def __init__(self, world, who):
        self.world, self.client = world, getattr(world, who).api
        self.examples, self.faults, self.reached = examples(world, who), Faults(), defaultdict(int)

    def examples_of(self, operation):
        name = resolve(
            re.sub(r"{.*?}", "1", operation.path.replace("{uuid}", str(self.world.done.uuid)))
        ).url_name
        return [(self.world.parts | parts, body) for parts, body in self.examples.get(name, [({}, None)])]

    def send(self, operation, parts, query="", body=b"", content_type=JSON):
        with self.faults.trying(operation.label, query, body, content_type):
            path = re.sub(r"{(.*?)}", lambda name: _part(parts[name[1]]), operation.path)
            reply = self.client.generic(operation.method.upper(), f"{path}?{query}", body, content_type)
            content = reply.getvalue()
            assert reply.status_code < 500
            if reply.status_code < 300:
                self.reached[operation.label] += 1
                _check_schema(operation, reply, content)
            elif reply.status_code >= 400:
                assert reply.json()["detail"]

    def offer(self, operation, parts, value):
        """In whichever way the operation takes its input."""
        fields = {name: typed(inner) for name, inner in value.items()} if isinstance(value, dict) else {}
        if operation.path.endswith("/imports/"):
            fields = {name: inner.decode(errors="replace") for name, inner in fields.items()}
            fields["files"] = SimpleUploadedFile("spare.mp4.csv", documents.CUTS_TABLE)
            self.send(operation, parts, "", encode_multipart(BOUNDARY, fields), MULTIPART_CONTENT)
        elif operation.method == "get" or "intake_id" in operation.path:
            query = {one.name: fields[one.name] for one in operation.query if one.name in fields}
            self.send(operation, parts, urlencode(query), b"x")
        else:
            self.send(operation, parts, "", b"" if value is None else written(value).encode())

    def takes_input(self, operation):
        return bool(len(operation.body) or {one.name for one in operation.query} - {"page"})


def _part(value):
    return quote(typed(value() if callable(value) else str(value)), safe="")


def _check_schema(operation, reply, content):
    assert str(reply.status_code) in operation.definition.raw["responses"], (
        f"{reply.status_code} is not listed"
    )
    if reply.get("Content-Type") == JSON and "*/*" not in str(operation.definition.raw["responses"]):
        headers = {name: [value] for name, value in reply.items()}
        request = requests.Request(operation.method, "http://testserver/").prepare()
        operation.validate_response(
            schemathesis.Response(reply.status_code, headers, content, request, 0, True)
        )


@pytest.fixture(scope="module")
def operations(_built):
    schema = schemathesis.openapi.from_dict(_built.lead.api.get("/api/schema/").json())
    schema.config.generation.update(with_security_parameters=False)
    return [found.ok() for found in schema.get_all_operations() if found.ok().path != "/api/schema/"]


def test_every_operation_succeeds_for_an_admin_and_replies_in_the_schema(world, operations):
    admin, annotator = Caller(world, "lead"), Caller(world, "ben")
    for caller in (admin, annotator):
        for operation in operations:
            for parts, value in caller.examples_of(operation):
                caller.offer(operation, parts, value)
        caller.faults.check()
    assert not ", ".join(operation.label for operation in operations if operation.label not in admin.reached)
    assert len(annotator.reached) >= ANNOTATORS_OPERATIONS


def test_a_reply_that_breaks_the_schema_is_noticed(world, operations, monkeypatch):
    monkeypatch.setattr(projects, "reply", lambda *given: Response({"videos": "many"}))
    caller = Caller(world, "lead")
    caller.send(next(one for one in operations if one.path.endswith("/progress/")), world.parts)
    with pytest.raises(AssertionError, match="schema"):
        caller.faults.check()


def test_odd_values_in_each_field_of_a_good_request(world, operations):
    caller = Caller(world, "lead")
    for operation in filter(caller.takes_input, operations):
        for parts, good in caller.examples_of(operation):
            for value in swept(good):
                caller.offer(operation, parts, value)
    caller.faults.check()


def test_odd_values_in_each_part_of_an_address(world, operations):
    caller = Caller(world, "lead")
    for operation in operations:
        parts, _ = caller.examples_of(operation)[0]
        for name in re.findall(r"{(.*?)}", operation.path):
            for value in SWEPT[:4] if name in ("slug", "uuid") else SWEPT:
                caller.send(operation, parts | {name: value})
    caller.faults.check()


@pytest.mark.parametrize("who", ["lead", "ben"])
def test_requests_that_schemathesis_makes_up(world, operations, who):
    """It makes the queries and bodies. The addresses are real, and so play no part in what it draws."""
    caller = Caller(world, who)
    for operation in operations:
        _generate(caller, operation)
    caller.faults.check()
    print(f"{who}: {len(caller.reached)} of {len(operations)} operations gave a 2xx")
    assert len(caller.reached) > ANNOTATORS_OPERATIONS // 2


def _generate(caller, operation):
    addresses = [parts for parts, _ in caller.examples_of(operation)]
    if not len(operation.body) and not len(operation.query):
        return caller.send(operation, addresses[0])
    fixed = dict.fromkeys(re.findall(r"{(.*?)}", operation.path), "1")
    cases = [operation.as_strategy(mode, path_parameters=fixed) for mode in GenerationMode]

    @fuzzed(3 * len(addresses))
    @given(st.one_of(cases), st.sampled_from(range(len(addresses))))
    def attempt(case, index):
        sent = requests.Request(**case.as_transport_kwargs("http://testserver")).prepare()
        query, kind = sent.path_url.partition("?")[2], sent.headers.get("Content-Type", JSON)
        caller.send(operation, addresses[index], query, sent.body or b"", kind)

    return attempt()


def test_good_bodies_that_are_reshaped_or_garbled(world, operations):
    caller = Caller(world, "lead")
    goods = [
        (operation, parts, good)
        for operation in operations
        if len(operation.body)
        for parts, good in caller.examples_of(operation)
    ]

    @fuzzed(150)
    @given(st.data())
    def attempt(data):
        operation, parts, good = goods[data.draw(st.integers(0, len(goods) - 1))]
        caller.send(operation, parts, "", data.draw(mutated(good)))

    attempt()
    caller.faults.check()
