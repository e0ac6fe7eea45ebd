"""Entering answers that were given in another tool, as if each person had claimed and submitted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from django.utils import timezone

from annotation.actions import audit, long_writes
from annotation.actions.accounts import PeopleByName
from annotation.actions.boundaries.consensus import await_consensus
from annotation.actions.jobs import queueing
from annotation.actions.work import slots
from annotation.core.boundaries.answers import Verdict
from annotation.models import (
    Answer,
    Assignment,
    AuditEntry,
    Exposure,
    Item,
    KeptDraft,
    Kind,
    Project,
    User,
    Video,
)

State = Assignment.State
SLOT_FIELDS = ["state", "slot", "slots", "expires_at", "skip_reason", "updated_at"]
CONTENT_FIELDS = ["draft", "submitted", "revision", "editor", "sequence"]


class AnswerOutcome(Enum):
    ADDED = "added"
    REVISED = "revised"
    UNCHANGED = "unchanged"
    HELD = "the video is reported, removed, split into takes, or rejected by the model or a filter"
    NO_MEDIA = "the video has no file yet"
    NOT_KEPT = "the video has not reached the timeline"
    IN_TRIAGE = "the video is in triage, or was rejected there"
    PREPARING = "the video does not have its original yet; import again once it is prepared"
    NO_BOUNDARIES = "the verdict is multi-event, but no boundary is marked"
    ANSWERED_HERE = "that person has answered in Longtake"
    FINISHED = "the video already has all its answers"
    SENT_BACK = "a reviewer has sent these boundaries back"
    NO_SLOT = "others are at work on every place that is left"


@dataclass(frozen=True)
class ImportedAnswer:
    """One person's answer to one video, checked and ready."""

    video_id: int
    person: str
    verdict: Verdict
    frames: list[int]
    times_us: list[int]
    source: str

    def repeats(self, answer: Answer) -> bool:
        return (answer.verdict, answer.frames) == (self.verdict, self.frames)


@dataclass(frozen=True)
class EnteredAnswers:
    outcomes: list[AnswerOutcome]  # one for each answer
    completed: int  # videos that now have all their answers
    new_members: list[str]


def enter(
    project: Project,
    answers: Sequence[ImportedAnswer],
    actor: User | None,
    on_progress: queueing.OnProgress = lambda share: None,
) -> EnteredAnswers:
    """Enters at most one answer for each person and video. Earlier answers get the slots first.

    If it is interrupted, call it again: the answers that went in then count as unchanged.
    """
    people, outcomes = PeopleByName(project), list[AnswerOutcome]()

    def write(some: Sequence[ImportedAnswer]) -> int:
        batch = _AnswerWriter(project, people, some)
        outcomes.extend(map(batch.take, some))
        return batch.write(actor)

    people.check({imported.person for imported in answers})
    completed = sum(long_writes.in_steps(answers, write, on_progress, at_once=100))
    return EnteredAnswers(outcomes, completed, people.added)


