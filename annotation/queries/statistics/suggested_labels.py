"""Reads models' suggestions for finished work, together with the labels that people settled on."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.core.labels.label_sets import spans_of
from annotation.core.statistics.model_scores import SuggestedLabels, SuggestedVideo
from annotation.core.suggestions.answers import by_model
from annotation.models import Item, Kind, LabelAnswer, Labels, Project, Suggestion, Video

BATCH = 500


def settled_videos(project: Project) -> QuerySet[Video]:
    """Leaves out videos whose answers are in review or rework, where even a majority may still change."""
    settled = project.videos.filter(hold="", final__isnull=False, labels__isnull=False, media__isnull=False)
    reworked = Exists(Item.objects.filter(video=OuterRef("pk"), kind=Kind.QUESTIONS, superseded=True))
    return settled.exclude(Q(phase=Video.Phase.QUESTIONS_REVIEW) | Q(reworked, phase=Video.Phase.QUESTIONS))


def suggested_videos(project: Project) -> QuerySet[Video]:
    found = Item.objects.filter(video=OuterRef("pk"), suggestion__isnull=False)
    return settled_videos(project).filter(Exists(found))


def with_suggestions(videos: QuerySet[Video]) -> Iterator[list[SuggestedVideo]]:
    """Gives the videos a batch at a time."""
    fields = ("pk", "media__held_out", "media__duration_us", "final__times_us", "labels__label_set")
    rows, after = videos.order_by("id").values_list(*fields), 0
    while batch := list(rows.filter(pk__gt=after)[:BATCH]):
        durations_us = {pk: duration_us for pk, _, duration_us, *_ in batch}
        found, seen = _suggestions(durations_us), _seen(list(durations_us))
        yield [
            SuggestedVideo(
                pk, held_out, spans_of(times_us, duration_us), label_set, found[pk], frozenset(seen[pk])
            )
            for pk, held_out, duration_us, times_us, label_set in batch
        ]
        after = batch[-1][0]


def _suggestions(durations_us: dict[int, int]) -> dict[int, list[SuggestedLabels]]:
    counted = Exists(Labels.objects.filter(item=OuterRef("item")))
    reviewed = Exists(Labels.objects.filter(item__about=OuterRef("item")))
    reworked = Q(item__superseded=True)  # a rework voids people's answers, but not the model's
    finished = Suggestion.objects.filter(
        Q(counted | reworked, item__kind=Kind.QUESTIONS) | Q(counted | reviewed, item__kind=Kind.CAPTIONS),
        item__video__in=list(durations_us),
        is_copy=False,
    )
    shown = Exists(LabelAnswer.objects.filter(shown=OuterRef("pk")))
    rows = finished.order_by("item").values_list(
        "item__video",
        "model",
        "item__kind",
        "item__segmentation__times_us",
        "content",
        "details__methods",
        shown,
    )
    found = defaultdict(list)
    for video, model, kind, times_us, content, methods, was_shown in rows:
        spans = spans_of(times_us, durations_us[video])
        for name, own in by_model(model, content, methods).items():
            found[video].append(SuggestedLabels(name, kind == Kind.CAPTIONS, spans, own, was_shown))
    return found


def _seen(videos: list[int]) -> dict[int, set[str]]:
    """The models whose suggestions were shown in any round, since people remember them in later rounds."""
    shown = Exists(LabelAnswer.objects.filter(shown=OuterRef("pk")))
    found = Suggestion.objects.filter(shown, item__video__in=videos, item__kind=Kind.QUESTIONS)
    seen = defaultdict[int, set[str]](set)
    for video, model, methods in found.values_list("item__video", "model", "details__methods"):
        seen[video].update(methods.values() if methods else [model])
    return seen
