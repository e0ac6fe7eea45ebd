"""The endpoint's suggested answers and captions. `local_suggestions` makes this machine's own."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.actions import ask_model, audit, long_writes
from annotation.actions.jobs import queueing
from annotation.adapters import language_model
from annotation.core.labels import label_sets, prompts
from annotation.core.labels.label_sets import EVENTS, GLOBAL
from annotation.core.labels.questions import CAMERA, from_fields
from annotation.core.limits import MAX_DRAFTED_EVENTS
from annotation.core.time import SECOND
from annotation.models import Item, Job, Kind, Membership, Project, Suggestion
from annotation.models.job_kinds import JOB_KINDS
from annotation.queries.jobs.job_list import room_for_moves
from annotation.queries.labels.label_queries import label_set_behind, questions_of, scope_of, taxonomy
from annotation.queries.labels.suggestions import unseen, unsuggested, without_local

SUGGESTED = (Kind.QUESTIONS, Kind.CAPTIONS)
QUEUED_BY_A_SWEEP = 500


def suggest(item_id: int, on_progress: queueing.OnProgress) -> None:
    wanted = unsuggested().filter(pk=item_id)
    item = wanted.select_related("video__media", "segmentation").first()
    if item and settings.MODEL_URL:
        _ask_endpoint(item, wanted, on_progress)


def _ask_endpoint(item: Item, wanted: QuerySet[Item], on_progress: queueing.OnProgress) -> None:
    requests, failures, asker = list(_requests(item)), [], ask_model.Asker()
    parts: list[dict[str, Any]] = [{} for _ in label_sets.parts(scope_of(item))]
    for done, (index, first, end, request) in enumerate(requests):
        if not wanted.exists():  # a video that was reported meanwhile sends no more pictures
            return
        try:
            parts[index] = asker.ask(request, ask_model.pictures(item.video.sha256, first, end))
        except language_model.BadReply as failure:
            failures.append(str(failure))
        on_progress((done + 1) / len(requests))
    made = {"content": label_sets.from_parts(parts), "failures": failures}
    with transaction.atomic():
        Suggestion.objects.get_or_create(item=item, model=settings.MODEL_NAME, is_copy=False, defaults=made)
        if not failures:  # or else a second try asks only for the parts that it lacks
            asker.finish()


def sweep() -> None:
    """Queues items that were opened under another setting, found no room, or were paused at their turn."""
    ask_model.discard_old_replies()
    if settings.MODEL_URL:
        queue_some(Job.Kind.SUGGEST, unsuggested().filter(kind__in=SUGGESTED), QUEUED_BY_A_SWEEP)
    idle = Job.objects.filter(kind=Job.Kind.SUGGEST, state__in=[Job.State.QUEUED, Job.State.FAILED])
    # Earlier versions put the local models' work under this kind, on another queue.
    long_writes.delete(idle.exclude(queue=Job.Queue.MODEL) if settings.MODEL_URL else idle)
    for project in Project.objects.all():
        waiting = without_local(project.items.filter(state=Item.State.OPEN), project.pk)
        queue_some(Job.Kind.SUGGEST_LOCALLY, waiting, room_for_moves())


def queue_some(kind: str, items: QuerySet[Item], most: int) -> None:
    """Queues a job for the first of these items, leaving out those whose job is under way or has failed."""
    jobs = Job.objects.filter(kind=kind)
    waiting = items.filter(~Exists(jobs.filter(subject_id=OuterRef("pk")).exclude(state=Job.State.DONE)))

    def enqueue(some: Sequence[int]) -> None:
        for pk, project_id in waiting.filter(pk__in=some).values_list("pk", "project"):
            jobs.filter(subject_id=pk).delete()
            Job.objects.create(project_id=project_id, kind=kind, subject_id=pk, queue=JOB_KINDS[kind].queue)

    if pks := list(waiting.order_by("rank", "id").values_list("pk", flat=True)[:most]):
        long_writes.in_steps(pks, enqueue, at_once=25)


def ask_again(admin: Membership) -> int:
    """Discards incomplete suggestions, except captions that someone has seen. The next sweep queues them."""
    suggestions = Suggestion.objects.filter(item__project=admin.project, item__state=Item.State.OPEN)
    count = long_writes.delete(unseen(suggestions.exclude(failures=[])))
    audit.record(admin.user, "redrafted", admin.project, count=count)
    return count


def _requests(item: Item) -> Iterator[tuple[int, int, int, prompts.Request]]:
    """Yields each request after the index of its part, and the first and end frame that it is about."""
    assert item.segmentation
    media, scope, questions = item.video.footage, scope_of(item), questions_of(item.project_id)
    tells = {axis["axis"]: axis["tell"] for axis in taxonomy()["camera"]}
    edges = list(pairwise([0, *item.segmentation.frames, media.frame_count]))
    spans = label_sets.spans_of(item.segmentation.times_us, media.duration_us)
    entries = label_set_behind(item)[EVENTS]
    for index in [index for index, keys in enumerate(scope[EVENTS]) if keys][:MAX_DRAFTED_EVENTS]:
        keys, seconds = scope[EVENTS][index], (spans[index][1] - spans[index][0]) / SECOND
        if item.kind == Kind.QUESTIONS:
            request = prompts.for_questions([q for q in questions if q.key in keys], tells, seconds)
        else:
            moves = from_fields(CAMERA, label_sets.fields(entries[index])) or []
            request = prompts.for_event_texts(keys, moves, seconds)
        if request.schema["properties"]:
            yield index, *edges[index], request
    if scope[GLOBAL]:
        request = prompts.for_global_texts(scope[GLOBAL], media.duration_us / SECOND)
        yield len(edges), 0, media.frame_count, request
