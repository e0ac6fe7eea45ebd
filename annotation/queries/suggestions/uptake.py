"""Reads what people did with suggestions, from their newest answers.

Only finished work counts, so that the figures tell nobody anything about a video that they may yet answer.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from annotation.core.labels.label_sets import EVENTS, spans_of
from annotation.core.suggestions import rejections, uptake
from annotation.core.suggestions.answers import unpacked
from annotation.core.suggestions.rejections import Place
from annotation.core.suggestions.uptake import Uptake
from annotation.core.time import MILLISECOND
from annotation.models import Answer, Item, Kind, LabelAnswer, Project, Rejection, Segmenter

NEWEST = 900  # answers; few enough that their videos fit in one query


def of_boundaries(version: Segmenter) -> Uptake:
    assisted = Answer.objects.filter(prelabel__segmenter=version)
    rows = _newest(assisted, "prelabel__times_us", "times_us")
    rejected, tolerance_us = _rejections(rows), version.project.tolerance_ms * MILLISECOND
    total = Uptake()
    for video, author, suggested_us, marked_us in rows:
        places = list(map(rejections.boundary_at, suggested_us))
        refused = rejections.applied(rejected[video, author], places, tolerance_us)
        total += uptake.of_boundaries(suggested_us, marked_us, [at.start_us for at in refused], tolerance_us)
    return total


def of_answers(project: Project) -> dict[tuple[str, str], Uptake]:
    """By the question's key and the model's name."""
    assisted = LabelAnswer.objects.filter(shown__item__project=project, shown__item__kind=Kind.QUESTIONS)
    events = ("shown__item__segmentation__times_us", "shown__item__video__media__duration_us")
    rows = _newest(assisted, *events, "shown__model", "shown__content", "shown__details", "content")
    rejected, tolerance_us = _rejections(rows), project.tolerance_ms * MILLISECOND
    found: dict[tuple[str, str], Uptake] = defaultdict(Uptake)
    for video, author, times_us, duration_us, model, shown, details, given in rows:
        if len(shown[EVENTS]) != len(given[EVENTS]):
            continue  # a rework carried the answer over to other events
        spans, suggested = spans_of(times_us, duration_us), unpacked(model, shown, details)
        places = {(event, key): Place(key, *spans[event]) for event, key in suggested}
        refused = rejections.applied(rejected[video, author], list(places.values()), tolerance_us)
        for (event, key), one in suggested.items():
            if key in given[EVENTS][event]:
                said = given[EVENTS][event][key]
                found[key, one.model] += uptake.of_answer(one, said, places[event, key] in refused)
    return found


def _newest(answers: QuerySet[Any], *fields: str) -> list[tuple[Any, ...]]:
    """The video, the author and these fields. Of a revised answer, only the last counts."""
    finished = {"assignment__item__state": Item.State.COMPLETE, "assignment__item__superseded": False}
    counted = answers.filter(voided=None, assignment__item__video__hold="", **finished)
    ids = list(counted.order_by("-id").values_list("pk", flat=True)[:NEWEST])
    rows = answers.model.objects.filter(pk__in=ids).order_by("id")
    found = rows.values_list("assignment", "assignment__item__video", "author", *fields)
    return list({row[0]: row[1:] for row in found}.values())


def _rejections(rows: Iterable[Sequence[Any]]) -> dict[tuple[int, int], list[Place]]:
    """By video and person."""
    found = defaultdict(list)
    stored = Rejection.objects.filter(video__in={row[0] for row in rows})
    for video, user, *place in stored.values_list("video", "user", *Place._fields):
        found[video, user].append(Place(*place))
    return found
