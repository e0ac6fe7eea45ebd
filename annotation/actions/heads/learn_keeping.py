"""Learning the chance that a video is worth keeping, from its pictures and the segmenter's own chance."""

from collections.abc import Sequence

import numpy as np

from annotation.actions.heads import attempts, keep_scores
from annotation.actions.jobs import queueing
from annotation.actions.segmenters import prelabels, segmenter_versions
from annotation.core.heads import ranking
from annotation.core.heads.fitting import Examples, chances, fit
from annotation.core.segmenters.promotion import MIN_HELD_OUT
from annotation.models import Prelabel, PreviewScore, Project, Segmenter, StoredHead, Video
from annotation.models.heads import KEEPING
from annotation.queries.heads import Judged, footage_groups, judged_videos, may_learn_keeping
from annotation.queries.segmenters import held_out

NO_POOL = "There is no pool and no model-first batch to learn it for."


def learn(project: Project, forced: bool, on_progress: queueing.OnProgress) -> None:
    head = StoredHead.objects.get_or_create(project=project, key=KEEPING)[0]
    if not (project.videos.filter(pooled=True).exists() or project.batches.exclude(threshold=None).exists()):
        attempts.conclude(head, None, NO_POOL)
        return
    version = segmenter_versions.active(project.pk)
    if not may_learn_keeping(project.pk):
        attempts.conclude(head, None, "It is learnt only with the CPU segmenter or the pretrained one.")
        return
    training, testing = judged_videos(project, held_out=False), _testing(version)
    groups = footage_groups([one.video for one in training])
    labels = [attempts.checksum(version.pk, one.video.pk, one.good) for one in (*training, *testing)]
    if lack := _lack(training, testing, groups):
        attempts.conclude(head, None, lack)
        return
    if not attempts.is_due(head, labels, groups, forced):
        return

    def read(video: Video) -> tuple[np.ndarray, float | None]:
        return keep_scores.description_of(video), _segmenter_chance(version, video)

    found = attempts.from_each([one.video for one in (*training, *testing)], read, on_progress)
    known = {pk: (description, multi) for pk, (description, multi) in found.items() if multi is not None}
    training, testing = ([one for one in some if one.video.pk in known] for some in (training, testing))
    if lack := _lack(training, testing, groups):
        attempts.conclude(head, None, lack)
        return

    def inputs(some: Sequence[Judged]) -> tuple[np.ndarray, np.ndarray]:
        descriptions, multis = zip(*(known[one.video.pk] for one in some), strict=True)
        return np.array(descriptions), np.array([[0, ranking.log_odds(multi)] for multi in multis])

    columns = np.array([(one.good, one.video.pk, groups[one.video.pk]) for one in training]).T
    learnt, _ = fit(Examples(*inputs(training), *columns))
    compared = ranking.compare(
        chances(learnt.scores(*inputs(testing)))[:, 1].tolist(),
        [known[one.video.pk][1] for one in testing],
        [one.good for one in testing],
    )
    if compared.won:
        learnt_from = [one.video.pk for one in training]
        attempts.conclude(head, learnt.to_json(), compared.outcome, labels, learnt_from)
    else:
        attempts.conclude(head, None, compared.outcome, labels)


def _testing(version: Segmenter) -> list[Judged]:
    """The held-out videos that the segmenter has not trained on. The same footage counts once."""
    known = held_out.known_to([version])
    judged = [one for one in judged_videos(version.project, held_out=True) if one.video.sha256 not in known]
    distinct = set(held_out.without_repeats(version.project, [one.video.pk for one in judged]))
    return [one for one in judged if one.video.pk in distinct]


def _lack(training: Sequence[Judged], testing: Sequence[Judged], groups: dict[int, int]) -> str:
    for some, which in (training, "videos that are not held out"), (testing, "held-out videos"):
        good = [one.good for one in some]
        if not ranking.are_enough(good):
            return (
                f"Learning needs verdicts on {MIN_HELD_OUT} {which}, with {ranking.FEWEST_OF_EACH} good and "
                f"{ranking.FEWEST_OF_EACH} rejected. It has {len(good):,}, of which {sum(good):,} are good."
            )
    return attempts.lack_of_sources(groups[one.video.pk] for one in training)


def _segmenter_chance(version: Segmenter, video: Video) -> float | None:
    """From the preview if there is one, as for the videos that wait. None if the segmenter failed."""
    if video.footage.has_preview:
        return prelabels.score_preview(version, video, lambda share: None).multi
    if video.footage.has_proxy:
        return prelabels.make(version, video, lambda share: None).multi
    # Its files were freed, so the last chance that it was given has to do.
    last = PreviewScore.objects.filter(video=video).first()
    made = last or Prelabel.objects.filter(video=video).order_by("id").last()
    return made.multi if made else None
