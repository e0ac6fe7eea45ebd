"""Questions, captions and their reviews. `actions.labels.pipeline` opens their items."""

from django.db.models import Exists, OuterRef
from rest_framework import serializers as s

from annotation.actions import audit
from annotation.actions.labels import pipeline
from annotation.actions.labels.label_reviews import note_exposure
from annotation.api.labels import TaskSerializer, task_of
from annotation.core.errors import InvalidInput
from annotation.core.labels import label_sets, validation
from annotation.core.labels.camera import AXES
from annotation.core.labels.captions import CAMERA_TEXT, EVENT_TEXTS, GLOBAL_TEXTS
from annotation.core.labels.cells import Values
from annotation.core.labels.label_sets import EVENTS, LabelSet
from annotation.core.limits import MAX_CAPTION_CHARACTERS, MAX_MARKS
from annotation.core.text import counted
from annotation.kinds.base import Action, Content, DecisionSerializer, Review, WorkKind
from annotation.models import (
    Assignment,
    Exposure,
    Item,
    Kind,
    LabelAnswer,
    LabelDecision,
    Labels,
    Membership,
)
from annotation.queries.labels import label_queries as queries
from annotation.queries.labels import open_questions, spot_checks
from annotation.queries.labels.label_history import CAPTIONING, LabelHistory
from annotation.queries.projects import Progress, QueueSize
from annotation.queries.work.exposure import exposures

WAYS = {"left": "← left", "right": "right →", "up": "↑ up", "down": "↓ down", "cw": "↻ cw", "ccw": "↺ ccw"}


class LabelsSerializer(s.Serializer):
    events = s.ListField(
        child=s.DictField(),
        required=False,
        max_length=MAX_MARKS + 1,
        help_text="For questions and captions: an object for each event, with the keys that it is asked.",
    )
    global_prompt = s.DictField(required=False, help_text="For captions: the texts about the whole video.")


class ReviewedLabelsSerializer(LabelsSerializer, DecisionSerializer):
    pass


class Labelling(WorkKind):
    body: type[s.Serializer] = LabelsSerializer
    details_key = "task"
    details_serializer = TaskSerializer
    shows_labels = True  # that other people gave

    def begin(self, assignment: Assignment) -> None:
        """People start from what they had said or typed about the events that the video still has."""
        item = assignment.item
        note_exposure(assignment.user, item.video, with_labels=self.shows_labels)
        if assignment.revision or item.round == 1:
            return
        history = LabelHistory(item.video, item.video.final)
        if own := self.earlier_work(history, assignment):
            draft = self.check_draft(assignment, history.content(history.cells(item.proposal) | own))
            if any(label_sets.parts(draft)):
                assignment.draft = draft

    def earlier_work(self, history: LabelHistory, assignment: Assignment) -> Values:
        return history.unsent([self.name], user=assignment.user)

    def details(self, assignment: Assignment) -> Content:
        return task_of(assignment)

    def check(self, assignment: Assignment, content: Content) -> Content:
        asked, checked = queries.asked_of(assignment), self.check_draft(assignment, content)
        validation.require_all(checked, asked, queries.label_set_behind(assignment.item))
        for said, keys in zip(checked[EVENTS], asked[EVENTS], strict=True):
            if CAMERA_TEXT in keys:
                said.setdefault(CAMERA_TEXT, "")
        return checked

    def record(self, assignment: Assignment, content: Content) -> None:
        item = assignment.item
        LabelAnswer.objects.create(
            assignment=assignment,
            author=assignment.user,
            content=content,
            shown_id=assignment.shown_id,
            guidelines_version=item.project.guidelines_version,
            blind=not exposures(assignment.user_id, item.video_id, Exposure.Topic.QUESTIONS),
        )
        action = "revised" if assignment.submitted else "answered"
        audit.record(assignment.user, action, item.video, kind=item.kind)

    def complete(self, item: Item) -> None:
        video = pipeline.locked(item.video_id)
        if video.final and video.task_id == item.pk:
            pipeline.advance(video)

    def summary(self, content: Content) -> str:
        return counted(len(content.get(EVENTS, ())), "event")

    def setup(self, member: Membership) -> Content:
        return {"texts": EVENT_TEXTS | GLOBAL_TEXTS, "longestText": MAX_CAPTION_CHARACTERS}

    def overview_card(self, member: Membership, progress: Progress) -> QueueSize:
        """The overview always has a card for each of these steps."""
        mine = self.available(member)
        return QueueSize(mine, progress.by_phase[self.name] - mine)


