"""Marking event boundaries as a vote, for practice or as a hidden check, and reviewing their consensus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Q
from rest_framework import serializers as s

from annotation.actions import audit
from annotation.actions.boundaries.consensus import await_consensus, make_final, move, times_of
from annotation.actions.boundaries.review import note_exposure
from annotation.actions.work import slots
from annotation.api.serializers import RoundSerializer, SegmentationSerializer
from annotation.core.boundaries.answers import Verdict, check_mark_count, check_verdict, checked_frames
from annotation.core.boundaries.consensus import Vote, is_settled
from annotation.core.errors import InvalidInput
from annotation.core.text import counted
from annotation.core.time import MILLISECOND
from annotation.kinds.base import Action, Content, DecisionSerializer, Review, WorkKind
from annotation.models import (
    Answer,
    Assignment,
    Decision,
    Exposure,
    Item,
    Kind,
    Membership,
    Milestone,
    Video,
    queued_kinds,
    work_kinds,
)
from annotation.models.boundaries import VERDICTS
from annotation.queries.boundaries import counted_answers, proposal, round_of, unanswered_reviews
from annotation.queries.projects import Progress, QueueSize
from annotation.queries.steering.gold import left_for
from annotation.queries.work import own_work
from annotation.queries.work.exposure import exposures


class FramesField(s.ListField):
    child = s.IntegerField()

    def to_internal_value(self, data: Any) -> list[int]:
        if isinstance(data, list):
            check_mark_count(len(data))  # before each one is looked at
        return super().to_internal_value(data)


class MarksSerializer(s.Serializer):
    verdict = s.ChoiceField(
        VERDICTS, required=False, allow_null=True, help_text="Boundaries imply multi-event."
    )
    boundaries = FramesField(required=False, help_text="The first frame of each new event, counted from 0.")


class Marking(WorkKind):
    """What the kinds that use the timeline share."""

    template = "boundaries/workspace.html"
    script = "js/boundaries/start.js"
    body: type[s.Serializer] = MarksSerializer
    tag = ""

    def check_draft(self, assignment: Assignment, content: Content) -> Content:
        frames = checked_frames(content.get("boundaries") or [], assignment.item.video.footage.frame_count)
        verdict = content.get("verdict") or (Verdict.MULTI.value if frames else None)
        if verdict:
            check_verdict(Verdict(verdict), len(frames))
        return {"verdict": verdict, "boundaries": frames}

    def check(self, assignment: Assignment, content: Content) -> Content:
        checked = self.check_draft(assignment, content)
        if not checked["verdict"]:
            raise InvalidInput("Mark at least one boundary, or give the verdict single-event or difficult.")
        return checked

    def record(self, assignment: Assignment, content: Content) -> None:
        video = assignment.item.video
        Answer.objects.create(
            assignment=assignment,
            author=assignment.user,
            verdict=content["verdict"],
            frames=content["boundaries"],
            times_us=times_of(video, content["boundaries"]),
            guidelines_version=assignment.item.project.guidelines_version,
            blind=not exposures(assignment.user_id, video.pk, Exposure.Topic.BOUNDARIES),
            prelabel_id=assignment.prelabel_id,
            breaks_tie=self.settles_early(video) and (assignment.slot or 0) >= self.people_for(video),
        )
        action = "revised" if assignment.submitted else "answered"
        audit.record(assignment.user, "answered-gold" if self.is_personal else action, video)

    def summary(self, content: Content) -> str:
        if frames := content.get("boundaries"):
            return counted(len(frames), "boundary,boundaries")
        return str(content.get("verdict") or content.get("note") or "No boundaries")

    def overview_card(self, member: Membership, progress: Progress) -> None:
        """The overview has places of its own for these."""


class Boundaries(Marking):
    name = Kind.BOUNDARIES
    page = "annotate"
    title = "Annotate"
    verb = "annotate"
    start = "Start annotating"
    people_setting = "annotators"
    opens_at = Milestone.ADDED
    never_resized = Q(round=1, video__screening=Video.Screening.KEPT)  # one person verifies what a model kept
    hidden_check = Kind.GOLD
    can_settle_early = True
    voidable_in = Answer

    def wants(self, video: Video) -> bool:
        return True

    def most_people(self, item: Item) -> int:
        is_verified = item.video.screening == Video.Screening.KEPT  # by one person, after a model kept it
        return item.slots if is_verified else super().most_people(item)

    def is_settled(self, item: Item) -> bool:
        """A video that a reviewer sent back with a note goes to everyone."""
        project = item.video.project
        votes = [Vote(Verdict(answer.verdict), answer.times_us) for answer in counted_answers(item)]
        tolerance_us = project.tolerance_ms * MILLISECOND
        return not item.note and is_settled(
            votes, project.annotators, item.video.footage.duration_us, tolerance_us
        )

    def next_sent_back(self, member: Membership, passing: int) -> Item | None:
        return own_work.next_sent_back(member, passing)

    def begin(self, assignment: Assignment) -> None:
        """In a later round, people start from their own last answer."""
        item = assignment.item
        if item.round > 1 and assignment.pk is None:
            rounds = item.video.items.filter(kind=self.name, superseded=False)
            own = Answer.objects.filter(author=assignment.user, assignment__item__in=rounds, voided=None)
            if last := own.order_by("id").last():
                assignment.draft = {"verdict": last.verdict, "boundaries": last.frames}
                assignment.prelabel_id = last.prelabel_id

    def proceed(self, item: Item) -> None:
        """Stops once a majority has rejected the video, if the project asks for that.

        Held-out videos get every answer, so that agreement can still be measured without this bias.
        """
        if not item.project.stop_early or item.video.held_out:
            return
        people = self.most_people(item) if self.settles_early(item.video) else item.slots
        if 2 * item.answered > people:
            rejections = sum(answer.verdict != Verdict.MULTI for answer in counted_answers(item))
            if 2 * rejections > people:
                slots.resize(item.project_id, self.name, [item.pk], item.answered)
                item.refresh_from_db(fields=["slots", "missing", "free", "state"])

    def complete(self, item: Item) -> None:
        await_consensus(item.project_id, [item.pk])

    def complete_later(self, project_id: int, item_ids: Sequence[int]) -> None:
        await_consensus(project_id, item_ids)

    def setup(self, member: Membership) -> Content:
        project = member.project
        suggesting = {"suggesting": True, "toleranceUs": project.tolerance_ms * MILLISECOND}
        return {"showResults": project.show_results} | (suggesting if project.suggest else {})

    def queue_size(self, member: Membership) -> QueueSize:
        again = own_work.sent_back_to(member.project_id, member.user_id)
        return replace(super().queue_size(member), sent_back=again.count())


class Practice(Marking):
    """One person marks a finished video, and is shown how that compares with its `segmentation`."""

    name = Kind.PRACTICE
    feedback_page = "feedback"
    verb = "practise on"
    start = "Practise"
    tag = "practice"
    is_personal = True
    has_tab = False

    def record(self, assignment: Assignment, content: Content) -> None:
        """The feedback shows the team's boundaries, which is an exposure."""
        super().record(assignment, content)
        video = assignment.item.video
        Exposure.objects.get_or_create(user=assignment.user, video=video, topic=Exposure.Topic.BOUNDARIES)

    def setup(self, member: Membership) -> Content:
        return {"practising": True}

    def available(self, member: Membership) -> int:
        return left_for(member, self.name).count()


