"""Versions of the segmenter, retraining, and what a model-first batch would lose."""

from rest_framework import serializers as s
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.actions.segmenters import prelabels, pretrained_offer, retraining, segmenter_versions
from annotation.api.base import endpoint, paged, read, reply
from annotation.api.serializers import CountSerializer
from annotation.core.statistics.blocks import StatisticsPage
from annotation.formats.statistics.as_json import pack
from annotation.models import Membership, Role, Segmenter, TrainingRun
from annotation.queries import heads
from annotation.queries.segmenters import model_first
from annotation.queries.segmenters import segmenter_versions as queries
from annotation.queries.segmenters.held_out import segmenter_tables
from annotation.queries.segmenters.prelabels import coverage, failures_of
from annotation.queries.videos.video_list import batch_for
from segmentation_model.catalogue import FAMILIES

LISTED_FAILURES = 100


class VersionSerializer(s.Serializer):
    number = s.IntegerField()
    name = s.CharField()
    family = s.ChoiceField([(name, family.title) for name, family in FAMILIES.items()])
    trained = s.BooleanField()
    snaps = s.BooleanField(help_text="Its boundaries move to the nearest visual change.")
    learnt_withdrawn = s.BooleanField(help_text="It trained on a video that was since reported or removed.")
    obstacle = s.SerializerMethodField(help_text="Why it cannot be activated, if it cannot.")
    created_at = s.DateTimeField()

    def get_obstacle(self, version: Segmenter) -> str:
        return queries.obstacle(version)


class FailureSerializer(s.Serializer):
    video = s.UUIDField(source="video.uuid")
    reason = s.CharField()


class WeightsSerializer(s.Serializer):
    title = s.CharField()
    megabytes = s.IntegerField()


class PretrainedSerializer(s.Serializer):
    on = s.BooleanField()
    obstacle = s.CharField(help_text="Why they are off, if they were switched on but cannot run.")
    weights = WeightsSerializer(many=True)
    choices = s.SerializerMethodField(
        help_text="The versions to activate for the pretrained or the CPU segmenter."
    )
    unaudited = s.IntegerField(help_text="Videos that the overlap audit has yet to see.")

    def get_choices(self, offer: dict[str, list[Segmenter]]) -> dict[str, int]:
        return {version.family: version.number for version in offer["choices"]}


class HeadSerializer(s.Serializer):
    key = s.CharField(help_text="The question's. It is empty for the chance that a video is worth keeping.")
    version = s.CharField(help_text="The name of the version in use. It is empty if there is none.")
    learnt_from = s.IntegerField(help_text="How many videos that version has learnt from.")
    outcome = s.CharField(help_text="What came of the last attempt to learn.")


class SegmentersSerializer(s.Serializer):
    active = s.IntegerField(help_text="The active version's number.")
    versions = VersionSerializer(many=True)
    pretrained = PretrainedSerializer()
    waiting = s.IntegerField(help_text="Videos that wait for people.")
    prelabelled = s.IntegerField(help_text="Those of them that the active version has a suggestion for.")
    failed = s.IntegerField()
    failures = FailureSerializer(many=True, help_text="The newest.")
    scores = s.DictField(child=s.DictField(), help_text="On held-out videos, by name, as `longtake score`.")
    heads = HeadSerializer(many=True, help_text="What SigLIP 2 has learnt, if the pretrained models are on.")
    learning = s.CharField(
        allow_null=True, help_text="The state of the job that fits them, unless it is done."
    )


class RunSerializer(s.Serializer):
    id = s.IntegerField(read_only=True)
    forced = s.BooleanField(default=False, help_text="Train even if few labels are new.")
    state = s.ChoiceField(TrainingRun.State.choices, read_only=True)
    rolled_back = s.SerializerMethodField(
        help_text="It was promoted, and an earlier version is active again."
    )
    progress = s.FloatField(source="job_progress", read_only=True)
    reason = s.CharField(read_only=True)
    candidate = s.CharField(source="candidate.name", read_only=True, allow_null=True)
    rival = s.CharField(source="rival.name", read_only=True, allow_null=True)
    labels = s.JSONField(source="data", read_only=True, help_text="How many were used, and left out.")
    losses = s.JSONField(read_only=True, help_text="Pairs of the share of the training done, and the loss.")
    result = s.JSONField(read_only=True, allow_null=True)
    created_at = s.DateTimeField(read_only=True)
    ended_at = s.DateTimeField(read_only=True, allow_null=True)

    def get_rolled_back(self, run: TrainingRun) -> bool:
        if "active" not in self.context:  # once for a whole page of runs
            self.context["active"] = segmenter_versions.active(run.project_id)  # type: ignore[index]
        return run.was_rolled_back(self.context["active"])


@endpoint("GET", Role.ADMIN, responses=SegmentersSerializer)
def versions(request: Request, admin: Membership) -> Response:
    active = segmenter_versions.active(admin.project_id)
    found = {
        "active": active.number,
        "pretrained": pretrained_offer.offer(admin.project_id),
        "versions": queries.versions_of(admin.project),
        "failures": failures_of(active)[:LISTED_FAILURES],
        "scores": segmenter_tables(admin.project)[1],
        "heads": heads.standings(admin.project),
        "learning": job.state if (job := heads.unfinished_learning(admin.project)) else None,
    }
    return reply(SegmentersSerializer, {**found, **coverage(active)})


@endpoint("POST", Role.ADMIN)
def activate(request: Request, admin: Membership, number: int) -> None:
    """Activates this version, for example to roll back. Waiting videos are then pre-labelled again."""
    retraining.switch_to(admin.user, queries.version_for(admin, number))


@endpoint("POST", Role.ADMIN, responses=CountSerializer)
def ask_again(request: Request, admin: Membership) -> Response:
    """Runs the active version again on the videos that it failed on."""
    return Response({"count": prelabels.ask_again(admin)})


@endpoint("GET", Role.ADMIN, page=RunSerializer)
@endpoint("POST", Role.ADMIN, request=RunSerializer, responses={202: RunSerializer})
def runs(request: Request, admin: Membership) -> Response:
    """POST starts a run, and answers 409 while another is under way."""
    if request.method == "GET":
        return paged(request, queries.runs_of(admin.project), RunSerializer)
    run = retraining.start(admin.project, admin.user, **read(RunSerializer, request.data))
    return reply(RunSerializer, queries.run_for(admin, run.pk), status=202)


@endpoint("POST", Role.ADMIN)
def cancel(request: Request, admin: Membership, run_id: int) -> None:
    retraining.cancel(admin, queries.run_for(admin, run_id))


@endpoint("GET", Role.ADMIN, responses={200: {"type": "object"}})
def losses(request: Request, admin: Membership, batch_id: int) -> Response:
    """What a model-first batch has done, and a table of how many good videos each threshold would lose."""
    batch = batch_for(admin, batch_id)
    table = model_first.threshold_table(segmenter_versions.active(admin.project_id), batch)
    packed, _ = pack(StatisticsPage("", [table]), ())
    counts = model_first.counts_of(batch)
    return Response({"threshold": batch.threshold, **counts, "losses": packed["blocks"][0]})
