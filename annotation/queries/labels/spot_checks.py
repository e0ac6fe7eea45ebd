"""Each captioner's recent reviews, and whether a video's new captions go to a reviewer."""

from dataclasses import dataclass
from statistics import fmean

from django.db.models import Count

from annotation.core.labels.spot_checks import RECENT_REVIEWS, is_drawn, share_to_review
from annotation.models import Assignment, Item, Kind, LabelDecision, Project, Role, User, Video
from annotation.queries.accounts import workers


@dataclass(frozen=True)
class Captioner:
    name: str
    reviews: int  # the recent ones
    edited: int
    share: float  # of their next captions, that goes to a reviewer


def captioner(project: Project, user: User) -> Captioner:
    decisions = LabelDecision.objects.filter(captioner=user, labels__video__project=project).order_by("-id")
    edited = list(decisions.values_list("edited", flat=True)[:RECENT_REVIEWS])
    share = share_to_review(project.caption_review_percent / 100, edited)
    return Captioner(user.name, len(edited), sum(edited), share)


def captioners(project: Project) -> list[Captioner]:
    members = workers(project, Role.ANNOTATOR).select_related("user").order_by("user__username")
    return [captioner(project, member.user) for member in members]


def share_of_team(project: Project) -> float:
    """The captioners' present shares, each weighing as much as they have captioned. Newcomers start at 1."""
    if project.caption_review_percent == 100:
        return 1
    writers = User.objects.filter(
        pk__in=project.memberships.filter(active=True).values("user"),
        assignments__item__project=project,
        assignments__item__kind=Kind.CAPTIONS,
        assignments__state=Assignment.State.SUBMITTED,
    ).annotate(written=Count("assignments"))
    shares = [captioner(project, user).share for user in writers]
    return fmean(shares, [user.written for user in writers]) if shares else 1


def needs_review(video: Video, written: Item, author: User) -> bool:
    """Captions that a reviewer has had before always go back to one, who may have edits waiting."""
    if video.project.caption_review_percent == 100 or video.held_out:
        return True
    if video.items.filter(kind=Kind.CAPTIONS_REVIEW).exists():
        return True
    return is_drawn(f"{video.sha256} {written.round}", captioner(video.project, author).share)
