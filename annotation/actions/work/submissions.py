"""Saving drafts and submitting. Work that is refused as too late or stale is still kept as a draft."""

from dataclasses import dataclass
from typing import Any

from django.db import transaction

from annotation.actions.benchmarks import voting
from annotation.actions.work import last_answers, leases, slots
from annotation.core.benchmarks.futurebench.items import letter_of
from annotation.core.errors import Conflict, InvalidInput
from annotation.models import Assignment, Item, KeptDraft, User
from annotation.queries.work.work_queue import own_assignment

Content = dict[str, Any]
State = Assignment.State
KEPT = "Your work is kept as a draft."
STALE = "This was changed in another tab. The version in this tab is kept as a draft."
WITHDRAWN = (
    "This task was withdrawn. Either an admin changed which answers count, "
    "or the video was reopened, or its questions changed."
)


@dataclass(frozen=True)
class Edit:
    """Where a change comes from. A program that gives none of these always overwrites the draft."""

    editor: str = ""  # a tab's random name
    sequence: int = 0  # counts that tab's changes
    revision: int | None = None  # the assignment's, when the tab last heard
    replace: bool = False  # the person saw that another tab is ahead, and chose this one
    aside: bool = False  # a draft to keep beside the current one, under the editor's name
    active_ms: int = 0


def save_draft(user: User, assignment_id: int, content: Content, edit: Edit) -> Assignment:
    if edit.aside:
        return _set_aside(user, assignment_id, content, edit.editor)
    return _write(user, assignment_id, content, edit, submitting=False)


def submit(user: User, assignment_id: int, content: Content, edit: Edit) -> Assignment:
    if edit.aside:
        raise InvalidInput("Only a draft can be set aside.")
    # Committed first, or a refusal of the rest could be used to try out keys.
    if "answer" in content and own_assignment(user, assignment_id).item.work_kind.locks_answer:
        answer(user, assignment_id, content["answer"])
    return _write(user, assignment_id, content, edit, submitting=True)


@transaction.atomic
def answer(user: User, assignment_id: int, letter: str) -> Assignment:
    """Locks a voter's answer to a FutureBench question."""
    assignment = own_assignment(user, assignment_id, lock=True)
    if not assignment.item.work_kind.locks_answer:
        raise Conflict("Only a vote on a FutureBench item has a question to answer.")
    letter, locked = letter_of(letter, "The answer"), voting.answer_of(assignment)
    if locked and locked != letter:
        raise Conflict(f"You answered {locked}, and that is locked.", "locked")
    if not locked:
        if conflict := _hold_slot(assignment):
            raise Conflict(str(conflict).removesuffix(KEPT).strip(), conflict.code)
        assignment.save()
        voting.lock(assignment, letter)
    return assignment


@transaction.atomic
def renew(user: User, assignment_id: int) -> Assignment:
    assignment = own_assignment(user, assignment_id, lock=True)
    if assignment.state != State.SKIPPED:
        if conflict := _hold_slot(assignment):
            raise conflict
        assignment.save(update_fields=["state", "slot", "slots", "leased_at", "expires_at"])
    return assignment


@transaction.atomic
def take_back(user: User, assignment_id: int, edit: Edit) -> Assignment:
    """Withdraws an answer, and leases its slot to the person again. Doing so twice is harmless."""
    assignment = own_assignment(user, assignment_id, lock=True)
    item = assignment.item
    if not item.work_kind.can_take_back:
        raise Conflict("An answer of this kind cannot be taken back. Submit another to revise it.")
    if assignment.state != State.SUBMITTED or _is_overtaken(assignment, edit):
        return assignment
    if item.superseded:
        raise Conflict(WITHDRAWN, "shelved")
    if item.video.hold:
        raise Conflict("This video is out of the queue, so its answer cannot be taken back.", "paused")
    item.work_kind.check_take_back(assignment)
    assignment.state, assignment.draft, assignment.submitted = State.LEASED, None, None
    assignment.revision += 1
    assignment.editor, assignment.sequence = edit.editor, edit.sequence
    slots.extend(assignment)
    assignment.save()
    item.missing, item.state = item.missing + 1, Item.State.OPEN
    item.save(update_fields=["missing", "state"])
    item.work_kind.take_back(assignment)
    return assignment


