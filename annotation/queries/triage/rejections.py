"""Who or what rejected videos before the timeline: how many people, or which filter or model and why."""

from collections.abc import Collection, Iterator
from functools import cached_property
from math import isnan

from django.db.models import F
from django.db.models.functions import Coalesce

from annotation.core.pool import filters
from annotation.core.pool.filters import BLANK, DUPLICATE, EVERY_BATCH, METADATA, MODEL, THRESHOLDS
from annotation.core.videos.metadata import read_condition
from annotation.formats.exports.verdicts import Rejection
from annotation.models import Item, Kind, Project, Video
from annotation.models.heads import KEEPING
from annotation.queries.pool import filters as stored
from annotation.queries.segmenters.chances import learnt_chances


def people_in_triage(**which: object) -> dict[int, int]:
    """By the video's id, how many people have answered in triage. `which` picks the work items."""
    items = Item.objects.filter(kind=Kind.TRIAGE, superseded=False, **which)
    return dict(items.values_list("video", F("slots") - F("missing")))


class AutomaticRejections:
    """Explains what the filters and the model rejected. It reads the pool once, when first asked."""

    def __init__(self, project: Project, released_keys: Collection[str]) -> None:
        """A condition on metadata tells of a video's value, so it is given only for `released_keys`."""
        self._project, self._released_keys = project, released_keys

    def of(self, causes: dict[int, str]) -> Iterator[Rejection]:
        """`causes` has the name of a filter, or MODEL, by the video's id."""
        scored = [
            Coalesce(f"screened_by__{field}", f"preview_score__{field}") for field in ("segmenter", "multi")
        ]
        videos = Video.objects.filter(pk__in=causes).order_by("id")
        rows = videos.values_list("pk", "batch", *scored, "given_uuid", "uuid", "name", "folder", "media")
        chances = dict(videos.values_list("pk", scored[1]))
        learnt = learnt_chances(self._project.pk, chances, list(chances))
        for pk, batch_id, segmenter, chance, given_uuid, uuid, *named in rows:
            cause, found = causes[pk], Rejection(given_uuid or str(uuid), *named)
            in_force = [self._scopes.get(scope, {}).get(cause) for scope in (batch_id, EVERY_BATCH)]
            settings = [value for value in in_force if value is not None]
            if cause in THRESHOLDS and settings:
                found.threshold = (min if THRESHOLDS[cause].rejects_above else max)(settings)
            if cause == MODEL:
                found.model, found.value = self._models.get(segmenter, ""), learnt.get(pk, chance)
                if pk in learnt:
                    found.model += f" with {self._head_name}"
            else:
                found.filter = cause
                if pk in self._rows:  # it is missing if it was added during the export
                    found.value = self._value(cause, self._rows[pk], settings)
            yield found

    def _value(self, cause: str, row: int, settings: list[list[str]]) -> float | str | None:
        measures = self._pool.measures
        if cause == BLANK:
            return (
                "black" if filters.is_black(measures["darkness"][row], measures["motion"][row]) else "frozen"
            )
        if cause == METADATA:
            met = [text for conditions in settings for text in conditions if self._pool.matches[text][row]]
            key = read_condition(met[0]).key if met else None
            return met[0] if key in self._released_keys else key
        values = self._duplicate_shares if cause == DUPLICATE else measures[THRESHOLDS[cause].measure]
        return None if isnan(values[row]) else float(values[row])

    @cached_property
    def _scopes(self) -> filters.Scopes:
        return stored.scopes_of(self._project.pk)

    @cached_property
    def _models(self) -> dict[int, str]:
        return {version.pk: version.name for version in self._project.segmenters.all()}

    @cached_property
    def _head_name(self) -> str:
        return self._project.heads.only("number").get(key=KEEPING).name

    @cached_property
    def _pool(self) -> filters.Pool:
        return stored.load(self._project.pk, None, self._scopes).with_matches(self._scopes)

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {pk: row for row, pk in enumerate(self._pool.ids.tolist())}

    @cached_property
    def _duplicate_shares(self) -> filters.Values:
        others = filters.any_of(filters.rejections(self._pool, self._scopes), but=DUPLICATE)
        return filters.duplicate_shares(
            self._pool, others, filters.duplicate_limits(self._pool, self._scopes)
        )[0]
