"""What a release's dataset card states: facts about the project, and counts of its videos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from annotation.core.labels.camera_description import is_drafted
from annotation.core.labels.captions import CAMERA_TEXT
from annotation.core.labels.label_sets import EVENTS
from annotation.core.labels.questions import Asked
from annotation.formats.exports.funnel import Step
from annotation.formats.exports.mev import FinalVideo


@dataclass
class CardTotals:
    """The numbers that the card states, counted as the videos are written. The first two are by split."""

    videos: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    licences: Counter[str] = field(default_factory=Counter)
    origins: Counter[str] = field(default_factory=Counter)
    incomplete: int = 0
    with_clips: int = 0
    near_duplicate_groups: int = 0
    uncompared: int = 0  # videos that were not searched for near-duplicates
    audited: int = 0  # videos that the overlap audit has seen
    look_alikes: int = 0  # pairs of them across the split
    imported_splits: Counter[str] = field(default_factory=Counter)  # by who chose the side
    marked_by: Counter[int] = field(default_factory=Counter)  # these two by the number of people
    answered_by: Counter[int] = field(default_factory=Counter)
    marks_imported: int = 0
    self_reviewed: int = 0
    captions_unreviewed: int = 0
    camera_descriptions: int = 0  # that were written here
    drafted_descriptions: int = 0  # those of them that are Longtake's own sentence
    assisted_by: Counter[str] = field(default_factory=Counter)
    model_first: int = 0
    metadata_keys: Counter[str] = field(default_factory=Counter)  # the chosen ones, by the videos with each
    rejected: int = 0  # by a model, and so not among the videos
    filtered: int = 0
    funnel: Sequence[Step] = ()

    def add(self, video: FinalVideo) -> None:
        self.videos[video.split] += 1
        self.events[video.split] += len(video.times_us) + 1
        self.licences[video.licence] += 1
        self.marks_imported += video.marks_imported
        self.self_reviewed += video.self_reviewed
        self.captions_unreviewed += video.captions_reviewed is False
        for entry in video.label_set[EVENTS] if video.label_set else ():
            self.camera_descriptions += bool(entry.get("values", {}).get(CAMERA_TEXT))
            self.drafted_descriptions += is_drafted(entry)
        self.model_first += bool(video.kept_by)
        if video.assisted_by:
            self.assisted_by[video.assisted_by] += 1
        if video.imported_from:
            self.origins[video.imported_from] += 1
            self.imported_splits[video.split_by] += 1
        if video.annotators:
            self.marked_by[video.annotators] += 1
        if video.question_answers:
            self.answered_by[video.question_answers] += 1


@dataclass(frozen=True)
class ReleaseFacts:
    """What a release says about its project."""

    name: str
    description: str
    licence: str
    credit: str
    made_on: date
    questions: Sequence[Asked]
    models: Sequence[str]  # whose suggestions people were shown
    simulated: bool
    skipped_settled: bool  # at some time, the last person was asked only what was still open
    triage_losses: str  # what is known of the good videos that triage loses; empty without triage
    notices: Sequence[tuple[str, str]]  # each imported release's name and licence notice