class Gold(Marking):
    """A hidden check, which looks like any other video in the queue of boundaries. It is never a vote."""

    name = Kind.GOLD
    page = Boundaries.page
    is_personal = True
    has_queue = False

    def disguise(self, item: Item) -> Content:
        people = work_kinds()[Kind.BOUNDARIES].people_for(item.video)
        return {"kind": Kind.BOUNDARIES.value, "version": 1, "slots": people}


class ReviewedMarksSerializer(MarksSerializer, DecisionSerializer):
    pass


class ReviewSerializer(s.Serializer):
    round = RoundSerializer(allow_null=True, help_text="Null where the events were imported.")
    proposal = SegmentationSerializer(help_text="What an approval makes final.")


class BoundaryReview(Review, Marking):
    name = Kind.REVIEW
    body = ReviewedMarksSerializer
    subject = "Boundaries"
    start = "Start reviewing"
    details_key = "review"
    details_serializer = ReviewSerializer
    reviewed = "consensus__item"

    def begin(self, assignment: Assignment) -> None:
        """A reviewer gets back the edits that they had begun in a review which a rework set aside."""
        video = assignment.item.video
        note_exposure(assignment.user, video)
        if assignment.pk is None and (earlier := unanswered_reviews(video.pk)[1:]):
            begun = Assignment.objects.filter(item__in=earlier, user=assignment.user).exclude(draft=None)
            assignment.draft = begun.order_by("item").values_list("draft", flat=True).last()

    def details(self, assignment: Assignment) -> Content:
        item = assignment.item
        return {"round": item.consensus and round_of(item.consensus), "proposal": proposal(item)}

    def check(self, assignment: Assignment, content: Content) -> Content:
        decision, note = content.get("decision", ""), content.get("note", "").strip()
        if decision not in Action.values:
            raise InvalidInput(f"A review needs a decision: {', '.join(Action.values)}.")
        if decision == Action.SEND_BACK:
            if not note:
                raise InvalidInput("Add a note that tells the annotators what to look at again.")
            return {"decision": decision, "note": note}
        if decision == Action.EDIT:
            return {"decision": decision, "note": note, **super().check(assignment, content)}
        proposed = proposal(assignment.item)
        approved = {"verdict": proposed.verdict, "boundaries": proposed.frames}
        if any(content.get(key) not in (None, value) for key, value in approved.items()):
            raise InvalidInput(
                "An approval cannot change the verdict or the boundaries. Use the decision edit."
            )
        return {"decision": decision, "note": note, **approved}

    def record(self, assignment: Assignment, content: Content) -> None:
        item, user, note = assignment.item, assignment.user, content["note"]
        video, consensus, final = item.video, item.consensus, None
        if content["decision"] == Action.SEND_BACK:
            again = slots.next_round(video, Kind.BOUNDARIES)
            slots.open_item(video, Kind.BOUNDARIES, item.project.annotators, round=again, note=note)
            move(video, Video.Stage.LABELLING)
        else:
            final = make_final(video, consensus, content["verdict"], content["boundaries"])
        own_answer = Assignment.objects.filter(
            item=consensus.item if consensus else None, state=Assignment.State.SUBMITTED, user=user
        )
        decision = Decision.objects.create(
            assignment=assignment,
            author=user,
            consensus=consensus,
            action=content["decision"],
            segmentation=final,
            note=note,
            self_review=own_answer.exists(),
            guidelines_version=item.project.guidelines_version,
        )
        details = {"note": note, "self_review": decision.self_review, "version": final and final.version}
        audit.record(user, decision.action, video, **details)

    def redirects_to(self, member: Membership) -> WorkKind | None:
        """The Review tab opens this workspace, and so it leads on to whichever review has work."""
        others = (kind for kind in queued_kinds() if kind.is_review and kind is not self)
        return next((kind for kind in others if kind.available(member)), None)