class LabelReview(Review, Labelling):
    body = ReviewedLabelsSerializer

    def check(self, assignment: Assignment, content: Content) -> Content:
        item, decision = assignment.item, content.get("decision")
        if decision not in (Action.APPROVE, Action.EDIT):
            raise InvalidInput("This review needs the decision approve or edit.")
        final = self.overlaid(item, self.check_draft(assignment, content))
        validation.require_all(final, queries.scope_of(item), queries.label_set_behind(item))
        if decision == Action.APPROVE and final != item.proposal:
            raise InvalidInput("An approval cannot change anything. Use the decision edit.")
        decision = Action.APPROVE if final == item.proposal else Action.EDIT
        return {"decision": decision.value, "note": content.get("note", "").strip(), **final}

    def overlaid(self, item: Item, changes: Content) -> Content:
        """What is sent is laid over the proposal, so it need hold only the changes."""
        assert item.proposal, "every review of labels has a proposal"
        return validation.overlaid(dict(item.proposal), changes)

    def settled(self, label_set: LabelSet, decided: Content, answers: list[Content]) -> LabelSet:
        """The label set with this decision in it."""
        return label_sets.with_texts(label_set, decided)

    def record(self, assignment: Assignment, content: Content) -> None:
        item, video = assignment.item, pipeline.locked(assignment.item.video_id)
        given = queries.counted_label_answers(item.about_id)
        label_set = self.settled(
            queries.current_label_set(video), content, [answer.content for answer in given]
        )
        decision = LabelDecision.objects.create(
            assignment=assignment,
            author=assignment.user,
            captioner=given[0].author if given and item.kind == Kind.CAPTIONS_REVIEW else None,
            edited=content["decision"] == Action.EDIT,
            labels=pipeline.store(video, label_set, Labels.Cause.REVIEW, item),
            note=content["note"],
            self_review=any(answer.author_id == assignment.user_id for answer in given),
            guidelines_version=item.project.guidelines_version,
        )
        details = {"kind": item.kind, "note": decision.note, "self_review": decision.self_review}
        audit.record(assignment.user, content["decision"], video, **details)


class Asking(Labelling):
    template = "labels/questions_workspace.html"
    script = "js/labels/questions.js"

    def check_draft(self, assignment: Assignment, content: Content) -> Content:
        checks = validation.answer_checks(queries.questions_of(assignment.item.project_id))
        return validation.checked(content, queries.editable_scope(assignment), checks)

    def axes(self) -> list[Content]:
        """The camera's axes and their moves, for the template."""
        return [
            axis | {"moves": [(f"{axis['axis']}-{way}", WAYS.get(way, way)) for way in AXES[axis["axis"]]]}
            for axis in queries.taxonomy()["camera"]
        ]


class Questions(Asking):
    name = Kind.QUESTIONS
    verb = "answer"
    start = "Answer questions"
    waiting = "with questions to answer"
    comes = "A video comes here once its boundaries are final."
    people_setting = "question_slots"
    voidable_in = LabelAnswer
    can_settle_early = True
    shows_labels = False

    def begin(self, assignment: Assignment) -> None:
        """Someone who has begun to answer every question goes on with all of them."""
        super().begin(assignment)
        item = assignment.item
        if not assignment.revision and not assignment.draft:
            is_last = self.settles_early(item.video) and item.answered >= self.people_for(item.video)
            assignment.not_asked = open_questions.settled_scope(item) if is_last else None

    def is_settled(self, item: Item) -> bool:
        return not open_questions.is_any_open(item)

    def earlier_work(self, history: LabelHistory, assignment: Assignment) -> Values:
        """Their own answers, leaving out those that were voided and any before them."""
        items = {item.pk: item for item in history.items(self.name) if item.pk != assignment.item_id}
        voided = Exists(LabelAnswer.objects.filter(assignment=OuterRef("pk")).exclude(voided=None))
        parts = Assignment.objects.filter(item__in=items, user=assignment.user).annotate(is_voided=voided)
        said: Values = {}
        for part in parts.order_by("item"):
            content = part.draft or part.submitted
            said = {} if part.is_voided else said | history.cells(content, items[part.item_id])
        return said


class QuestionsReview(LabelReview, Asking):
    name = Kind.QUESTIONS_REVIEW
    page = "review-answers"
    subject = "Answers"
    verb = "settle"
    start = "Settle answers"
    waiting = "with answers to settle"

    def overlaid(self, item: Item, changes: Content) -> Content:
        final = super().overlaid(item, changes)
        for said in final[EVENTS]:
            said.pop(CAMERA_TEXT, None)
        return final

    def settled(self, label_set: LabelSet, decided: Content, answers: list[Content]) -> LabelSet:
        return pipeline.with_notes(label_set, decided, answers)


class Captioning(Labelling):
    template = "labels/captions_workspace.html"
    script = "js/labels/captions.js"

    def earlier_work(self, history: LabelHistory, assignment: Assignment) -> Values:
        return history.unsent(CAPTIONING, user=assignment.user, item__kind=self.name)

    def check_draft(self, assignment: Assignment, content: Content) -> Content:
        return validation.checked(content, queries.scope_of(assignment.item), validation.TEXT_CHECKS)


class Captions(Captioning):
    name = Kind.CAPTIONS
    verb = "caption"
    start = "Write captions"
    waiting = "to caption"
    comes = "A video comes here once its questions are settled."

    def complete(self, item: Item) -> None:
        [answer] = queries.counted_label_answers(item.pk)
        video = pipeline.locked(item.video_id)
        if spot_checks.needs_review(video, item, answer.author):
            scope = queries.scope_of(item)
            pipeline.open_task(video, Kind.CAPTIONS_REVIEW, scope, proposal=answer.content, about=item)
        else:
            label_set = label_sets.with_texts(
                queries.current_label_set(video), answer.content, reviewed=False
            )
            pipeline.store(video, label_set, Labels.Cause.UNREVIEWED, item)
            audit.record(None, "not-drawn", video)
            pipeline.advance(video)


class CaptionsReview(LabelReview, Captioning):
    name = Kind.CAPTIONS_REVIEW
    page = "review-captions"
    subject = "Captions"
    start = "Review captions"
    waiting = "with captions to review"
