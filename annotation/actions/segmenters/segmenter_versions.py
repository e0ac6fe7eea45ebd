"""Which version of the segmenter is active, and how long the others are kept."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation.actions import audit, long_writes
from annotation.adapters.segmenters import weights
from annotation.core.errors import Conflict
from annotation.models import Prelabel, Project, Segmenter, TrainingRun, User
from annotation.queries.segmenters.prelabels import unused
from annotation.queries.segmenters.segmenter_versions import (
    active_version,
    configured_fields,
    fallback_fields,
    last_activated,
    obstacle,
    untrained_fields,
)
from segmentation_model.catalogue import BUILT_IN, PRETRAINED, Family
from segmentation_model.interface import Spec

KEPT_VERSIONS = 5


def active(project_id: int) -> Segmenter:
    return active_version(project_id) or _untrained(project_id, fallback_fields(last_activated(project_id)))


def configured(project_id: int) -> Segmenter:
    """The untrained version that the settings name."""
    return _untrained(project_id, configured_fields())


def latest_of(project_id: int, family: Family) -> Segmenter:
    """The version of this family that the project used last, or else its untrained one."""
    used = Segmenter.objects.filter(project=project_id, family=family.name).exclude(activated_at=None)
    usable = (version for version in used.order_by("-activated_at") if not obstacle(version))
    return next(usable, None) or _untrained(project_id, untrained_fields(family.name, ""))


def to_train(project_id: int) -> Segmenter:
    """The version that a run starts from: the configured one, unless an admin has chosen against it.

    That choice exists between the CPU segmenter and the pretrained one, and a run must not undo it.
    """
    base, current = configured(project_id), active(project_id)
    used = Segmenter.objects.filter(project=project_id, family=base.family).exclude(activated_at=None)
    if {base.traits.name, current.traits.name} == {BUILT_IN.name, PRETRAINED.name} and used.exists():
        return _untrained(project_id, untrained_fields(current.family, ""))
    return base


def _untrained(project_id: int, fields: dict[str, object]) -> Segmenter:
    """Its row is created on first use."""
    known = Segmenter.objects.filter(project=project_id, **fields)
    if not known.exists():
        with transaction.atomic():
            Project.objects.select_for_update().get(pk=project_id)
            return known.first() or add(project_id, **fields)
    return known.get()


def add(project_id: int, **fields: object) -> Segmenter:
    """The caller holds the transaction."""
    last = Segmenter.objects.filter(project=project_id).aggregate(last=Max("number", default=0))["last"]
    return Segmenter.objects.create(project_id=project_id, number=last + 1, **fields)


@transaction.atomic
def activate(actor: User | None, version: Segmenter) -> None:
    """Makes this version the active one. The sweep then has it pre-label the waiting videos."""
    version.refresh_from_db()
    if cause := obstacle(version):
        raise Conflict(f"{version.name} cannot be used. {cause}")
    before = active(version.project_id)
    Segmenter.objects.filter(pk=before.pk, activated_at=None).update(activated_at=before.created_at)
    # The latest `activated_at` decides, so it must rise even if the clock has been set back.
    earliest = (before.activated_at or before.created_at) + timedelta.resolution
    version.activated_at = max(timezone.now(), earliest)
    version.save(update_fields=["activated_at"])
    audit.record(actor, "activated", version.project, name=version.name)


def spec_of(version: Segmenter) -> Spec:
    drop_unused_weights(but=version)
    source = str(weights.readable(version.uuid)) if version.trained else version.base
    return version.traits.spec(source, settings)


def drop_unused_weights(but: Segmenter | None = None) -> None:
    """With S3, a machine keeps on its disk only the models that are active or in training."""
    if here := weights.cached_here() - {but and but.uuid}:
        for version in Segmenter.objects.filter(uuid__in=here):
            training = TrainingRun.objects.filter(candidate=version, ended_at=None).exists()
            if training or version == active_version(version.project_id):
                here.remove(version.uuid)
        weights.drop_cached(here)


def tidy(project: Project) -> None:
    """Deletes old weights and pre-labels. A 32B model takes 66 GB, so only a few versions keep theirs."""
    trained = project.segmenters.filter(trained=True, run__ended_at__isnull=False)
    winners = trained.exclude(activated_at=None)
    for version in trained.filter(activated_at=None):
        Segmenter.objects.filter(pk=version.pk, has_weights=True).update(has_weights=False)
        weights.discard(version.uuid)
    with transaction.atomic():
        old = list(winners.order_by("-activated_at")[KEPT_VERSIONS:])
        winners.filter(pk__in=[version.pk for version in old]).update(has_weights=False)
    for version in old:
        weights.discard(version.uuid, weights.MODEL)
    drop_unused_weights()

    # The last comparison is kept: its scores are shown, and the next run counts new labels from its data.
    last = project.runs.exclude(result=None).order_by("id").last()
    shown = [active(project.pk).pk, *((last.candidate_id, last.rival_id) if last else ())]
    losers = trained.filter(activated_at=None).exclude(pk__in=shown)
    long_writes.delete(Segmenter.trained_on.through.objects.filter(segmenter__in=losers))
    ended = project.segmenters.exclude(pk__in=shown).exclude(trained=True, run__ended_at=None)
    long_writes.delete(unused(Prelabel.objects.filter(segmenter__in=ended)))
