"""Decides what a person is shown of the models' suggestions, and records exactly that."""

from dataclasses import dataclass, field

from django.conf import settings
from django.db import transaction

from annotation.core.labels import camera_description, label_sets, validation
from annotation.core.labels.label_sets import EVENTS
from annotation.core.suggestions import answers, earning, rejections
from annotation.core.suggestions.answers import SuggestedAnswers
from annotation.core.suggestions.rejections import BOUNDARIES, Place
from annotation.core.time import MILLISECOND
from annotation.models import Assignment, Item, Job, Kind, Prelabel, Suggestion, User
from annotation.queries.labels.label_queries import asked_of, event_spans, label_set_behind, scope_of
from annotation.queries.labels.local_methods import edition_of, local_methods
from annotation.queries.segmenters.segmenter_versions import active_version
from annotation.queries.suggestions import showing as queries
from annotation.queries.work.work_queue import own_assignment

# What a person calls a suggestion: a boundary's frame, or an event's index and a question's key.
Name = int | tuple[int, str]


@dataclass(frozen=True)
class Shown:
    assignment: Assignment
    suggestion: Prelabel | Suggestion | None = None
    pending: bool = False  # more is on its way
    places: dict[Name, Place] = field(default_factory=dict)  # of all that can be rejected

    def rejected(self) -> dict[Name, Place]:
        """The suggestions that this person has rejected, each with its rejection."""
        own = queries.rejections_in(self.assignment) if self.places else []
        tolerance_us = self.assignment.item.project.tolerance_ms * MILLISECOND
        found = rejections.applied(own, list(self.places.values()), tolerance_us)
        return {name: found[place] for name, place in self.places.items() if place in found}


@transaction.atomic
def show(user: User, assignment_id: int) -> Shown:
    assignment = own_assignment(user, assignment_id, lock=True)
    item = assignment.item
    if item.state != Item.State.OPEN:
        return Shown(assignment)
    if item.kind == Kind.CAPTIONS:
        return _captions(assignment)
    if item.kind == Kind.BOUNDARIES and not item.video.held_out:
        return _boundaries(assignment)
    if item.kind == Kind.QUESTIONS and not item.video.held_out:
        return _answers(assignment)
    return Shown(assignment)


def _boundaries(assignment: Assignment) -> Shown:
    item = assignment.item
    if not item.project.suggest:
        return Shown(assignment)
    made = assignment.prelabel  # an answer names one suggestion, so nothing changes it midway
    if made is None:
        version = active_version(item.project_id)
        if (
            version
            and earning.chosen(BOUNDARIES, version.name, None, queries.rulings(item.project_id)) is None
        ):
            return Shown(assignment)
        made = next(iter(queries.prelabels_of(item.video_id, version.pk)), None) if version else None
        if made is None:
            jobs = Job.objects.filter(kind=Job.Kind.PRELABEL, subject_id=item.video_id)
            return Shown(assignment, pending=not jobs.filter(state=Job.State.FAILED).exists())
        if not made.verdict:
            return Shown(assignment)
        Assignment.objects.filter(pk=assignment.pk).update(prelabel=made)
    places = map(rejections.boundary_at, made.times_us)
    return Shown(assignment, made, places=dict(zip(made.frames, places, strict=True)))


def _captions(assignment: Assignment) -> Shown:
    item = assignment.item
    if not item.project.suggest and not settings.MODEL_URL:
        return Shown(assignment)
    made = queries.suggestions_of(item.pk)
    found = next((one for one in made if any(label_sets.parts(one.content))), None)
    if found:
        Assignment.objects.filter(pk=assignment.pk).update(shown=found)
    pending = not made and bool(queries.jobs_under_way(item.pk))
    return Shown(assignment, _with_camera_drafts(found, item), pending)


def _with_camera_drafts(found: Suggestion | None, item: Item) -> Suggestion | None:
    """Adds the camera descriptions that the endpoint lacks. They follow the moves, so they are not stored."""
    others = found.content if found else None
    drafts = camera_description.drafts(label_set_behind(item), scope_of(item), others)
    if not any(drafts[EVENTS]):
        return found
    if not found:
        return Suggestion(model=camera_description.DRAFTER, content=drafts)
    content = validation.overlaid(found.content, drafts)
    return Suggestion(model=f"{found.model} and {camera_description.DRAFTER}", content=content)


def _answers(assignment: Assignment) -> Shown:
    item = assignment.item
    if not item.project.suggest and not settings.MODEL_URL:
        return Shown(assignment)
    rows, asked = queries.suggestions_of(item.pk), asked_of(assignment)[EVENTS]
    methods = local_methods(item.project_id) if item.project.suggest else {}
    local = next((one for one in rows if one.is_local), None)
    remote = next((one for one in rows if not one.is_local and not one.is_copy), None)
    # What an earlier method made is neither scored nor shown.
    own = {at: one for at, one in local.answers.items() if methods.get(at[1]) == one.model} if local else {}
    offers = [own, remote.answers if remote else {}]
    ours, theirs = map(answers.models_of, offers)
    rulings = queries.rulings(item.project_id)
    models = {key: earning.chosen(key, ours.get(key), theirs.get(key), rulings) for key in ours | theirs}
    found = answers.chosen(offers, asked, models, _on_screen(assignment, rows))

    # Hidden suggestions are still made, so that they can be scored, but nobody is told to expect them.
    keys, awaited = {key for listed in asked for key in listed}, set()
    if not remote and any(earning.chosen(key, None, settings.MODEL_NAME, rulings) for key in keys):
        awaited.add(Job.Kind.SUGGEST)
    is_fresh = local is not None and local.edition == edition_of(methods)
    if not is_fresh and any(earning.chosen(key, methods.get(key), None, rulings) for key in keys):
        awaited.add(Job.Kind.SUGGEST_LOCALLY)
    pending = bool(awaited) and not awaited.isdisjoint(queries.jobs_under_way(item.pk))
    if not found:
        return Shown(assignment, pending=pending)
    copy = _copy_of(found, item, len(asked), rows)
    if copy.pk != assignment.shown_id:
        Assignment.objects.filter(pk=assignment.pk).update(shown=copy)
    spans = event_spans(item.segmentation, item.video)
    return Shown(assignment, copy, pending, {at: Place(at[1], *spans[at[0]]) for at in found})


def _on_screen(assignment: Assignment, rows: list[Suggestion]) -> SuggestedAnswers:
    """What this person was shown before, which they keep. After a rework that may be another item's."""
    shown = next((one for one in rows if one.pk == assignment.shown_id), None) or assignment.shown
    item = assignment.item
    if shown and (shown.item_id == item.pk or shown.item.segmentation_id == item.segmentation_id):
        return shown.answers
    return {}


def _copy_of(found: SuggestedAnswers, item: Item, events: int, rows: list[Suggestion]) -> Suggestion:
    """People who are shown the same answers share one copy."""
    if known := next((one for one in rows if one.is_copy and one.answers == found), None):
        return known
    content, details = answers.packed(found, events)
    model = answers.joined(answer.model for answer in found.values())
    return Suggestion.objects.create(item=item, model=model, content=content, details=details, is_copy=True)
