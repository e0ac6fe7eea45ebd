"""Every route, as everyone. A new route fails here until it says who may use it, as a kind of work does."""

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from annotation.actions.exports import exporting
from annotation.actions.segmenters import retraining, segmenter_versions
from annotation.actions.statistics import compute
from annotation.actions.steering import reworks
from annotation.actions.videos import licences, uploads
from annotation.adapters.storage import media_files
from annotation.core.statistics.blocks import Figure, StatisticsPage, Table
from annotation.models import BenchmarkItem, Evidence, Video, queued_kinds
from tests.app.conftest import Team, run_jobs
from tests.app.labelling import filmed, finish
from tests.app.twiffing import written
from tests.app.voting import captioned, generate
from tests.support.clips import numbered

RANKS = ["anonymous", "outsider", "annotator", "reviewer", "admin"]
FEEDBACK = {"feedback", "api:feedback"}  # for an assignment's owner alone: see test_gold.py
UNSEEN = {"metrics"}  # has a token of its own, which no role replaces: see test_monitoring.py
OPEN = {"healthz", "sign-in", "sign-out", "join"}
# The least rank that may use each method. Assignments are for their owner alone, and tested below.
OWN = {
    "api:assignment": "GET",
    "api:submit": "POST",
    "api:draft": "POST",
    "api:renew": "POST",
    "api:skip": "POST",
    "api:suggestion": "POST",
}
TRIAGERS = {"api:take-back"}  # for an assignment's owner alone: see test_triage.py
REJECTERS = {"api:reject-suggestion", "api:restore-suggestion"}  # the same: see test_rejecting.py
VOTERS = {"api:answer": "POST", "api:check": "POST", "api:observed": "GET", "api:observed-frames": "GET"}
ROUTES = {
    "outsider": {
        "GET": "home account projects api:projects api:schema",
        "POST": "account projects api:projects",
    },
    "annotator": {
        "GET": "overview my-work videos guidelines video api:project api:guidelines api:progress "
        "api:queue api:my-work api:videos api:video api:frames api:video-file "
        "api:queues api:questions api:labels api:batches api:guideline-changes "
        "futurebench twiff mev-eval api:twiff-picture "
        "statistics statistics-report statistics-videos api:statistics api:statistics-report "
        "api:statistics-videos api:statistics-file",
        "POST": "unblind api:unblind api:light-proxy "
        "api:claim api:report api:guideline-changes statistics-refresh api:statistics-refresh "
        "api:leave api:claim-several",
    },
    "reviewer": {
        "GET": "review-bulk api:approvals futurebench-item api:futurebench api:futurebench-item twiff-item "
        "api:twiff api:twiff-item videos-takes api:takes api:metadata",
        "POST": "reopen api:reopen review-bulk api:approvals futurebench-item api:futurebench-reopen "
        "twiff-item api:twiff-reopen split-shots api:split-shots put-back api:put-back",
        "PUT": "api:takes",
    },
    "admin": {
        "GET": "add settings people attention exports api:blocked api:uploads api:upload api:members "
        "pool-losses api:captioners api:suggestion-kinds "
        "api:exports api:export-file api:export api:missing api:sources settings-questions exports-sources "
        "import settings-batches settings-gold settings-redo api:flagged api:gold-list api:redos "
        "models settings-batches-model-first api:segmenters api:runs api:screening futurebench-draft "
        "api:suitable api:orders attention-jobs api:jobs twiff-draft running-order "
        "pool api:pool api:filters "
        "pool-files api:folders api:lost-files api:freeing "
        "exports-give exports-grant api:unlicensed api:grants api:granted-videos",
        "POST": "overview guidelines settings people member link attention retry exports hold "
        "api:blocked api:retry api:uploads api:members api:link api:exports api:restore api:remove "
        "api:erase api:imports api:sources api:questions settings-questions settings-question import "
        "exports-sources delete-export source settings-batch settings-gold settings-redo settings-undo "
        "redraft api:redraft flags gold api:flagged api:gold-list api:gold api:redos api:undo "
        "models models-retrain models-cancel models-activate models-ask-again settings-batches-model-first "
        "api:runs api:cancel-run api:activate api:ask-again futurebench-draft stop-order api:orders "
        "split-flagged api:split-flagged "
        "add pool-search pool-folder pool-measure pool-free "
        "api:folders api:folder api:lost-files api:freeings api:freeing "
        "api:filters-preview "
        "api:stop-order twiff-draft judge exports-give exports-grant api:undo-grant",
        "PUT": "api:guidelines api:upload",
        "PATCH": "api:project api:member api:question api:source api:batch api:filters",
        "DELETE": "api:export",
    },
}
for kind in queued_kinds():
    ROUTES[kind.role]["GET"] += f" {kind.page}"


