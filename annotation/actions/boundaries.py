"""The work of marking event boundaries."""

from typing import Any

from annotation.actions import audit, slots
from annotation.core.answers import Verdict, check_verdict, checked_frames
from annotation.core.errors import InvalidInput
from annotation.models import Answer, Assignment, Item, Video
from annotation.queries.results import exposures
from annotation.queries.videos import frame_table


def begin(assignment: Assignment) -> None:
    """In a later round, people start from their own last answer."""
    item = assignment.item
    if item.round > 1 and assignment.pk is None:
        last = (
            Answer.objects.filter(author=assignment.user, assignment__item__video=item.video)
            .order_by("id")
            .last()
        )
        if last:
            assignment.draft = {"verdict": last.verdict, "boundaries": last.frames}


def check_draft(assignment: Assignment, content: dict[str, Any]) -> dict[str, Any]:
    frames = checked_frames(content.get("boundaries") or [], assignment.item.video.media.frame_count)
    verdict = content.get("verdict") or (Verdict.MULTI.value if frames else None)
    if verdict:
        check_verdict(Verdict(verdict), len(frames))
    return {"verdict": verdict, "boundaries": frames}


def check(assignment: Assignment, content: dict[str, Any]) -> dict[str, Any]:
    checked = check_draft(assignment, content)
    if not checked["verdict"]:
        raise InvalidInput("Mark at least one boundary, or give the verdict single-event or difficult.")
    return checked


def record(assignment: Assignment, content: dict[str, Any]) -> None:
    video = assignment.item.video
    Answer.objects.create(
        assignment=assignment,
        author=assignment.user,
        verdict=content["verdict"],
        frames=content["boundaries"],
        times_us=times_of(video, content["boundaries"]),
        guidelines_version=assignment.item.project.guidelines_version,
        blind=not exposures(assignment.user_id, video.pk),
    )
    audit.record(assignment.user, "revised" if assignment.submitted else "answered", video)


def complete(item: Item) -> None:
    slots.await_consensus(item.project_id, [item.pk])


def times_of(video: Video, frames: list[int]) -> list[int]:
    return list(map(frame_table(video.media_id).start_us, frames)) if frames else []
