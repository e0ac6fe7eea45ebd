"""The held-out videos, which are the only ones on which segmenters are compared."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotation.core.boundaries.answers import Verdict
from annotation.core.boundaries.scores import Pair
from annotation.core.statistics.blocks import Table
from annotation.core.statistics.segmenter_page import PEOPLE, ModelFirstVideo, Scored, score_tables
from annotation.core.suggestions import trials
from annotation.models import Answer, Item, Kind, Project, Segmenter, Video
from annotation.queries.heads import keeping_heads
from annotation.queries.segmenters.chances import learnt_chances
from annotation.queries.segmenters.segmenter_versions import active_version
from annotation.queries.videos import near_duplicates

SPACING_CHOSEN_ON = 200  # videos; a page waits while every spacing is tried on them


class Reference(NamedTuple):
    video: int
    sha256: str
    duration_us: int
    verdict: str
    times_us: list[int]


def references(project: Project, newest: int | None = None) -> list[Reference]:
    """The held-out videos that are final, have footage, and whose answers no model has influenced.

    The last must be checked, because a near-duplicate that is found late can make any video held out.
    """
    influenced = Answer.objects.filter(assignment__item__video=OuterRef("pk"), prelabel__isnull=False)
    videos = project.videos.filter(~Exists(influenced), hold="", media__held_out=True, final__isnull=False)
    rows = videos.filter(screened_by=None).order_by("-id")
    fields = ("pk", "media", "media__duration_us", "final__verdict", "final__times_us")
    found = {row[0]: Reference(*row) for row in rows.values_list(*fields)[:newest]}
    return [found[video] for video in without_repeats(project, found)]


def without_repeats(project: Project, videos: Iterable[int]) -> list[int]:
    """Keeps the oldest of each group of near-duplicates, since the same footage is one piece of evidence."""
    left = set(videos)
    for group in near_duplicates.groups(project):
        left.difference_update([video.pk for video in group if video.pk in left][1:])
    return sorted(left)


def new_to(versions: Sequence[Segmenter], held_out: Sequence[Reference]) -> list[Reference]:
    """Leaves out the videos that any of these versions trained on before they became held out."""
    known = known_to(versions)
    return [reference for reference in held_out if reference.sha256 not in known]


def known_to(versions: Sequence[Segmenter]) -> set[str]:
    """The hashes of the held-out footage that any of these versions trained on."""
    learnt = Segmenter.trained_on.through.objects.filter(
        segmenter__in=versions, segmentation__video__media__held_out=True
    )
    return near_duplicates.group_of(learnt.values_list("segmentation__video__media", flat=True))


def scorable(held_out: Sequence[Reference]) -> list[Reference]:
    """On a difficult video no boundary is right or wrong."""
    return [reference for reference in held_out if reference.verdict != Verdict.DIFFICULT]


def predictions(version: Segmenter, held_out: Sequence[Reference], snapped: bool = False) -> Scored:
    """The version's boundaries, for the videos that it has been run on. A failure counts as none."""
    first = min((one.video for one in held_out), default=0)
    made = version.prelabels.filter(video__gte=first, video__media__held_out=True)
    rows = made.values_list("video", "times_us", "snapped")
    times = {video: other["times_us"] if snapped and other else own for video, own, other in rows}
    return [
        (one.video, Pair(one.duration_us, one.times_us, times[one.video]))
        for one in scorable(held_out)
        if one.video in times
    ]


def between_people(project: Project, held_out: Sequence[Reference]) -> Scored:
    """Scores people against each other: every ordered pair of blind answers in a video's first round."""
    earlier = Item.objects.filter(
        video=OuterRef("assignment__item__video"),
        kind=Kind.BOUNDARIES,
        superseded=False,
        round__lt=OuterRef("assignment__item__round"),
    )
    answers = Answer.objects.filter(
        ~Exists(earlier),
        assignment__item__project=project,
        assignment__item__kind=Kind.BOUNDARIES,
        assignment__item__superseded=False,
        assignment__item__video__media__held_out=True,
    )
    newest: dict[int, dict[int, list[int] | None]] = defaultdict(dict)
    fields = ("assignment__item__video", "author", "times_us", "blind", "voided")
    for video, author, times_us, blind, voided in answers.order_by("id").values_list(*fields):
        newest[video][author] = times_us if blind and not voided else None
    return [
        (one.video, Pair(one.duration_us, mine, theirs))
        for one in scorable(held_out)
        for mine, theirs in permutations(newest[one.video].values(), 2)
        if mine is not None and theirs is not None
    ]


def segmenter_tables(project: Project) -> tuple[list[Table], dict[str, dict[str, float | None]]]:
    """Scores the active version and the last two to be compared, on the videos that all were run on."""
    last = project.runs.exclude(result=None).select_related("candidate", "rival").order_by("id").last()
    wanted = [active_version(project.pk), *((last.candidate, last.rival) if last else ())]
    versions = list(dict.fromkeys(filter(None, wanted)))
    held_out = new_to(versions, references(project))
    rows = {version.name: scored for version in versions if (scored := predictions(version, held_out))}
    shared = {one.video for one in held_out}.intersection(*map(dict, rows.values()))
    rows |= _evenly_spaced([row for row in next(iter(rows.values()), ()) if row[0] in shared])
    rows[PEOPLE] = between_people(project, held_out)
    return score_tables({name: [row for row in scored if row[0] in shared] for name, scored in rows.items()})


def _evenly_spaced(scored: Scored) -> dict[str, Scored]:
    """The row that a segmenter has to beat, on the videos that it was scored on."""
    if not scored:
        return {}
    seconds = trials.best_spacing([pair for _, pair in scored[-SPACING_CHOSEN_ON:]])
    name = trials.spacing_in_words(seconds).capitalize()
    return {name: [(video, trials.evenly_spaced(pair, seconds)) for video, pair in scored]}


def screening_sample(version: Segmenter, held_out: Sequence[Reference]) -> list[ModelFirstVideo]:
    """The held-out videos that people finished, or rejected in triage, with the model's chance for each.

    Where a video was scored from its preview, that is the score that could have rejected it.
    """
    made: dict[int, float | None] = {}
    for results in (version.prelabels, version.preview_scores):
        made.update(results.filter(video__media__held_out=True).values_list("video", "multi"))
    made.update(learnt_chances(version.project_id, made, None))
    # A failure rejects nothing.
    chances = {video: 1.0 if multi is None else multi for video, multi in made.items()}
    for learnt_from in keeping_heads(version.project_id).values_list("learnt_from", flat=True):
        for video in learnt_from:  # some may have been held out since
            chances.pop(video, None)
    rejected = version.project.videos.filter(hold="", stage=Video.Stage.REJECTED, media__held_out=True)
    good = dict.fromkeys(rejected.values_list("pk", flat=True), False)
    good |= {one.video: one.verdict == Verdict.MULTI for one in new_to([version], held_out)}
    return [ModelFirstVideo(video, chances[video], good[video]) for video in good if video in chances]