def routes(patterns=None, prefix="", parts=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        inner = (*parts, *pattern.pattern.converters)
        if isinstance(pattern, URLResolver):
            yield from routes(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix, inner
            )
        else:
            yield prefix + pattern.name, inner


def test_every_route_is_listed():
    listed = {name for methods in ROUTES.values() for names in methods.values() for name in names.split()}
    owners = FEEDBACK | TRIAGERS | REJECTERS | set(OWN) | set(VOTERS)
    assert listed | OPEN | UNSEEN | owners == {name for name, _ in routes()}


def test_every_review_is_for_reviewers():
    assert {kind.role for kind in queued_kinds() if kind.is_review} == {"reviewer"}


def test_each_route_admits_exactly_the_ranks_that_it_should(team, tmp_path, monkeypatch):
    finish(team, filmed(team, numbered(tmp_path / "v.mp4"), 20))
    export = exporting.request_export(team.lead.member, partial=True)
    run_jobs()
    video, _ = Video.objects.get(), captioned(team)
    drafted = generate(team, hop1=1)
    videos, item = [video.pk], written(team)
    report = StatisticsPage("Progress", [Table("size", "Size", ["Videos"], [[Figure(1, videos=videos)]])])
    compute.store(team.project, "progress", report, videos, timezone.now(), 0)
    values = {
        "report": "progress",
        "evidence": Evidence.objects.get().key,
        "block": "size",
        "extension": "csv",
        "slug": "default",
        "uuid": video.uuid,
        "kind": "boundaries",
        "batch_id": video.batch_id,
        "redo_id": reworks.start(reworks.plan(team.lead.member, team.ana.user)).pk,
        "number": segmenter_versions.active(team.project.pk).number,
        "run_id": retraining.start(team.project, None).pk,
        "order_id": drafted.pk,
        "grant_id": licences.grant(team.lead.member, licence="CC0").pk,
        "folder_id": team.project.folders.create(path=b"/absent").pk,
        "freeing_id": team.project.freeings.create(author=team.lead.user, state="measured").pk,
        "key": "has_child",
        "part": "proxy.mp4",
        "member_id": team.ben.member.pk,
        "intake_id": uploads.start_upload(team.lead.member, "v.mp4", 10).pk,
    }
    outsider = Team("elsewhere").add("Stranger", "admin")
    visitors = [Client(), *(person.browser for person in (outsider, team.ana, team.rita, team.lead))]
    monkeypatch.setattr(media_files, "discard", lambda name: None)  # a rollback brings no files back
    parts_of = dict(routes())
    for least, methods in ROUTES.items():
        for method, name in ((method, name) for method, names in methods.items() for name in names.split()):
            given = values | ({"uuid": export.uuid, "part": "mev.json"} if "export" in name else {})
            given |= {"kind": "review"} if name == "api:approvals" else {}
            given |= {"uuid": BenchmarkItem.objects.get(type="hop1").uuid} if "futurebench" in name else {}
            given |= {"uuid": item.uuid} if "twiff" in name else {}
            url = reverse(name, kwargs={part: given[part] for part in parts_of[name]})
            for rank, visitor in zip(RANKS, visitors, strict=True):
                with transaction.atomic():
                    reply = visitor.generic(method, url, '{"project": "default"}', "application/json")
                    transaction.set_rollback(True)
                refused = reply.status_code in (401, 403, 404) or "/sign-in/" in reply.get("Location", "")
                assert refused == (RANKS.index(rank) < RANKS.index(least)), (
                    method,
                    name,
                    rank,
                    reply.status_code,
                )
                assert reply.status_code not in (405, 500), (method, name)


@pytest.mark.parametrize("name", OWN)
def test_an_assignment_is_its_owners_alone(team, name):
    team.video()
    url = reverse(name, args=[team.ana.claim()["id"]])
    body = {"boundaries": [9], "reason": "No"}
    codes = [
        person.call(OWN[name].lower(), url, body).status_code for person in (team.ben, team.lead, team.ana)
    ]
    assert codes[:2] == [404, 404]
    assert codes[2] in (200, 204)


def test_a_vote_is_its_voters_alone(team):
    captioned(team), generate(team, hop1=1)
    work = team.ana.claim("futurebench")
    for name, method in VOTERS.items():
        url, people = reverse(name, args=[work["id"]]), (team.ben, team.lead, team.ana)
        assert [one.call(method.lower(), url, {"answer": "A"}).status_code for one in people] == [
            404,
            404,
            200,
        ]


def test_annotators_cannot_review_or_create_projects_and_a_demoted_reviewer_loses_the_lease(team):
    team.contested()
    assert team.ana.call("post", "/api/queues/review/claim/").status_code == 403
    assert team.rita.call("post", "/api/projects/", {"name": "Mine"}).status_code == 403
    work = team.rita.claim("review")
    team.lead.call("patch", f"members/{team.rita.member.pk}/", {"role": "annotator"})
    assert team.rita.call("get", f"/api/assignments/{work['id']}/").status_code == 404
    assert team.lead.claim("review")


def test_an_admin_cannot_reach_into_another_project_through_their_own(team):
    other = Team("other")
    stranger = other.add("Stranger", "admin")
    export = exporting.request_export(team.lead.member, partial=True)
    video = team.labelled([50])
    team.ben.send(team.ben.claim(), "skip", reason="No")
    assert stranger.call("patch", f"members/{team.ana.member.pk}/", {"active": False}).status_code == 404
    assert stranger.call("get", f"exports/{export.uuid}/mev.json").status_code == 404
    closed = stranger.call("post", "blocked/", {"action": "close", "items": [video.items.get().pk]})
    assert closed.json() == {"count": 0}


@pytest.mark.parametrize("path", ["/p/default/settings/", "/api/queues/boundaries/claim/", "/sign-in/"])
def test_a_post_from_another_site_is_refused(team, path):
    browser = Client(enforce_csrf_checks=True)
    browser.cookies = team.lead.browser.cookies
    assert browser.post(path).status_code == 403


def test_pages_allow_no_inline_script_and_nothing_from_other_hosts(team):
    policy = team.ana.browser.get("/p/default/annotate/")["Content-Security-Policy"]
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'self'", "'none'"}


def test_an_unknown_host_name_is_refused_with_the_fix(db):
    reply = Client().get("/sign-in/", headers={"Host": "unknown.test"})
    assert reply.status_code == 400
    assert "LONGTAKE_URL" in reply.text