@transaction.atomic
def _set_aside(user: User, assignment_id: int, content: Content, editor: str) -> Assignment:
    assignment = own_assignment(user, assignment_id, lock=True)
    content = assignment.item.work_kind.validated(assignment, content, submitting=False)
    for kept in assignment.kept_drafts.all():
        if kept.content == content:  # going back and forth between two drafts must not pile them up
            kept.delete()
    _keep(assignment, editor, content)
    assignment.revision = max(assignment.revision, 1)  # at 0, nothing has ever been saved
    assignment.save(update_fields=["revision"])
    return assignment


def _write(user: User, assignment_id: int, content: Content, edit: Edit, submitting: bool) -> Assignment:
    with transaction.atomic():
        assignment = own_assignment(user, assignment_id, lock=True)
        content = assignment.item.work_kind.validated(assignment, content, submitting)
        conflict = _apply(assignment, content, edit, submitting)
    if conflict:  # raised only now, so that what was kept is committed
        raise conflict
    return assignment


def _apply(assignment: Assignment, content: Content, edit: Edit, submitting: bool) -> Conflict | None:
    repeated = content == assignment.submitted
    same_tab = bool(edit.editor) and edit.editor == assignment.editor
    if _is_overtaken(assignment, edit):
        return None
    if not same_tab and edit.revision not in (None, assignment.revision):
        current = assignment.draft or assignment.submitted
        if (submitting and repeated) or (not submitting and content == current):
            return None
        if edit.replace and assignment.draft:
            _keep(assignment, assignment.editor, assignment.draft)
        if not edit.replace and content != current:
            _keep(assignment, edit.editor, content)
            return Conflict(STALE, "stale")
        assignment.kept_drafts.filter(editor=edit.editor).delete()
    if repeated and not edit.editor:
        return None

    conflict = None
    if not repeated and (submitting or assignment.state != State.SKIPPED):
        conflict = _hold_slot(assignment)
    if edit.editor == "" and assignment.draft not in (None, content) and assignment.editor:
        _keep(assignment, assignment.editor, assignment.draft)  # a program is writing over a tab's work
    assignment.draft = None if repeated else content
    assignment.revision += 1
    assignment.editor, assignment.sequence = edit.editor, edit.sequence
    assignment.active_ms = max(assignment.active_ms, edit.active_ms)
    if submitting and not repeated and not conflict:
        _accept(assignment, content)
    else:
        assignment.save()
    return conflict


def _is_overtaken(assignment: Assignment, edit: Edit) -> bool:
    """Whether this is a slow request from a tab that has since sent a later one."""
    return bool(edit.editor) and edit.editor == assignment.editor and edit.sequence < assignment.sequence


def _hold_slot(assignment: Assignment) -> Conflict | None:
    """Renews the lease, or takes a slot again if one is still free."""
    item = assignment.item
    if assignment.state in (State.LAPSED, State.SKIPPED) and leases.give_back_expired():
        item.refresh_from_db(fields=["state", "slots", "missing", "free"])
        item.video.refresh_from_db(fields=["hold"])
    if item.state == Item.State.PAUSED:
        cause = item.video.get_hold_display().lower() or "it is waiting for its files"
        return Conflict(f"This video is out of the queue ({cause}). {KEPT}", "paused")
    if item.state == Item.State.SHELVED:
        return Conflict(f"{WITHDRAWN} {KEPT}", "shelved")
    if item.state == Item.State.COMPLETE:
        return Conflict(f"This video already has all its answers. {KEPT}", "complete")
    if assignment.state == State.LEASED:
        slots.extend(assignment)
    elif assignment.state != State.SUBMITTED:
        if not item.free:
            return Conflict(f"Your place on this video has gone to someone else. {KEPT}", "slot-lost")
        slots.take_slot(assignment)
    return None


def _accept(assignment: Assignment, content: Content) -> None:
    item, is_revision = assignment.item, assignment.state == State.SUBMITTED
    item.work_kind.record(assignment, content)
    if item.missing == 1 and not is_revision:
        last_answers.add_slot_if_needed(assignment)
    assignment.state, assignment.expires_at = State.SUBMITTED, None
    assignment.draft, assignment.submitted = None, content
    assignment.save()
    if not is_revision:
        item.missing -= 1
        item.state = Item.State.OPEN if item.missing else Item.State.COMPLETE
        item.save(update_fields=["missing", "state"])
    if item.missing:
        item.work_kind.proceed(item)
    else:
        item.work_kind.complete(item)


def _keep(assignment: Assignment, editor: str, content: Content) -> None:
    KeptDraft.objects.update_or_create(assignment=assignment, editor=editor, defaults={"content": content})
