"""The models in use for each kind of suggestion, their stored scores, and when those are out of date."""

from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotation.core.labels.questions import CAMERA
from annotation.core.suggestions import earning
from annotation.core.suggestions.earning import Ruling, Status
from annotation.core.suggestions.rejections import BOUNDARIES
from annotation.core.suggestions.sentences import KindReport, Record
from annotation.core.suggestions.trials import Trial
from annotation.core.suggestions.uptake import Uptake
from annotation.models import AuditEntry, Item, Job, Kind, Project, Segmenter, Suggestion, TrackRecord
from annotation.models.segmenters import CPU_NAME
from annotation.queries.jobs.job_list import UNFINISHED
from annotation.queries.labels.label_queries import questions_of
from annotation.queries.labels.local_methods import local_methods
from annotation.queries.suggestions.showing import rulings

# The job rests for REST times as long as it last took, and no longer than this.
REST, LONGEST_REST = 50, timedelta(minutes=5)
KEPT_FOR = timedelta(hours=1)  # a change of the server's settings leaves no other trace


class InUse(NamedTuple):
    key: str
    label: str
    local: str | None
    endpoint: str | None


def kinds_in_use(version: Segmenter) -> list[InUse]:
    """`version` is the project's active one."""
    methods, endpoint = local_methods(version.project_id), _endpoint_model(version.project_id)
    questions = [one for one in questions_of(version.project_id) if not one.retired]
    questions.sort(key=lambda one: one.key != CAMERA)
    asked = (InUse(one.key, one.label, methods.get(one.key), endpoint) for one in questions)
    return [InUse(BOUNDARIES, "Boundaries", version.name, None), *asked]


def _endpoint_model(project_id: int) -> str | None:
    """After an endpoint is taken away, what it had made is still shown."""
    if settings.MODEL_URL:
        return str(settings.MODEL_NAME)
    made = Suggestion.objects.filter(item=OuterRef("pk"), is_copy=False).exclude(model=CPU_NAME)
    waiting = Item.objects.filter(project=project_id, kind=Kind.QUESTIONS, state=Item.State.OPEN)
    item = waiting.filter(Exists(made)).values_list("pk", flat=True)[:1]
    names = Suggestion.objects.filter(item__in=list(item), is_copy=False).exclude(model=CPU_NAME)
    return names.values_list("model", flat=True).first()


def reports(version: Segmenter) -> list[KindReport]:
    """What is shown of each kind, by the same rules as a call for a suggestion follows."""
    project = version.project
    stored = {(one.key, one.model): one for one in project.track_records.all()}
    ruled, found = rulings(project.pk), []
    for key, label, local, endpoint in kinds_in_use(version):
        allowed = (
            key,
            local if project.suggest else None,
            endpoint if project.suggest or settings.MODEL_URL else None,
        )
        records = [_record(one, stored.get((key, one.model))) for one in earning.rivals(*allowed, ruled)]
        found.append(
            KindReport(key, label, records, earning.chosen(*allowed, ruled), bool(local or endpoint))
        )
    return found


def _record(ruling: Ruling, stored: TrackRecord | None) -> Record:
    known = ruling.key, ruling.model, ruling.status, ruling.leads
    if stored is None:
        return Record(*known, waiting=ruling.status != Status.UNPROVEN)
    trial, contest = (Trial(**one) if one else None for one in (stored.trial, stored.contest))
    return Record(*known, trial, contest, earning.is_waiting(trial, stored.awaited), Uptake(**stored.uptake))


def is_due(project: Project) -> bool:
    """Whether anything has happened since the suggestions were last scored. Each sweep asks."""
    job, now = Job.objects.filter(kind=Job.Kind.SCORE, subject_id=project.pk).first(), timezone.now()
    if job is None:
        finished = project.items.filter(kind__in=[Kind.BOUNDARIES, Kind.QUESTIONS], state=Item.State.COMPLETE)
        return finished.exists()
    began_at, ended_at = job.created_at, job.heartbeat_at or job.created_at
    if job.state in UNFINISHED:
        return False
    if not began_at <= now < ended_at + KEPT_FOR:  # also if the clock has been set back
        return True
    if job.state == Job.State.FAILED or now < ended_at + min(REST * (ended_at - began_at), LONGEST_REST):
        return False
    acted_at = AuditEntry.objects.filter(project=project).order_by("-id").values_list("created_at", flat=True)
    done = Job.objects.filter(state=Job.State.DONE, queue__in=Job.Queue.values, heartbeat_at__gte=began_at)
    others = done.exclude(kind=Job.Kind.SCORE).values_list("project", flat=True).distinct()
    return any(at >= began_at for at in acted_at[:1]) or project.pk in others
