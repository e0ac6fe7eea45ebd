"""Tables and constraints."""

from annotation.models.audit import AuditEntry
from annotation.models.exports import Export
from annotation.models.jobs import Job
from annotation.models.people import ApiToken, Invitation, Membership, Role, User
from annotation.models.projects import Guidelines, Project
from annotation.models.results import Answer, Consensus, Decision, Exposure, Segmentation
from annotation.models.videos import FrameTimes, Intake, Media, Report, Video
from annotation.models.work import Assignment, Item, KeptDraft, Kind

__all__ = [
    "Answer",
    "ApiToken",
    "Assignment",
    "AuditEntry",
    "Consensus",
    "Decision",
    "Export",
    "Exposure",
    "FrameTimes",
    "Guidelines",
    "Intake",
    "Invitation",
    "Item",
    "Job",
    "KeptDraft",
    "Kind",
    "Media",
    "Membership",
    "Project",
    "Report",
    "Role",
    "Segmentation",
    "User",
    "Video",
]
