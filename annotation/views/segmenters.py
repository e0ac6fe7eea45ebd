"""An admin's pages for the segmenter: its versions and runs, and model-first batches."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotation.actions import projects
from annotation.actions.pool import filters
from annotation.actions.segmenters import prelabels, pretrained_offer, retraining, segmenter_versions
from annotation.api.base import read
from annotation.api.projects import ProjectSerializer
from annotation.api.steering.batches import BatchSerializer
from annotation.core.statistics.blocks import Chart, Table
from annotation.core.statistics.segmenter_page import loss_chart
from annotation.core.suggestions import sentences
from annotation.core.text import counted
from annotation.models import Membership, Role, TrainingRun
from annotation.queries import heads
from annotation.queries.segmenters import segmenter_versions as queries
from annotation.queries.segmenters.held_out import segmenter_tables
from annotation.queries.segmenters.model_first import threshold_table
from annotation.queries.segmenters.prelabels import coverage, failures_of
from annotation.queries.segmenters.training_set import LEFT_OUT
from annotation.queries.suggestions.track_records import reports
from annotation.queries.videos.video_list import batch_for
from annotation.views.common import admin_button, explaining, page_of, project_view, show
from annotation.views.serializer_forms import SerializerForm, Shown
from annotation.views.statistics.cards import Card, card_of

LISTED_FAILURES = 10


class SuggestionsForm(SerializerForm):
    serializer = ProjectSerializer
    suggest = Shown(
        "Show suggested boundaries, camera moves and attributes",
        "Nobody ever sees them on a held-out video. This does not hide a model endpoint's suggestions.",
    )
    uncertain_first = Shown(
        "Put the videos that the model is least sure of first",
        "It learns most from those. Begun videos and first batches still come before them.",
    )
    retrain_hour = Shown(
        "Retrain every night",
        widget=forms.Select(choices=[("", "Never"), *((hour, f"At {hour:02}:00 UTC") for hour in range(24))]),
    )


@project_view(Role.ADMIN, "GET POST")
def index(request: HttpRequest, admin: Membership) -> HttpResponse:
    project = admin.project
    form = SuggestionsForm(request.POST if request.method == "POST" else None, instance=project)
    if form.is_valid():
        projects.change_settings(admin, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("models", project.slug)
    active, runs = segmenter_versions.active(project.pk), queries.runs_of(project)
    last = runs.first()
    live: dict[str, Any] = {"active": active, "coverage": coverage(active), "last": last}
    live["rolled_back"] = last and last.was_rolled_back(active)
    if last and last.losses:
        live["loss"] = _card(admin, loss_chart(last.losses))
    if request.htmx:  # type: ignore[attr-defined]
        if last and last.ended_at and request.GET.get("ended") != str(last.pk):
            return HttpResponse(status=204, headers={"HX-Refresh": "true"})
        return show(request, admin, "segmenters/live.html", **live)
    page = page_of(request, runs.defer("losses"))
    return show(
        request,
        admin,
        "segmenters/index.html",
        form=form,
        suggestions=sentences.summary(reports(active)),
        pretrained=pretrained_offer.offer(project.pk),
        cards=[replace(_card(admin, table), wide=True) for table in segmenter_tables(project)[0]],
        versions=[(one, queries.obstacle(one)) for one in queries.versions_of(project).defer("run__losses")],
        heads=heads.standings(project),
        learning=heads.unfinished_learning(project),
        failures=failures_of(active)[:LISTED_FAILURES],
        page=page,
        runs=[(run, run.was_rolled_back(active), _left_out(run)) for run in page],
        **live,
    )


@admin_button("models")
def retrain(request: HttpRequest, admin: Membership) -> None:
    retraining.start(admin.project, admin.user, forced=True)


@admin_button("models")
def cancel(request: HttpRequest, admin: Membership, run_id: int) -> None:
    retraining.cancel(admin, queries.run_for(admin, run_id))


@admin_button("models")
def activate(request: HttpRequest, admin: Membership, number: int) -> str:
    version = queries.version_for(admin, number)
    retraining.switch_to(admin.user, version)
    return f"{version.name} is active, and will pre-label the waiting videos again."


@admin_button("models")
def ask_again(request: HttpRequest, admin: Membership) -> str:
    return f"{counted(prelabels.ask_again(admin), 'video')} will be tried again."


@project_view(Role.ADMIN, "GET POST")
def model_first(request: HttpRequest, admin: Membership, batch_id: int) -> HttpResponse:
    """The model's part of the Pool page: its two buttons, and its table of losses."""
    batch = batch_for(admin, batch_id)
    if request.method == "POST":
        with explaining(request):
            asked = {} if "off" in request.POST else read(BatchSerializer, request.POST, partial=True)
            filters.change(admin, batch, threshold=asked.get("threshold"))
    elif request.htmx:  # type: ignore[attr-defined]
        table = threshold_table(segmenter_versions.active(admin.project_id), batch)
        return show(request, admin, "statistics/card.html", card=replace(_card(admin, table), wide=True))
    return redirect(f"{reverse('pool', args=[admin.project.slug])}?batch={batch.pk}#threshold")


def _left_out(run: TrainingRun) -> list[tuple[int, str]]:
    return [(count, LEFT_OUT[why]) for why, count in run.data.get("left_out", {}).items()]


def _card(admin: Membership, block: Table | Chart) -> Card:
    """A card without downloads, which only stored statistics pages have."""
    return replace(card_of(admin, "", block), downloads={})
