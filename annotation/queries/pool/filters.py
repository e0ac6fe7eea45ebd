"""A project's filters, and its videos as the columns that `core.pool.filters` judges."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Count, F, Q, QuerySet

from annotation.core.pool.filters import (
    BLANK,
    DUPLICATE,
    EVERY_BATCH,
    METADATA,
    MODEL,
    Copy,
    Mask,
    Pool,
    Scopes,
    is_on,
)
from annotation.core.time import SECOND
from annotation.core.videos.metadata import Condition, read_condition, satisfies
from annotation.models import (
    Assignment,
    Batch,
    BenchmarkItem,
    FilterSet,
    Item,
    Kind,
    ModelOutput,
    NearDuplicate,
    Project,
    Report,
    Video,
)
from annotation.queries.segmenters.chances import Chances, chances_of
from annotation.queries.videos import metadata

Hold, Stage = Video.Hold, Video.Stage
EARLY = (Stage.TRIAGE, Stage.PREPARING, Stage.LABELLING)
REJECTING = (Hold.FILTERED, Hold.SCREENED)
NUMBERS = ("duration_us", "width", "height", "darkness", "blur", "frozen", "motion")
TEXTS = ("stage", "hold", "screening", "filtered_by", "triage_verdict")

Ids = Collection[int] | None  # None stands for all the videos of a project


class _Pair(NamedTuple):
    """Two videos that are near-duplicates."""

    one: int
    other: int
    share: float
    one_is_take: bool
    other_is_take: bool


@dataclass(frozen=True)
class StoredPool:
    """A pool, with what is stored about each video."""

    project_id: int
    videos: Ids
    pool: Pool
    texts: dict[str, Any]  # an array for each of `TEXTS`
    screened_by: list[int | None]
    chances: Chances
    held: Mask  # a filter or the model has rejected it

    def with_matches(self, scopes: Scopes) -> Pool:
        """Returns the pool, once it knows which videos meet each condition on metadata."""
        wanted = {text for settings in scopes.values() for text in settings.get(METADATA) or ()}
        for text in wanted - self.pool.matches.keys():
            self.pool.matches[text] = np.isin(self.pool.ids, self._meeting(read_condition(text)))
        return self.pool

    def _meeting(self, condition: Condition) -> list[int]:
        if self.videos is not None:
            known = metadata.of_videos(self.videos)
            return [pk for pk, values in known.items() if satisfies(values, [condition])]
        wanted = metadata.matching(Project(pk=self.project_id), [condition])
        return list(Video.objects.filter(wanted).values_list("pk", flat=True))


def scopes_of(project_id: int) -> dict[int, dict[str, Any]]:
    """The filters that are on."""
    found: dict[int, dict[str, Any]] = {}
    for batch_id, settings in FilterSet.objects.filter(project=project_id).values_list("batch", "settings"):
        if chosen := {name: value for name, value in settings.items() if is_on(value)}:
            found[batch_id or EVERY_BATCH] = chosen
    using_model = Batch.objects.filter(project=project_id, threshold__isnull=False)
    for batch_id, threshold in using_model.values_list("pk", "threshold"):
        found.setdefault(batch_id, {})[MODEL] = threshold
    return found


def rejected_by_filter(project: Project, batch_id: int = EVERY_BATCH) -> dict[str, int]:
    """How many videos each filter has rejected, the model among them. A video counts for one filter."""
    videos = project.videos.filter(hold__in=REJECTING, **{"batch": batch_id} if batch_id else {})
    counts = videos.values_list("filtered_by").annotate(Count("pk")).order_by()
    return {name or MODEL: count for name, count in counts}


def with_near_duplicates(project_id: int, video_ids: Collection[int]) -> set[int]:
    """These videos' whole groups of near-duplicates. It stops at a parent, which matches all its takes."""
    found, edge = set(video_ids), set(video_ids)
    while edge:
        hashes = Video.objects.filter(pk__in=edge).exclude(hold=Hold.SPLIT).values("media")
        pairs = NearDuplicate.objects.filter(Q(media__in=hashes) | Q(other__in=hashes))
        linked = {sha256 for pair in pairs.values_list("media", "other") for sha256 in pair}
        alike = Video.objects.filter(media__in=linked).values_list("pk", "project")
        edge = {pk for pk, owner in alike if owner == project_id} - found
        found |= edge
    return found


