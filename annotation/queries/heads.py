"""A project's heads, and the answers and verdicts that they may learn from."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings
from django.db.models import Case, Exists, IntegerField, OuterRef, Q, QuerySet, When

from annotation.core.boundaries.answers import Verdict
from annotation.core.heads.wording import phrases_for
from annotation.core.labels.questions import Asked, Form
from annotation.core.triage.verdicts import KEEP
from annotation.core.videos.near_duplicates import connected
from annotation.models import Answer, Job, Project, StoredHead, Video
from annotation.models.heads import KEEPING, head_name
from annotation.queries.labels.label_queries import questions_of, taxonomy
from annotation.queries.prepared import prepared
from annotation.queries.segmenters.segmenter_versions import active_version
from annotation.queries.statistics.suggested_labels import settled_videos
from annotation.queries.videos import near_duplicates
from segmentation_model.catalogue import BUILT_IN

# Heads learn from the newest videos. More would add little to so small a model, and each costs seconds once.
MOST_VIDEOS, MOST_HELD_OUT = 2000, 500


def attributes_of(project_id: int) -> list[Asked]:
    return [one for one in questions_of(project_id) if one.form != Form.CAMERA and not one.retired]


@prepared
def numbers_in_use(project_id: int) -> QuerySet[StoredHead, tuple[str, int]]:
    """Each head's key, with the number of its version in use, or with 0."""
    in_use = Case(When(weights__isnull=True, then=0), default="number", output_field=IntegerField())
    return StoredHead.objects.filter(project=project_id).values_list("key", in_use)


def attribute_methods(project_id: int) -> dict[str, str]:
    """By the question's key, the name of the version that suggests its answers, for those that have one."""
    if not settings.PRETRAINED:
        return {}
    numbers = dict(numbers_in_use(project_id))
    for question in (questions := attributes_of(project_id)):
        if question.key not in numbers:  # its first version is made when it is first needed
            numbers[question.key] = 1 if phrases_for(question, taxonomy()) else 0
    return {question.key: head_name(numbers[question.key]) for question in questions if numbers[question.key]}


def keeping_heads(project_id: int) -> QuerySet[StoredHead]:
    """The head that judges whether a video is worth keeping, if one is in use."""
    return StoredHead.objects.filter(project=project_id, key=KEEPING, weights__isnull=False)


def may_learn_keeping(project_id: int) -> bool:
    """One worker must run both SigLIP 2 and the segmenter, which rules out Qwen3-VL."""
    version = active_version(project_id) if settings.PRETRAINED else None
    return version is not None and version.traits.queue == BUILT_IN.queue


def uses_learnt_chance(project_id: int) -> bool:
    return keeping_heads(project_id).exists() and may_learn_keeping(project_id)


def held_out_too_late(project_id: int, learnt_from: Iterable[int]) -> set[str]:
    """The hashes of the footage that a head learnt from before a near-duplicate made it held out."""
    late = Video.objects.filter(project=project_id, pk__in=list(learnt_from), media__held_out=True)
    return near_duplicates.group_of(late.values_list("media", flat=True))


def answered_videos(project: Project) -> list[Video]:
    videos = settled_videos(project).filter(erased_at=None, media__held_out=False, media__has_proxy=True)
    return list(videos.select_related("media", "final", "labels").order_by("-labels")[:MOST_VIDEOS])


class Judged(NamedTuple):
    video: Video
    good: bool


def judged_videos(project: Project, held_out: bool) -> list[Judged]:
    """The videos that the team has kept or rejected. A final verdict outranks a keep in triage.

    What a filter or the model rejected has a hold, and so is left out. So are imported releases, which have
    only good videos, from somewhere else.
    """
    decided = Q(final__isnull=False) | Q(stage=Video.Stage.REJECTED) | Q(triage_verdict=KEEP)
    at_hand = Q(media__has_proxy=True) | Q(media__has_preview=True) | Q(keep_score__isnull=False)
    videos = project.videos.filter(decided, at_hand, hold="", origin=None, erased_at=None, generated=False)
    videos = videos.filter(media__held_out=held_out)
    if held_out:
        swayed = Answer.objects.filter(assignment__item__video=OuterRef("pk"), prelabel__isnull=False)
        videos = videos.filter(~Exists(swayed), screened_by=None)
    newest = videos.select_related("media", "final").order_by("-id")
    return [
        Judged(one, one.final.verdict == Verdict.MULTI if one.final else one.stage != Video.Stage.REJECTED)
        for one in newest[: MOST_HELD_OUT if held_out else MOST_VIDEOS]
    ]


def footage_groups(videos: Collection[Video]) -> dict[int, int]:
    """By the video's id, a number that near-duplicates, the takes of one parent and a named group share."""
    links = [(video.sha256, video.sha256) for video in videos]
    links += [
        (video.sha256, key) for video in videos for key in (video.group_key, video.footage.parent_id) if key
    ]
    for group in near_duplicates.groups_of(video.sha256 for video in videos):
        first = min(group)
        links += [(first, sha256) for sha256 in group]
    numbers = {one: number for number, group in enumerate(sorted(connected(links), key=min)) for one in group}
    return {video.pk: numbers[video.sha256] for video in videos}


@dataclass(frozen=True)
class HeadStanding:
    key: str  # empty for the chance that a video is worth keeping
    label: str
    version: str  # empty if none is in use
    learnt_from: int  # videos
    source: str  # in a sentence
    outcome: str  # of the last attempt to learn


def standings(project: Project) -> list[HeadStanding]:
    """How each attribute is suggested, and where the chance of being worth keeping comes from."""
    if not settings.PRETRAINED:
        return []
    stored = {head.key: head for head in project.heads.defer("weights", "wording", "tried")}
    versions = attribute_methods(project.pk)
    labels = {question.key: question.label for question in attributes_of(project.pk)}
    if keeping := keeping_heads(project.pk).only("number").first():
        versions[KEEPING] = keeping.name
    found = []
    for key, label in (labels | {KEEPING: "Worth keeping"}).items():
        head = stored.get(key) or StoredHead()
        if head.learnt_from:
            source = f"It is learnt from {len(head.learnt_from):,} of the team's videos."
        elif key == KEEPING:
            source = "The segmenter's own chance is used."
        else:
            source = (
                "It goes by the wording."
                if key in versions
                else "Nothing is suggested, until learning shows that the pictures tell."
            )
        version, videos = versions.get(key, ""), len(head.learnt_from)
        found.append(HeadStanding(key, label, version, videos, source, head.outcome))
    return found


def unfinished_learning(project: Project) -> Job | None:
    """The job that fits the heads, if it is under way or has failed."""
    return (
        Job.objects.filter(kind=Job.Kind.LEARN, subject_id=project.pk).exclude(state=Job.State.DONE).first()
    )
