"""Requests that were on their way when their page closed."""

import pytest

from annotation.actions.work import queue
from annotation.models import Assignment
from tests.app.triaging import pooled


def post(person, page, path, headers=(), **body):
    headers = {"Longtake-Page": page, **dict(headers)}
    body = {"project": "default", **body}
    reply = person.browser.post(f"/api/{path}/", body, content_type="application/json", headers=headers)
    assert reply.status_code in (200, 204), reply.content
    return reply


def close(person, page, **body):
    post(person, page, "queues/triage/leave", {"Longtake-Closing": "1"}, **body)


def leased():
    return list(Assignment.objects.filter(state="leased").values_list("pk", flat=True))


@pytest.mark.parametrize(
    "late", ["queues/triage/claim", "queues/triage/claim-several", "assignments/{}/renew"]
)
def test_a_request_that_arrives_after_its_page_closed_leases_nothing(team, late):
    pooled(team)
    late = late.format(post(team.ana, "first", "queues/triage/claim").json()["id"])
    close(team.ana, "first"), close(team.ana, "second")
    post(team.ana, "first", late)
    assert leased() == []
    post(team.ana, "third", late), post(team.ana, "first", late)
    assert len(leased()) == 1


def test_a_claim_that_is_under_way_as_its_page_closes_is_given_back(team, monkeypatch):
    pooled(team), pooled(team)
    begun, claim_several = post(team.ana, "page", "queues/triage/claim").json()["id"], queue.claim_several

    def overtaken(*arguments, **wishes):
        close(team.ana, "page", keep=begun)
        return claim_several(*arguments, **wishes)

    monkeypatch.setattr(queue, "claim_several", overtaken)
    assert post(team.ana, "page", "queues/triage/claim-several", count=2).json() == {"results": []}
    assert leased() == [begun]


def test_a_page_that_only_gives_some_leases_back_can_claim_again(team):
    pooled(team)
    post(team.ana, "page", "queues/triage/leave")
    assert post(team.ana, "page", "queues/triage/claim").status_code == 200