def unmeasured(project_id: int) -> QuerySet[Video]:
    """The videos from version 0.1.0 that filters could judge once they are measured."""
    videos = Video.objects.filter(project=project_id, hold="", stage__in=EARLY, generated=False)
    return videos.filter(media__isnull=False, media__darkness=None, media__has_proxy=True).order_by("id")


def load(project_id: int, video_ids: Ids = None, scopes: Scopes | None = None) -> StoredPool:
    """Reads these videos, or else all that filters can touch and the near-duplicates of those.

    Given `scopes`, it reads only what those filters need.
    """

    def needs(name: str) -> bool:
        return scopes is None or any(name in settings for settings in scopes.values())

    pairs = _pairs(project_id, video_ids) if needs(DUPLICATE) else []
    videos = _among(Video.objects.filter(media__isnull=False, generated=False), project_id, video_ids, "")
    if video_ids is None:
        paired = [Q(media__in=NearDuplicate.objects.values(end)) for end in ("media", "other")]
        videos = videos.filter(Q(stage__in=EARLY) | paired[0] | paired[1])
    fields = (
        "pk",
        "batch",
        "screened_by",
        "media__held_out",
        "pooled",
        *(f"media__{name}" for name in NUMBERS),
        *TEXTS,
    )
    # Without an order, SQLite goes by the files' hashes, and so jumps about in both tables.
    rows = np.array(list(videos.order_by("pk").values_list(*fields)), object).reshape(-1, len(fields))
    pks, batches, screened_by, held_out, pooled, *columns = rows.T
    numbers = {name: np.array(column, float) for name, column in zip(NUMBERS, columns, strict=False)}
    texts = dict(zip(TEXTS, (np.array(column, object) for column in columns[len(NUMBERS) :]), strict=True))
    ids = np.array(pks, np.int64)

    held = np.isin(texts["hold"], REJECTING)
    waiting = (texts["hold"] == "") & np.isin(texts["stage"], EARLY)
    waiting &= texts["screening"] != Video.Screening.OVERRULED
    waiting &= ~np.isin(ids, _begun(project_id, video_ids))

    chances = chances_of(project_id, video_ids) if needs(MODEL) else Chances()
    chance = np.array(list(map(chances.multi.get, pks)), float)
    # The model rejects no held-out video, and never overrules a person's keep.
    chance[np.array(held_out, bool) | (texts["triage_verdict"] != "")] = np.nan
    measures = {
        "length": numbers["duration_us"] / SECOND,
        "resolution": np.minimum(numbers["width"], numbers["height"]),
        "chance": chance,
        **{name: numbers[name] for name in ("darkness", "blur", "frozen", "motion")},
    }
    pool = Pool(ids, np.array([pk or EVERY_BATCH for pk in batches], np.int64), held | waiting, measures)
    if needs(BLANK) and not all(pooled):
        by_default = FilterSet.objects.filter(project=project_id, blank_by_default=True)
        pool.spared = np.isin(pool.batches, list(by_default.values_list("batch", flat=True)))
        pool.spared &= ~np.array(pooled, bool)
    pool.copies = _copies(pool, texts, pairs) if pairs else []
    return StoredPool(project_id, video_ids, pool, texts, list(screened_by), chances, held)


def _among(rows: QuerySet[Any], project_id: int, video_ids: Ids, video: str = "video__") -> QuerySet[Any]:
    """A few videos are found by their ids alone, or SQLite might read the whole project."""
    return rows.filter(
        **{f"{video}project": project_id} if video_ids is None else {f"{video}pk__in": video_ids}
    )