class _AnswerWriter:
    """Decides in memory, on locked items, and then writes with a fixed number of statements."""

    def __init__(self, project: Project, people: PeopleByName, answers: Sequence[ImportedAnswer]) -> None:
        self._project, self._people, self._now = project, people, timezone.now()
        videos = {imported.video_id for imported in answers}
        items = Item.objects.filter(video__in=videos, kind=Kind.BOUNDARIES, superseded=False)
        items = items.order_by("version", "round", "id")
        if project.skip_settled:  # answers that are given already save nothing by being left out
            short = items.filter(state__in=Item.QUEUED, slots__lt=project.annotators)
            pks = short.exclude(video__screening=Video.Screening.KEPT).values_list("pk", flat=True)
            slots.resize(project.pk, Kind.BOUNDARIES, list(pks), project.annotators)
        self._items = {item.video_id: item for item in items.select_for_update()}
        stages = Video.objects.filter(pk__in=videos - self._items.keys()).values_list("pk", "stage")
        self._early = {pk for pk, stage in stages if stage in Video.BEFORE_TIMELINE}
        video_of = dict(items.values_list("pk", "video"))
        self._assignments: dict[int, dict[int, Assignment]] = defaultdict(dict)
        video_of_assignment = {}
        for assignment in Assignment.objects.filter(item__in=video_of):
            self._assignments[assignment.item_id][assignment.user_id] = assignment
            video_of_assignment[assignment.pk] = video_of[assignment.item_id]
        self._earlier: dict[tuple[int, int], list[Answer]] = defaultdict(list)
        users = {user.pk for imported in answers if (user := people.find(imported.person))}
        for answer in Answer.objects.filter(assignment__item__in=video_of).order_by("id"):
            if answer.author_id in users:
                self._earlier[video_of_assignment[answer.assignment_id], answer.author_id].append(answer)
        self._exposed = set(Exposure.objects.filter(video__in=videos).values_list("video", "user"))

        self._taken: list[tuple[ImportedAnswer, Assignment]] = []
        self._displaced: list[int] = []
        self._drafts: list[KeptDraft] = []
        self._changed: dict[int, Item] = {}

    def take(self, imported: ImportedAnswer) -> AnswerOutcome:
        item, user = self._items.get(imported.video_id), self._people.find(imported.person)
        if item is None:
            return AnswerOutcome.NOT_KEPT if imported.video_id in self._early else AnswerOutcome.FINISHED
        own = self._assignments[item.pk].get(user.pk) if user else None
        revising = own is not None and own.state == State.SUBMITTED
        earlier = self._earlier[imported.video_id, user.pk] if user else []
        if refusal := _refusal(imported, item, earlier, revising):
            return refusal
        slot = own.slot if own and own.slot is not None else self._find_slot(item)
        if slot is None:
            return AnswerOutcome.NO_SLOT
        if not revising:
            item.missing -= 1
            item.state = Item.State.OPEN if item.missing else Item.State.COMPLETE
            self._changed[item.pk] = item
        self._submit(imported, item, slot, own)
        return AnswerOutcome.REVISED if revising else AnswerOutcome.ADDED

    def _find_slot(self, item: Item) -> int | None:
        """Returns a free slot, or else takes one whose lease has expired or has no draft."""
        assignments = self._assignments[item.pk].values()
        if free := set(range(item.slots)) - {assignment.slot for assignment in assignments}:
            item.free -= 1
            return min(free)
        leases = [(one.expires_at or self._now, one) for one in assignments if one.state == State.LEASED]
        for expires_at, lease in sorted(leases, key=lambda pair: pair[0]):
            if expires_at < self._now or not lease.draft:
                slot, lease.slot, lease.state = lease.slot, None, State.LAPSED
                self._displaced.append(lease.pk)
                return slot
        return None

    def _submit(self, imported: ImportedAnswer, item: Item, slot: int, own: Assignment | None) -> None:
        content = {"verdict": imported.verdict.value, "boundaries": imported.frames}
        if own and own.draft not in (None, content):
            self._drafts.append(KeptDraft(assignment=own, editor=own.editor, content=own.draft))
        assignment = Assignment(
            item_id=item.pk,
            user=self._people.ensure(imported.person),
            state=State.SUBMITTED,
            slot=slot,
            slots=item.slots,
            leased_at=self._now,
            submitted=content,
            revision=own.revision + 1 if own else 1,  # so that an open tab learns that it is stale
        )
        self._assignments[item.pk][assignment.user_id] = assignment
        self._taken.append((imported, assignment))

    def write(self, actor: User | None) -> int:
        """Returns the number of items that this completes."""
        displaced = Assignment.objects.filter(pk__in=self._displaced)
        displaced.update(state=State.LAPSED, slot=None, expires_at=None)
        KeptDraft.objects.bulk_create(
            self._drafts,
            update_conflicts=True,
            unique_fields=["assignment", "editor"],
            update_fields=["content", "updated_at"],
        )
        Assignment.objects.bulk_create(
            [assignment for _, assignment in self._taken],
            update_conflicts=True,
            unique_fields=["item", "user"],
            update_fields=SLOT_FIELDS + CONTENT_FIELDS,
        )
        Answer.objects.bulk_create(self._answer(*taken) for taken in self._taken)
        AuditEntry.objects.bulk_create(self._entry(actor, *taken) for taken in self._taken)

        alike: dict[tuple[int, int, str], list[int]] = defaultdict(list)
        for item in self._changed.values():
            alike[item.missing, item.free, item.state].append(item.pk)
        for (missing, free, state), pks in alike.items():
            Item.objects.filter(pk__in=pks).update(missing=missing, free=free, state=state)
        complete = [item.pk for item in self._changed.values() if not item.missing]
        await_consensus(self._project.pk, complete)
        return len(complete)

    def _answer(self, imported: ImportedAnswer, assignment: Assignment) -> Answer:
        return Answer(
            assignment_id=assignment.pk,
            author_id=assignment.user_id,
            verdict=imported.verdict,
            frames=imported.frames,
            times_us=imported.times_us,
            guidelines_version=self._project.guidelines_version,
            blind=(imported.video_id, assignment.user_id) not in self._exposed,
            imported_from=imported.source,
        )

    def _entry(self, actor: User | None, imported: ImportedAnswer, assignment: Assignment) -> AuditEntry:
        entry = audit.entry(
            actor, "imported-answer", self._project, name=assignment.user.name, source=imported.source
        )
        entry.video_id = imported.video_id
        return entry


def _refusal(
    imported: ImportedAnswer, item: Item, earlier: list[Answer], revising: bool
) -> AnswerOutcome | None:
    """`earlier` is all that this person has answered for the video, in any round, oldest first."""
    if revising and imported.repeats(earlier[-1]):
        return AnswerOutcome.UNCHANGED
    if revising and not earlier[-1].imported_from:
        return AnswerOutcome.ANSWERED_HERE
    if item.state != Item.State.OPEN:
        return AnswerOutcome.HELD if item.state == Item.State.PAUSED else AnswerOutcome.FINISHED
    if not revising and any(answer.imported_from and imported.repeats(answer) for answer in earlier):
        return AnswerOutcome.SENT_BACK
    return None
