"""The registry of job kinds. docs/develop/add-a-job.md shows how to add one."""

from dataclasses import dataclass
from enum import Enum, auto

from django.db import models

from annotation.models.videos import IngestRecord, Video
from annotation.models.work import Item


class JobQueue(models.TextChoices):
    QUICK = "quick"  # work of a moment, which people are waiting for
    LONG = "long"  # work that grows with the project
    MEDIA = "media"  # ffmpeg
    MODEL = "model"  # requests to the model endpoint
    SEGMENT = "segment"  # a segmenter on the CPU
    GPU = "gpu"
    TRAINING = "training"


class Effect(Enum):
    """What other code needs to know about the result of a job."""

    # It finishes a change that a request began with `long_writes.begin`. The admin is told if it is pending.
    FOLLOW_UP = auto()
    CHANGES_ANSWERS = auto()  # it changes which answers count
    RESULT = auto()  # it turns the answers to a work item into a result
    NEW_PRELABELS = auto()  # afterwards, more videos may be ready for a pre-label


@dataclass(frozen=True)
class JobDefinition:
    label: str
    handler: str  # the path of a function under `annotation.actions`, which only workers and commands import
    queue: JobQueue
    about: type[Item | Video | IngestRecord] | None  # the subject's model, if the subject belongs to a video
    effect: Effect | None


JOB_KINDS: dict[str, JobDefinition] = {}
QUICK, LONG, MEDIA, MODEL, SEGMENT, GPU, TRAINING = JobQueue
FOLLOW_UP, CHANGES_ANSWERS, RESULT, NEW_PRELABELS = Effect


def register(
    name: str,
    label: str,
    handler: str,
    queue: JobQueue = LONG,
    effect: Effect | None = None,
    about: type[Item | Video | IngestRecord] | None = None,
) -> str:
    """Returns the name. It is stored with every job, so it must never change."""
    JOB_KINDS[name] = JobDefinition(label, f"annotation.actions.{handler}", queue, about, effect)
    return name


