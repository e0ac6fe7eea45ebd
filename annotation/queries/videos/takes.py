"""A video's takes, and the work that splitting it anew would set aside."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from annotation.core.videos.shots import shots_between
from annotation.core.videos.takes import MAX_TAKES, take_hash, take_name
from annotation.models import Assignment, Kind, Media, Project, Video
from annotation.models.videos import TakePlan
from annotation.queries.steering.attention import flagged_videos
from annotation.queries.videos.shots import shot_changes_of
from annotation.queries.videos.sides import batches


@dataclass(frozen=True)
class Take:
    start: int
    stop: int
    name: str
    video: Video | None  # none until it has been made
    answers: int


def plan_of(video: Video) -> TakePlan | None:
    return TakePlan.objects.filter(video=video).order_by("id").last()


def planned_ranges(video: Video) -> list[range]:
    """The frames of each take, whether or not it has been made yet. A whole video has none."""
    plan = plan_of(video)
    return plan.ranges if plan else []


def shot_ranges(media: Media) -> list[range]:
    """The frames of each shot that was found. With a single shot, there is nothing to split."""
    shots = shots_between(shot_changes_of(media), media.frame_count)
    return shots if len(shots) > 1 else []


def every_take(video: Video) -> QuerySet[Video]:
    """The takes that it has or once had, in order."""
    takes = Video.objects.filter(parent=video).select_related("media", "final")
    return takes.order_by("media__start_frame", "media__frame_count")


def current_takes(video: Video) -> list[Video]:
    planned = {take_hash(video.sha256, frames) for frames in planned_ranges(video)}
    return [take for take in every_take(video) if take.media_id in planned] if planned else []


def answers_on(video_ids: Collection[int], with_triage: bool = True) -> Counter[int]:
    """How many answers each video has, submitted or begun. An imported result counts as one."""
    given = Q(state=Assignment.State.SUBMITTED) | Q(draft__isnull=False)
    parts = Assignment.objects.filter(given, item__video__in=video_ids)
    if not with_triage:
        parts = parts.exclude(item__kind=Kind.TRIAGE)
    counts = Counter(parts.values_list("item__video", flat=True))
    results = Video.objects.filter(Q(final__isnull=False) | Q(origin__isnull=False), pk__in=video_ids)
    return counts | Counter(results.values_list("pk", flat=True))


def overview(video: Video) -> dict[str, Any]:
    """All that someone needs to know before they change the video's takes."""
    plan, media = plan_of(video), video.media
    planned = plan.ranges if plan else []
    made = {take.footage.frames_in_file: take for take in every_take(video)}
    answers = answers_on([video.pk, *(take.pk for take in made.values())])

    def describe(frames: range) -> Take:
        take, name = made.get(frames), take_name(video.name, frames, video.footage.frame_count)
        return Take(frames.start, frames.stop, name, take, answers[take.pk] if take else 0)

    return {
        "video": video,
        "version": plan.pk if plan else 0,
        "answers": answers[video.pk],
        "takes": list(map(describe, planned)),
        "replaced": list(map(describe, sorted(made.keys() - planned, key=lambda frames: frames.start))),
        "shot_changes": shot_changes_of(media) if media else [],
        "shots": shot_ranges(media) if media else [],
    }


def why_unsplittable(video: Video) -> str:
    """Empty if the video can be split into takes."""
    if video.parent_id:
        return "It is a take. Change the takes of its parent instead."
    if video.generated:
        return "It was generated, and is only here to be rated."
    if video.withdrawn:
        return f"It was {video.hold}, so its takes cannot be changed until an admin puts it back."
    if not video.has_files or not (video.footage.has_preview or video.footage.has_proxy):
        return "Its files are not in storage. Add the video again first."
    return ""


def awaits_splitting(video: Video) -> bool:
    """Whether it has shots at which it may be split without a person's say, given its files."""
    return bool(shot_ranges(video.footage)) and not plan_of(video) and not why_left_whole(video)


def why_left_whole(video: Video) -> str:
    """Why only a person may split a video that has several shots. Empty for any other video."""
    if video.hold == Video.Hold.SPLIT or not shot_ranges(video.footage):
        return ""
    if video.withdrawn:
        return f"It is not split, because it was {video.hold}."
    if plan := plan_of(video):
        return "" if plan.ranges else "It is not split, because someone made it whole again."
    if answers_on([video.pk], with_triage=False):
        return "It is not split, because people have worked on it."
    if len(shot_ranges(video.footage)) > MAX_TAKES:
        return f"It is not split, because it has more than {MAX_TAKES:,} shots."
    return ""


def resting_hold(video: Video) -> str:
    """The hold that a video has when nothing is wrong with it."""
    if video.parent:
        return "" if video.footage.frames_in_file in planned_ranges(video.parent) else Video.Hold.REPLACED
    return Video.Hold.SPLIT if planned_ranges(video) else ""


def splittable_flagged(project: Project, uuids: Collection[UUID] | None = None) -> list[int]:
    """The flagged videos with several shots, unless they have answers or were made whole again."""
    flagged = flagged_videos(project).filter(parent=None, take_plans=None)
    chosen = flagged if uuids is None else flagged.filter(uuid__in=uuids)
    needed = chosen.only(*(f"media__{field}" for field in ("shot_changes", "hard_cuts_us", "frame_count")))
    edited = [video.pk for video in needed.iterator() if shot_ranges(video.footage)]
    begun = {pk for some in batches(edited) for pk in answers_on(some, with_triage=False)}
    return [pk for pk in edited if pk not in begun]
