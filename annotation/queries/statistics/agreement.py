"""Reads the answers that count towards agreement, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import orjson
from django.db.models import Case, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.consensus import FRAME_SLACK_US, Vote
from annotation.core.boundaries.matching import count_matches
from annotation.core.boundaries.scores import TOLERANCE_US
from annotation.core.labels import label_sets
from annotation.core.labels.captions import EVENT_TEXTS, GLOBAL_TEXTS
from annotation.core.labels.label_sets import EVENTS
from annotation.core.labels.questions import Asked, from_fields
from annotation.core.statistics.agreement import study
from annotation.core.statistics.agreement.labels import alike
from annotation.core.time import MILLISECOND
from annotation.models import (
    Answer,
    Assignment,
    Decision,
    Item,
    Kind,
    LabelAnswer,
    Prelabel,
    Project,
    Suggestion,
    Video,
)
from annotation.queries.labels.label_queries import questions_of
from annotation.queries.listing import as_text
from annotation.queries.triage.rejections import people_in_triage

LATER, NOT_BLIND, VOIDED, HELD = "later rounds", "not blind", "voided", "reported or removed videos"
IN_TAKES = "videos that were replaced by takes"
TIE_BREAKS = "last answers, given because others differed"
SETTLED = (Video.Phase.CAPTIONS, Video.Phase.CAPTIONS_REVIEW, Video.Phase.COMPLETE)
ITEM = "assignment__item"


class _Video(NamedTuple):
    hold: str
    duration_us: int
    final: int | None
    result: Vote | None
    source: int | None  # the item whose consensus led to the result
    rejected_as: str  # in triage


class _Item(NamedTuple):
    video: int
    kind: str
    complete: bool
    segmentation: int | None
    result: Vote | None  # its consensus or, for practice and gold, its key


class _StoredAnswer(NamedTuple):
    person: int
    day: date
    active_ms: int
    blind: bool
    voided: bool
    content: tuple[Any, ...]


@dataclass
class _Reader:
    videos: dict[int, _Video]
    items: dict[int, _Item]  # none is superseded, and a video's earliest round comes first
    questions: list[Asked]
    efforts: list[study.Effort] = field(default_factory=list)
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def of_kind(self, *kinds: str) -> Iterator[tuple[int, _Item]]:
        return ((pk, item) for pk, item in self.items.items() if item.kind in kinds)

    def admit(
        self, item: _Item, said: _StoredAnswer, first: bool, *assistance: Any, breaks_tie: bool = False
    ) -> bool:
        """Returns whether an answer counts. It records the time it took, and the cause if it is left out."""
        hold = self.videos[item.video].hold
        causes = {
            IN_TAKES: hold in (Video.Hold.SPLIT, Video.Hold.REPLACED),
            HELD: bool(hold),
            VOIDED: said.voided,
            LATER: not first,
            NOT_BLIND: not said.blind,
            TIE_BREAKS: breaks_tie,  # the disputed cases alone would make agreement look worse than it is
        }
        cause = next((cause for cause, holds in causes.items() if holds), None)
        if item.kind == Kind.CAPTIONS:  # captions are not votes, and their writer need not be blind
            counts = first
        else:
            counts = not cause
            if cause:
                self.left_out[cause].append(item.video)
        if cause not in (IN_TAKES, HELD, VOIDED):
            spent = study.Task(item.kind), item.video, said.person, said.day, said.active_ms
            self.efforts.append(study.Effort(*spent, counts, *assistance))
        return not cause


def study_of(project: Project) -> study.Study:
    """People keep working meanwhile, so results are read before the answers that they came from."""
    videos = _videos(project)
    reader = _Reader(videos, _items(project, videos), questions_of(project.pk))
    answers = _newest(Answer.objects.all(), project, "verdict", as_text("times_us"), "prelabel", "breaks_tie")
    members = project.memberships.order_by("user__username")
    people = members.values_list("user", "user__name", "user__simulated")
    marked, labelled = _marked(reader, answers, _prelabels(project)), _labelled(reader, project)
    # Most voided answers are on superseded work items, which were not read above, so they are counted here.
    voided = Q(answers__voided__isnull=False) | Q(label_answers__voided__isnull=False)
    assignments = Assignment.objects.filter(voided, item__project=project).values_list("pk", "item__video")
    if voided_videos := [video for _, video in assignments.distinct()]:
        reader.left_out[VOIDED] = voided_videos
    return study.Study(
        tolerance_us=project.tolerance_ms * MILLISECOND,
        slack_us=FRAME_SLACK_US,
        marked=marked,
        people={user: study.Person(name, simulated) for user, name, simulated in people},
        questions=reader.questions,
        labelled=labelled,
        efforts=reader.efforts,
        trials=_trials(reader, answers),
        finals=_finals(project, videos, answers),
        left_out=dict(sorted(reader.left_out.items())),
        rejected=_rejected(project, videos),
        filtered=[pk for pk, video in videos.items() if video.hold == Video.Hold.FILTERED],
        screened=[pk for pk, video in videos.items() if video.hold == Video.Hold.SCREENED],
    )


def _rejected(project: Project, videos: dict[int, _Video]) -> dict[Verdict, dict[int, int]]:
    found: dict[Verdict, dict[int, int]] = {Verdict.SINGLE: {}, Verdict.DIFFICULT: {}}
    people = people_in_triage(project=project)
    for pk, video in videos.items():
        if video.rejected_as and not video.hold:
            found[Verdict(video.rejected_as)][pk] = people.get(pk, 1)
    return found


def _vote(verdict: str | None, times_us: str) -> Vote | None:
    return Vote(Verdict(verdict), orjson.loads(times_us)) if verdict else None


def _videos(project: Project) -> dict[int, _Video]:
    rows = project.videos.order_by("id").values_list(
        *("pk", "hold", Coalesce("media__duration_us", "given_duration_us"), "final"),
        *("final__verdict", as_text("final__times_us"), "final__consensus__item"),
        Case(When(stage=Video.Stage.REJECTED, then="triage_verdict"), default=Value("")),
    )
    return {
        pk: _Video(hold, duration_us, final, _vote(verdict, times_us), source, rejected_as)
        for pk, hold, duration_us, final, verdict, times_us, source, rejected_as in rows
    }


def _items(project: Project, videos: dict[int, _Video]) -> dict[int, _Item]:
    kinds = (Kind.BOUNDARIES, Kind.QUESTIONS, Kind.CAPTIONS, Kind.PRACTICE, Kind.GOLD)
    rows = (
        project.items.filter(kind__in=kinds, superseded=False)
        .order_by("video", "segmentation__version", "round", "id")
        .values_list(
            *("pk", "video", "kind", "state", "segmentation"),
            Coalesce("result__verdict", "segmentation__verdict"),
            Coalesce(as_text("result__times_us"), as_text("segmentation__times_us")),
        )
    )
    return {
        pk: _Item(video, kind, state == Item.State.COMPLETE, segmentation, _vote(verdict, times_us))
        for pk, video, kind, state, segmentation, verdict, times_us in rows
        if video in videos
    }


def _newest(answers: QuerySet[Any], project: Project, *content: Any) -> dict[int, list[_StoredAnswer]]:
    """Each person's newest answer, by complete work item. Voiding it never brings back an earlier one."""
    rows = (
        answers.filter(assignment__item__project=project, assignment__item__state=Item.State.COMPLETE)
        .order_by("id")
        .values_list(ITEM, "author", "created_at", "assignment__active_ms", "blind", "voided", *content)
    )
    zone = timezone.get_current_timezone()
    found: dict[int, dict[int, _StoredAnswer]] = defaultdict(dict)
    for item, person, at, active_ms, blind, voided, *rest in rows.iterator():
        day = at.astimezone(zone).date()
        found[item][person] = _StoredAnswer(person, day, active_ms, blind, bool(voided), tuple(rest))
    return defaultdict(list, {item: list(said.values()) for item, said in found.items()})