class JobKind:
    """A handler takes the id of the job's subject and a progress callback, and must be safe to run twice."""

    INGEST = register("ingest", "Ingest", "imports.mev_imports.take_in", MEDIA, NEW_PRELABELS, IngestRecord)
    TAKES = register("takes", "Making takes", "videos.take_making.make_takes", MEDIA, NEW_PRELABELS, Video)
    # It is not on the media queue, where the person who waits for it could be behind a whole pool.
    LIGHT_PROXY = register("light-proxy", "Making a light proxy", "videos.light_proxies.make", about=Video)
    LICENCE = register("licence", "Changing licences", "videos.licences.carry_out", LONG, FOLLOW_UP)
    SOURCES = register("sources", "Importing a table", "videos.table_imports.apply_parts", LONG, FOLLOW_UP)
    EXPORT = register("export", "Export", "exports.exporting.build")
    STATISTICS = register("statistics", "Statistics", "statistics.compute.compute")
    DEMO = register("demo", "Demo", "demo.add_pool", MEDIA, NEW_PRELABELS)
    SIMULATE = register("simulate", "Simulated answers", "demo.answer", QUICK, about=Item)

    # The pool's files
    LIST_FOLDER = register("list-folder", "Listing a folder", "videos.folders.list_folder")
    PREPARE = register("prepare", "Preparing", "pool.preparing.prepare", MEDIA, NEW_PRELABELS, Video)
    CHECK_LINKS = register("check-links", "Checking linked files", "pool.links.check")
    FIND_LINKS = register("find-links", "Searching for lost files", "pool.links.find_again")
    MEASURE_FILES = register("measure-files", "Measuring rejected videos' files", "pool.freeing.measure")
    FREE_FILES = register("free-files", "Freeing rejected videos' files", "pool.freeing.free")

    # Work items
    CONSENSUS = register("consensus", "Consensus", "boundaries.consensus.settle", QUICK, RESULT, Item)
    MAJORITY = register("majority", "Majority", "work.slots.settle", QUICK, RESULT, Item)
    SUGGEST = register("draft", "Suggesting labels", "labels.suggestions.suggest", MODEL, about=Item)
    SUGGEST_LOCALLY = register(
        "suggest-locally", "Suggesting answers", "labels.local_suggestions.suggest", SEGMENT, about=Item
    )

    # An admin's changes
    SETTINGS = register("settings", "Applying the settings", "projects.apply_settings", LONG, FOLLOW_UP)
    BACKFILL = register(
        "backfill", "Changing the questions", "labels.taxonomy.follow_question", LONG, FOLLOW_UP
    )
    PACE = register("pace", "Changing a batch's pace", "steering.batches.apply_pace", LONG, FOLLOW_UP)
    FLAGGED = register(
        "flagged", "Keeping or removing flagged videos", "steering.batches.apply_decision", LONG, FOLLOW_UP
    )
    SPLIT_FLAGGED = register(
        "split-flagged",
        "Splitting flagged videos into takes",
        "videos.takes.apply_to_flagged",
        LONG,
        FOLLOW_UP,
    )
    REMEDY = register(
        "remedy", "Returning or closing blocked videos", "steering.attention.apply_remedy", LONG, FOLLOW_UP
    )
    FILTERS = register("filters", "Applying the filters", "pool.screening.screen_all", LONG, FOLLOW_UP)
    MEASURE = register("measure", "Measuring quality", "pool.measuring.measure", MEDIA, about=Video)
    REWORK = register("redo", "Applying a rework", "steering.reworks.carry_out", LONG, CHANGES_ANSWERS)
    UNDO = register("undo", "Undoing a rework", "steering.reworks.undo", LONG, CHANGES_ANSWERS)

    # Segmenters
    PRELABEL = register(
        "prelabel", "Suggesting boundaries", "segmenters.prelabels.prelabel", SEGMENT, NEW_PRELABELS, Video
    )
    OVERLAP = register("overlap", "Overlap audit", "videos.overlap_audit.audit", SEGMENT, about=Video)
    SCORE = register("score", "Scoring the suggestions", "suggestions.scoring.score")
    RETRAIN = register("retrain", "Retraining", "segmenters.training.carry_out", TRAINING, NEW_PRELABELS)
    VERSION = register(
        "version", "Switching the segmenter's version", "segmenters.retraining.finish_switch", LONG, FOLLOW_UP
    )
    LEARN = register("learn", "Learning with SigLIP 2", "heads.learning.learn", SEGMENT, NEW_PRELABELS)
    SCREENING = register(
        "screening", "Applying a batch's threshold", "pool.filters.apply_threshold", LONG, FOLLOW_UP
    )

    # Benchmarks
    FUTUREBENCH = register(
        "puzzles", "Generating FutureBench items", "benchmarks.generate_futurebench.generate", MODEL
    )
    SHORTCUT_CHECK = register("probe", "Shortcut check", "benchmarks.shortcut_checks.check", MODEL)
    CAPTION = register("caption", "Captioning", "benchmarks.generate_v1_33k.caption", MODEL)
    SCENES = register("scenes", "Finding scenes and a split", "benchmarks.generate_v1_33k.split", MODEL)
    CLIPS = register("cut", "Extracting clips", "benchmarks.generate_v1_33k.extract_clips", MEDIA)
    REASON = register("reason", "Reasoning and critique", "benchmarks.generate_v1_33k.reason", MODEL)
    TWIFF = register("twiff", "Generating TwiFF items", "benchmarks.generate_twiff.generate", MODEL)
    JUDGE = register("judge", "Asking the judge model", "benchmarks.ratings.judge", MODEL)


def kinds_with(*effects: Effect) -> list[str]:
    return [name for name, kind in JOB_KINDS.items() if kind.effect in effects]
