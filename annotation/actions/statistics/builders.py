"""The functions that compute the statistics pages. `BUILDERS`, at the end, lists them.

To add a page, add a builder here, and its label and role to `SHARED` in queries/statistics/stored_pages.py.
"""

from collections.abc import Callable

from django.utils import timezone

from annotation.actions.jobs.queueing import OnProgress
from annotation.actions.statistics import agreement
from annotation.core.benchmarks.item_types import TWIFF
from annotation.core.benchmarks.ratings.statistics import mev_eval_page, responses_tables
from annotation.core.benchmarks.vote_statistics import futurebench_page, twiff_tables
from annotation.core.labels.label_sets import EVENTS
from annotation.core.statistics import forecast_page, model_page
from annotation.core.statistics.blocks import Figure, StatisticsPage, Table
from annotation.core.statistics.dataset import describe
from annotation.core.statistics.model_scores import ModelComparison
from annotation.core.statistics.release_counts import ReleaseCounts, Released
from annotation.core.time import MILLISECOND
from annotation.formats.exports.mev import to_record
from annotation.models import Kind, Project
from annotation.queries.benchmarks.item_queries import item_votes
from annotation.queries.benchmarks.ratings import rated
from annotation.queries.exports import UNLABELLED, candidates
from annotation.queries.labels.label_queries import questions_of
from annotation.queries.segmenters.held_out import segmenter_tables
from annotation.queries.statistics.forecast import observe
from annotation.queries.statistics.suggested_labels import suggested_videos, with_suggestions
from annotation.queries.triage import quality
from annotation.queries.triage.answers import uses_triage

Pages = dict[str, StatisticsPage]  # by the name in their URL
SCOPE = "The videos that a release would hold now: fully labelled multi-event ones, imported ones included."
EMPTY = "A release would hold no videos yet. One is counted once its questions and captions are settled."


def progress(project: Project, on_progress: OnProgress) -> Pages:
    return {"progress": forecast_page.progress(observe(project, timezone.now().date()))}


def triage(project: Project, on_progress: OnProgress) -> Pages:
    return {"triage": quality.page_of(project)} if uses_triage(project.pk) else {}


def dataset(project: Project, on_progress: OnProgress) -> Pages:
    """Describes the videos that a release would hold, and counts those that still lack labels."""
    counts, unlabelled = ReleaseCounts(questions_of(project.pk), traced=True), list[int]()
    done, expected = 0, project.videos.count()
    for batch in candidates(project):
        finals = [(one.pk, one.final) for one in batch if one.final and one.is_ready(partial=False)]
        counts.add([Released(pk, final.split, to_record(final, {})[EVENTS]) for pk, final in finals])
        unlabelled += [one.pk for one in batch if one.status in UNLABELLED]
        done += len(batch)
        on_progress(done / max(expected, done))
    page = describe(counts, SCOPE if counts.splits.seen else EMPTY)
    rows = [("Final boundaries, but not all their labels", Figure(len(unlabelled), videos=unlabelled))]
    left_out = Table("unlabelled", "Not counted yet", ("Videos with", "Videos"), rows)
    blocks = [page.blocks[0], left_out, *page.blocks[1:]]
    return {"dataset": StatisticsPage(page.title, blocks, {**page.data, "unlabelled": len(unlabelled)})}


def models(project: Project, on_progress: OnProgress) -> Pages:
    """Compares each model's suggested boundaries, answers and captions with what people settled on."""
    comparison = ModelComparison(project.tolerance_ms * MILLISECOND)
    done, expected = 0, suggested_videos(project).count()
    for batch in with_suggestions(suggested_videos(project)):
        for video in batch:
            comparison.add(video)
        done += len(batch)
        on_progress(done / max(expected, done))
    page = model_page.compare(comparison, questions_of(project.pk))
    blocks, scores = segmenter_tables(project)
    data = {**page.data, "segmenters": scores}
    return {"models": StatisticsPage(page.title, [*blocks, *page.blocks], data)}


def futurebench(project: Project, on_progress: OnProgress) -> Pages:
    return {"futurebench": futurebench_page(item_votes(project))}


def twiff(project: Project, on_progress: OnProgress) -> Pages:
    items, counts = twiff_tables(item_votes(project, TWIFF))
    scores, figures = responses_tables([one for _, one in rated(project, Kind.TWIFF_SCORES)])
    return {"twiff": StatisticsPage("TwiFF", [*scores, *items], figures | counts)}


def mev_eval(project: Project, on_progress: OnProgress) -> Pages:
    return {"mev-eval": mev_eval_page([one for _, one in rated(project, Kind.MEV_EVAL)])}


# The job runs them in this order, and stores each one's pages before it starts the next.
BUILDERS: dict[str, Callable[[Project, OnProgress], Pages]] = {
    "progress": progress,
    "triage": triage,
    "agreement": agreement.build,  # also gives the page on annotators, and each person's own
    "dataset": dataset,
    "models": models,
    "futurebench": futurebench,
    "twiff": twiff,
    "mev-eval": mev_eval,
}