def _marking(said: _StoredAnswer) -> study.Marking:
    verdict, times, prelabel, _ = said.content
    return study.Marking(
        said.person, Verdict(verdict), orjson.loads(times), said.day, said.blind, bool(prelabel)
    )


def _prelabels(project: Project) -> dict[int, dict[int, list[int]]]:
    """By video and then by id, the newest last. Only a segmenter that was ever active can have been shown."""
    made = Prelabel.objects.filter(segmenter__project=project).exclude(verdict="")
    rows = made.exclude(segmenter__trained=True, segmenter__activated_at=None).order_by("id")
    found: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for video, pk, times_us in rows.values_list("video", "pk", as_text("times_us")):
        found[video][pk] = orjson.loads(times_us)
    return found


def _as_suggested(
    marking: study.Marking, shown: int | None, made: dict[int, list[int]]
) -> tuple[bool, int, int]:
    """Returns whether a suggestion was shown, how many boundaries it has, and how many the answer kept."""
    suggested_us = made.get(shown or max(made, default=0), [])
    return bool(shown), len(suggested_us), count_matches(suggested_us, marking.times_us, TOLERANCE_US)


def _marked(
    reader: _Reader, answers: dict[int, list[_StoredAnswer]], prelabels: dict[int, dict[int, list[int]]]
) -> list[study.Marked]:
    markings: dict[int, list[study.Marking]] = {}
    results: dict[int, Vote] = {}
    for pk, item in reader.of_kind(Kind.BOUNDARIES):
        first = item.video not in markings
        found = markings.setdefault(item.video, [])
        if item.complete:
            for said in answers[pk]:
                marking, made = _marking(said), prelabels.get(item.video, {})
                *_, shown, breaks_tie = said.content
                assistance = _as_suggested(marking, shown, made)
                if reader.admit(item, said, first, *assistance, breaks_tie=breaks_tie):
                    found.append(marking)
            if item.result:
                results[item.video] = item.result
    marked = []
    for pk, found in markings.items():
        video = reader.videos[pk]
        final = video.result if video.source else None
        if not video.hold and (found or final or pk in results):
            marked.append(study.Marked(pk, video.duration_us, found, final or results.get(pk), bool(final)))
    return marked


