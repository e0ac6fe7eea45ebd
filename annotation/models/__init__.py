"""Tables and constraints.

A `db_table` or `db_column` keeps the name that version 0.1.0 gave, which its backups use too.
"""

from annotation.models.accounts import ApiToken, Invitation, Membership, Role, User
from annotation.models.audit import AuditEntry
from annotation.models.benchmarks import (
    BenchmarkItem,
    BenchmarkItemVersion,
    GenerationRun,
    LockedAnswer,
    OpticalFlow,
    Purpose,
    V1Record,
    Vote,
)
from annotation.models.boundaries import Answer, Consensus, Decision, Exposure, Segmentation
from annotation.models.counts import IngestCount, ItemCount, VideoCount, WorkCount
from annotation.models.exports import Export
from annotation.models.filters import FilterSet
from annotation.models.generation import GenerationFailure, KeptReply
from annotation.models.heads import KeepScore, StoredHead
from annotation.models.imports import Origin
from annotation.models.jobs import Job
from annotation.models.kinds import Kind, Milestone, queued_kinds, work_kinds
from annotation.models.labels import LabelAnswer, LabelDecision, Labels, Question, Suggestion
from annotation.models.metadata import ImportedPart, MetadataKey, MetadataValue, VideoMetadata, WaitingRow
from annotation.models.near_duplicates import Appearance, Fingerprint, FingerprintKey, NearDuplicate
from annotation.models.projects import Guidelines, Project
from annotation.models.ratings import ModelOutput, Rating
from annotation.models.segmenters import Prelabel, PreviewScore, Segmenter, TrainingRun
from annotation.models.statistics import Evidence, StoredPage, Weight
from annotation.models.steering import Batch, Rank, Rework, ReworkStep
from annotation.models.suggestions import Rejection, TrackRecord
from annotation.models.triage import PutBack, TriageAnswer
from annotation.models.videos import FrameTimes, IngestRecord, Media, Report, Video
from annotation.models.work import Assignment, Item, KeptDraft
