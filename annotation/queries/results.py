"""Answers and what came of them. Every path that shows one person another's answer starts here."""

from dataclasses import dataclass

from django.db.models import QuerySet

from annotation.models import Answer, AuditEntry, Consensus, Exposure, Item, Membership, Segmentation, Video
from annotation.queries.prepared import prepared


@dataclass(frozen=True)
class Round:
    consensus: Consensus
    answers: list[Answer]


def counted_answers(item: Item) -> list[Answer]:
    """Each person's newest answer."""
    answers = Answer.objects.filter(assignment__item=item).select_related("author").order_by("id")
    return sorted({answer.author_id: answer for answer in answers}.values(), key=lambda a: a.author.username)


def round_of(consensus: Consensus) -> Round:
    return Round(consensus, counted_answers(consensus.item))


@prepared
def exposures(user_id: int, video_id: int) -> QuerySet[Exposure]:
    return Exposure.objects.filter(user=user_id, video=video_id)


def may_see_answers(member: Membership, video: Video) -> bool:
    """Until a video is final it may be sent back to its annotators, so they wait for that."""
    return member.is_reviewer or video.stage == Video.Stage.FINAL


def visible_rounds(member: Membership, video: Video) -> list[Round]:
    """Finished rounds, newest first. An unfinished one has no consensus, so nobody sees into it."""
    if not may_see_answers(member, video):
        return []
    results = Consensus.objects.filter(item__video=video).select_related("item").order_by("-item__round")
    return [round_of(consensus) for consensus in results]


def visible_history(member: Membership, video: Video) -> list[AuditEntry]:
    entries = list(video.history.select_related("actor").order_by("id"))
    for entry in entries:
        # Notes and reasons can give an answer away.
        private = entry.action in ("skipped", "reported") and not member.is_admin
        if entry.actor_id != member.user_id and (private or not may_see_answers(member, video)):
            entry.detail = {}
    return entries


def proposal(consensus: Consensus) -> Consensus | Segmentation:
    """What a reviewer is asked to approve: the consensus or, once reopened, what was last made of it."""
    return consensus.segmentations.order_by("-version").first() or consensus