def _labelled(reader: _Reader, project: Project) -> list[study.Labelled]:
    only_open = Q(assignment__not_asked__isnull=False)
    answers = _newest(LabelAnswer.objects.all(), project, as_text("content"), "shown", only_open)
    suggestions = Suggestion.objects.filter(item__project=project).order_by("is_copy", "id")
    # By item. The last is what the others were shown, or else the newest that was made.
    by_item: dict[int, dict[int, str]] = defaultdict(dict)
    for item_id, suggestion, content in suggestions.values_list("item", "pk", as_text("content")):
        by_item[item_id][suggestion] = content
    settled = _settled(project, reader.questions)
    every_key = {
        Kind.QUESTIONS.value: [q.key for q in reader.questions],
        Kind.CAPTIONS.value: [*EVENT_TEXTS, *GLOBAL_TEXTS],
    }
    asked: dict[tuple[int, str], set[str]] = defaultdict(set)
    labelled = []
    for pk, item in reader.of_kind(Kind.QUESTIONS, Kind.CAPTIONS):
        if not item.complete:
            continue
        # A question that was added later has its first round in a later item.
        keys = [key for key in every_key[item.kind] if key not in asked[item.video, item.kind]]
        offered = {suggestion: _parts(content) for suggestion, content in by_item.pop(pk, {}).items()}
        newest = next(reversed(offered.values()), [])
        labellings = []
        for said in answers.pop(pk, ()):
            parts = [{key: part[key] for key in keys if key in part} for part in _parts(said.content[0])]
            same, suggested = alike(parts, offered.get(said.content[1], newest), keys)
            assisted = said.content[1] is not None
            counts = reader.admit(
                item, said, any(parts), assisted, suggested, same, breaks_tie=said.content[2]
            )
            if counts and item.kind == Kind.QUESTIONS:
                labellings.append(study.Labelling(said.person, parts[:-1], assisted))
            asked[item.video, item.kind].update(*parts)
        if labellings:
            labelled.append(study.Labelled(item.video, labellings, settled.get(item.segmentation or 0)))
    return labelled


def _parts(content: str) -> list[dict[str, Any]]:
    return label_sets.parts({label_sets.GLOBAL: {}} | orjson.loads(content))


def _settled(project: Project, questions: list[Asked]) -> dict[int, study.Events]:
    """The settled answers by segmentation, for the videos that have no open question."""
    videos = project.videos.filter(phase__in=SETTLED, labels__isnull=False)
    rows = videos.values_list("final", as_text("labels__label_set"))
    return {
        final: [
            {question.key: from_fields(question.key, entry.get("values", {})) for question in questions}
            for entry in orjson.loads(label_set)[EVENTS]
        ]
        for final, label_set in rows.iterator()
    }


def _trials(reader: _Reader, answers: dict[int, list[_StoredAnswer]]) -> list[study.Trial]:
    return [
        study.Trial(item.video, _marking(said), item.result, item.kind == Kind.GOLD)
        for pk, item in reader.of_kind(Kind.PRACTICE, Kind.GOLD)
        if item.result and not reader.videos[item.video].hold
        for said in answers[pk]
        if not said.voided
    ]


def _finals(
    project: Project, videos: dict[int, _Video], answers: dict[int, list[_StoredAnswer]]
) -> list[study.Final]:
    reviews: dict[int, study.Review] = {}
    decisions = Decision.objects.filter(segmentation__video__project=project)
    for segmentation, bulk, own in decisions.values_list("segmentation", "bulk", "self_review"):
        review = study.Review.BULK if bulk else study.Review.OWN if own else study.Review.FULL
        reviews[segmentation] = max(review, reviews.get(segmentation, review), key=list(study.Review).index)
    return [
        study.Final(
            video.final,
            video.result,
            [_marking(said) for said in answers[video.source] if not said.voided] if video.source else None,
            reviews.get(video.final, study.Review.NONE),
        )
        for video in videos.values()
        if video.final and video.result
    ]
