"""Error pages. Each says what to do next."""

from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import is_valid_path

TITLES = {403: "Not allowed", 404: "Not found", 429: "Too many tries", 500: "Something went wrong"}


def problem(request: HttpRequest, status: int, text: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    page = render_to_string("problem.html", {"title": TITLES.get(status, "That did not work"), "text": text})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        advice = "Whoever runs the server can set LONGTAKE_URL to this address and start it again."
        return problem(request, 400, f"Longtake does not know itself by this name. {advice}")
    return problem(request, 400, "The request was too large or could not be read.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.endswith("/") and is_valid_path(f"{request.path}/"):
        if request.method == "GET":
            return redirect(request.get_full_path(force_append_slash=True))
        return problem(
            request, 404, "This address has to end with a slash."
        )  # a redirect would lose the body
    return problem(request, 404, "There is nothing at this address.")


def server_error(request: HttpRequest) -> HttpResponse:
    return problem(request, 500, "Try again. If it keeps happening, the server's terminal shows the cause.")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return problem(
        request, 403, "That page was out of date, or cookies are off. Go back, reload it and try again."
    )


def locked_out(request: HttpRequest, *context: Any) -> HttpResponse:
    minutes = settings.AXES_COOLOFF_TIME.seconds // 60
    return problem(
        request, 429, f"Wait {minutes} minutes and try again, or ask an admin for a new sign-in link."
    )