def _begun(project_id: int, video_ids: Ids) -> list[int]:
    """The videos that someone holds, has answered or has a draft of, or that a benchmark uses.

    A finished triage does not count, since filters also apply to the videos that it kept.
    """
    items = Item.objects.filter(**{"project": project_id} if video_ids is None else {"video__in": video_ids})
    unfinished = Q(state__in=Item.QUEUED)
    taken = Q(free__lt=F("slots"))
    begun = Q(taken | Q(round__gt=1), kind=Kind.BOUNDARIES) | Q(taken, unfinished, kind=Kind.TRIAGE)
    left = [Assignment.State.LAPSED, Assignment.State.SKIPPED]
    # A video that is being added has its metadata before its work, and is screened once it has both.
    unopened = Video.objects.filter(pk__in=video_ids or (), stage=Stage.LABELLING, items=None)
    drafts = Assignment.objects.filter(draft__isnull=False, item__superseded=False)
    if video_ids is None:
        drafts = drafts.filter(state__in=left)
    drafts = _among(drafts, project_id, video_ids, "item__video__").exclude(item__state=Item.State.COMPLETE)
    return [
        *items.filter(begun, superseded=False).values_list("video", flat=True),
        *unopened.values_list("pk", flat=True),
        *drafts.values_list("item__video", flat=True),
        *_among(BenchmarkItem.objects.all(), project_id, video_ids).values_list("video", flat=True),
        *_among(ModelOutput.objects.all(), project_id, video_ids).values_list("video", flat=True),
    ]


def _pairs(project_id: int, video_ids: Ids) -> list[_Pair]:
    """Leaves out a take's match with its own parent. A pair may reach into another project."""
    found = _among(NearDuplicate.objects.all(), project_id, video_ids, "media__videos__")
    fields = ("media__videos", "other__videos", "share", "media", "other", "media__parent", "other__parent")
    return [
        _Pair(one, other, share, bool(one_parent), bool(other_parent))
        for one, other, share, one_hash, other_hash, one_parent, other_parent in found.values_list(*fields)
        if one_parent != other_hash and other_parent != one_hash
    ]


def _copies(pool: Pool, texts: dict[str, Any], pairs: list[_Pair]) -> list[Copy]:
    """The pairs of near-duplicates in which the worse one could be rejected for the better."""
    length, hold = pool.measures["length"], texts["hold"]
    # The best is one that people have worked on, then the largest, the longest, the sharpest and the oldest.
    unworked = pool.open | (texts["screening"] == Video.Screening.OVERRULED)
    keys = (unworked, texts["triage_verdict"] == "", -pool.measures["resolution"], -length.round(1))
    order = np.lexsort((pool.ids, pool.measures["blur"].round(2), *reversed(keys)))
    place, seconds, is_open = np.argsort(order).tolist(), length.tolist(), pool.open.tolist()
    row_of, split = {pk: row for row, pk in enumerate(pool.ids.tolist())}, hold == Hold.SPLIT
    out_of_use = np.isin(hold, [Hold.REMOVED, Hold.REPLACED])
    out_of_use &= ~np.isin(pool.ids, list(_taken_down(pool.ids[out_of_use].tolist())))
    copies = []
    for pair in pairs:
        if pair.one not in row_of or pair.other not in row_of:
            continue
        better, worse, is_take = row_of[pair.one], row_of[pair.other], pair.other_is_take
        if place[better] > place[worse]:
            better, worse, is_take = worse, better, pair.one_is_take
        # A take is compared with other takes, and not with any video that was split into them.
        if is_open[worse] and not out_of_use[better] and not (is_take and split[better]):
            copies.append(Copy(worse, better, pair.share * min(1, seconds[better] / seconds[worse])))
    return sorted(copies, key=lambda copy: place[copy.worse])


def _taken_down(removed: list[int]) -> Iterable[int]:
    """The videos removed for what they show. Their near-duplicates must not come back in their place."""
    reports = Report.objects.filter(video__in=removed).exclude(reason=Report.Reason.UNUSABLE)
    return reports.values_list("video", flat=True)
