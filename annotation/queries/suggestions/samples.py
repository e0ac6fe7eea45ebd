"""The held-out videos on which suggestions are scored, and those that a new version has yet to be run on."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from annotation.core.boundaries.scores import Pair
from annotation.core.statistics.model_scores import paired_answers
from annotation.core.suggestions.trials import Answered, Answers, comparable
from annotation.core.time import MILLISECOND
from annotation.models import Item, Job, Kind, LabelAnswer, Project, Segmenter, Video
from annotation.queries.labels.suggestions import without_local
from annotation.queries.segmenters import held_out
from annotation.queries.statistics.suggested_labels import settled_videos, with_suggestions

# Only the newest videos count, which bounds the cost of scoring, and of running a new version on them.
NEWEST = 500


def boundaries(version: Segmenter) -> tuple[list[Pair], list[int]]:
    """The version's boundaries beside the final ones, and the videos that it could still be run on."""
    references = held_out.scorable(held_out.new_to([version], held_out.references(version.project, NEWEST)))
    scored = dict(held_out.predictions(version, references))
    lacking = _with_files([one.video for one in references if one.video not in scored])
    awaited = lacking.filter(~_has_failed(Job.Kind.PRELABEL)).order_by("-id")
    return list(scored.values()), list(awaited.values_list("pk", flat=True))


def answered_videos(project: Project) -> list[int]:
    """Held-out videos whose answers are settled, and were given without any suggestion."""
    asked = Item.objects.filter(video=OuterRef("pk"), kind=Kind.QUESTIONS, state=Item.State.COMPLETE)
    swayed = LabelAnswer.objects.filter(assignment__item=OuterRef("pk"), shown__isnull=False)
    assisted = Item.objects.filter(Exists(swayed), video=OuterRef("pk"), kind=Kind.QUESTIONS)
    videos = settled_videos(project).filter(media__held_out=True).filter(Exists(asked), ~Exists(assisted))
    return held_out.without_repeats(project, videos.order_by("-id").values_list("pk", flat=True)[:NEWEST])


def answers(project: Project, videos: Collection[int]) -> dict[tuple[str, str], Answers]:
    """By the question's key and the model's name."""
    found: dict[tuple[str, str], dict[int, dict[int, Answered]]] = defaultdict(dict)
    settled = Video.objects.filter(pk__in=videos, final__isnull=False, labels__isnull=False)
    for batch in with_suggestions(settled):
        for video in batch:
            for (model, event), pairs in paired_answers(video, project.tolerance_ms * MILLISECOND).items():
                for key, pair in pairs.items():
                    found[key, model].setdefault(video.pk, {})[event] = Answered(*map(comparable, pair))
    return dict(found)


def awaited_items(project: Project, videos: Collection[int]) -> QuerySet[Item]:
    """These videos' finished questions that today's local methods have yet to be run on."""
    finished = Item.objects.filter(video__in=_with_files(videos), state=Item.State.COMPLETE)
    return without_local(finished, project.pk).filter(~_has_failed(Job.Kind.SUGGEST_LOCALLY))


def _with_files(videos: Collection[int]) -> QuerySet[Video]:
    return Video.objects.filter(pk__in=videos, erased_at=None, media__has_proxy=True)


def _has_failed(kind: str) -> Exists:
    return Exists(Job.objects.filter(kind=kind, subject_id=OuterRef("pk"), state=Job.State.FAILED))
