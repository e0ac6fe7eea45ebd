"""Keeps a request that was on its way when its page closed from leasing work that nobody would give back.

Pages name themselves in a header, and the browser's session remembers the last few that have closed.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from django.contrib.sessions.backends.base import UpdateError
from rest_framework.request import Request

from annotation.actions.work import queue
from annotation.api.base import caller

SESSION_KEY = "closed_pages"
REMEMBERED = 8
NAME_CHARACTERS = 32
T = TypeVar("T")


def note_closing(request: Request, leaving: dict[str, Any]) -> None:
    """Call this before `queue.leave`, with its arguments, so that it or `unless_closed` finds each lease."""
    if (page := _page(request)) and "Longtake-Closing" in request.headers:
        closed = [*request.session.get(SESSION_KEY, []), [page, leaving]]
        request.session[SESSION_KEY] = closed[-REMEMBERED:]
        with suppress(UpdateError):  # the person has just signed out
            request.session.save()
        request.session.modified = False


def unless_closed(request: Request, lease: Callable[[], T]) -> T | None:
    """Calls `lease` unless the page has closed. If it closes meanwhile, it leaves the queue once more."""
    if not (page := _page(request)):
        return lease()
    if page in dict(request.session.get(SESSION_KEY, [])):
        return None
    leased = lease()
    latest = type(request.session)(request.session.session_key)
    if leaving := dict(latest.get(SESSION_KEY, [])).get(page):
        queue.leave(caller(request), **leaving)
        return None
    return leased


def _page(request: Request) -> str:
    return request.headers.get("Longtake-Page", "")[:NAME_CHARACTERS] if request.session.session_key else ""
