"""Versions of the segmenter, and their training runs."""

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Job, Membership, Project, Segmenter, TrainingRun
from annotation.queries.jobs.job_list import job_of
from annotation.queries.listing import get_or_not_found
from segmentation_model.catalogue import BUILT_IN, FAMILIES, PRETRAINED


def configured_fields() -> dict[str, object]:
    """The fields of the untrained version that the settings name."""
    return untrained_fields(settings.SEGMENTER, settings.SEGMENTER_MODEL)


def fallback_fields(chosen: Segmenter | None) -> dict[str, object]:
    """The fields of the untrained version that is active if the chosen one cannot be used."""
    if chosen and chosen.family == BUILT_IN.name and not chosen.trained:  # an upgrade has replaced it
        return untrained_fields(chosen.family, chosen.base)
    return configured_fields()


def untrained_fields(family: str, base: str) -> dict[str, object]:
    return {"family": family, "base": base, "trained": False, "revision": FAMILIES[family].revision}


def obstacle(version: Segmenter) -> str:
    """Why this version cannot be used with the present settings. Empty if it can."""
    if not version.has_weights:
        return "Its weights are not kept."
    if version.family == PRETRAINED.name and not settings.PRETRAINED:
        return "The pretrained models are off."
    if version.family not in (BUILT_IN.name, PRETRAINED.name, settings.SEGMENTER):
        return f"It needs LONGTAKE_SEGMENTER={version.family}."
    if not version.trained and version.revision != version.traits.revision:
        return "An upgrade of Longtake has replaced it."
    if version.traits.url_variable and version.base != settings.SEGMENTER_MODEL:
        return "The endpoint serves another model."
    return ""


def last_activated(project_id: int) -> Segmenter | None:
    """While the pretrained models are off, a project is back with what it used before them."""
    versions = Segmenter.objects.filter(project=project_id).exclude(activated_at=None)
    usable = versions if settings.PRETRAINED else versions.exclude(family=PRETRAINED.name)
    return usable.order_by("activated_at").last()


def active_version(project_id: int) -> Segmenter | None:
    """The version that was activated last, or else an untrained one. None until that one has a row."""
    chosen = last_activated(project_id)
    if chosen and not obstacle(chosen):
        return chosen
    return Segmenter.objects.filter(project=project_id, **fallback_fields(chosen)).first()


def versions_of(project: Project) -> QuerySet[Segmenter]:
    """The versions that have been active, or can be. A candidate that lost is listed with its run."""
    learnt = Segmenter.trained_on.through.objects.filter(segmenter=OuterRef("pk"))
    withdrawn = Exists(learnt.exclude(segmentation__video__hold=""))
    listed = project.segmenters.filter(Q(trained=False) | Q(activated_at__isnull=False))
    return listed.select_related("run").annotate(learnt_withdrawn=withdrawn).order_by("-number")


def version_for(admin: Membership, number: int) -> Segmenter:
    found = versions_of(admin.project).filter(number=min(number, 2**31 - 1))
    return get_or_not_found(found, "This project has no such version, or it never took over.")


def runs_of(project: Project) -> QuerySet[TrainingRun]:
    runs = project.runs.select_related("author", "candidate", "rival")
    return runs.annotate(**job_of(Job.Kind.RETRAIN)).order_by("-id")


def run_for(member: Membership, run_id: int) -> TrainingRun:
    found = runs_of(member.project).filter(pk=min(run_id, 2**62))
    return get_or_not_found(found, "This project has no such run.")
