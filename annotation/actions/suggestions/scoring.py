"""The job that scores each kind of suggestion on the held-out videos, and stores whether it is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from django.db import transaction

from annotation.actions.jobs import queueing
from annotation.actions.labels import suggestions
from annotation.actions.segmenters import prelabels, segmenter_versions
from annotation.core.suggestions import earning, trials
from annotation.core.suggestions.earning import Ruling
from annotation.core.suggestions.trials import Trial
from annotation.core.suggestions.uptake import Uptake
from annotation.models import Job, Project, Segmenter, TrackRecord
from annotation.queries.jobs.job_list import UNFINISHED
from annotation.queries.suggestions import samples, uptake
from annotation.queries.suggestions.showing import rulings
from annotation.queries.suggestions.track_records import InUse, is_due, kinds_in_use

# A new version is run on this many held-out videos at a time. The next of them are queued only once these are
# done, so that they take turns with the videos that people wait for.
QUEUED_AT_ONCE = 25


def sweep() -> None:
    for project in filter(is_due, Project.objects.all()):
        with transaction.atomic():
            queueing.resume(Job.Kind.SCORE, project.pk, [project.pk])


def score(project_id: int, on_progress: queueing.OnProgress) -> None:
    version = segmenter_versions.active(project_id)
    (boundaries, *questions), before = kinds_in_use(version), rulings(project_id)
    records = [_score_boundaries(version, boundaries, before)]
    on_progress(0.5)
    records += _score_answers(version.project, questions, before)
    with transaction.atomic():
        stored = TrackRecord.objects.filter(project=project_id)
        # An earlier endpoint's record stays, because what it suggested may still be waiting for people. So
        # does that of a local model which is switched off, or a hidden one would be shown on its return.
        stored.filter(is_local=True, key__in=[one.key for one in records if one.is_local]).delete()
        stored.filter(is_local=False, model__in={one.model for one in records}).delete()
        for record in records:
            record.project_id = project_id
        TrackRecord.objects.bulk_create(records)


def _score_boundaries(version: Segmenter, kind: InUse, before: Sequence[Ruling]) -> TrackRecord:
    pairs, awaited = samples.boundaries(version)
    if not _any_under_way(Job.Kind.PRELABEL, version.traits.queue, awaited):
        prelabels.queue(version, awaited[:QUEUED_AT_ONCE])
    [ruling] = earning.rivals(kind.key, kind.local, None, before)
    return _record(ruling, trials.of_boundaries(pairs), len(awaited), uptake.of_boundaries(version))


def _score_answers(project: Project, kinds: list[InUse], before: Sequence[Ruling]) -> Iterator[TrackRecord]:
    videos = samples.answered_videos(project)
    # Read before the answers, so that a suggestion that is made meanwhile is in one or the other.
    items = samples.awaited_items(project, videos)
    videos_of = dict(items.values_list("pk", "video"))
    lacking = set(videos_of.values())
    answers, used = samples.answers(project, videos), uptake.of_answers(project)
    if not _any_under_way(Job.Kind.SUGGEST_LOCALLY, Job.Queue.SEGMENT, list(videos_of)):
        suggestions.queue_some(Job.Kind.SUGGEST_LOCALLY, items, QUEUED_AT_ONCE)
    for key, _, local, endpoint in kinds:
        rivals, records, waiting = earning.rivals(key, local, endpoint, before), [], False
        each = [answers.get((key, one.model), {}) for one in rivals]
        for ruling, own in zip(rivals, each, strict=True):
            trial, awaited = trials.of_answers(key, own), len(lacking - own.keys()) if ruling.is_local else 0
            records.append(_record(ruling, trial, awaited, used.get((key, ruling.model), Uptake())))
            waiting |= earning.is_waiting(trial, awaited)
        if len(rivals) == 2:
            contest, led = trials.between_models(key, each[1], each[0], rivals[0].model), rivals[1].leads
            records[1].leads = led if waiting else earning.takes_lead(led, contest)
            records[1].contest = contest and asdict(contest)
        yield from records


def _any_under_way(kind: str, queue: str, subjects: Sequence[int]) -> bool:
    return Job.objects.filter(kind=kind, queue=queue, subject_id__in=subjects, state__in=UNFINISHED).exists()


def _record(before: Ruling, trial: Trial | None, awaited: int, used: Uptake) -> TrackRecord:
    status = (
        before.status if earning.is_waiting(trial, awaited) else earning.next_status(before.status, trial)
    )
    ruling = before._replace(status=status, leads=False)._asdict()
    return TrackRecord(**ruling, trial=trial and asdict(trial), awaited=awaited, uptake=asdict(used))
