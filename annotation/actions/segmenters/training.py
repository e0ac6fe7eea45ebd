"""One training run: freeze the labels, train a candidate, and activate it if it wins. Each step resumes."""

import errno
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotation.actions import long_writes
from annotation.actions.jobs import queueing
from annotation.actions.segmenters import prelabels, retraining, segmenter_versions
from annotation.actions.videos import overlap_audit
from annotation.adapters import locks
from annotation.adapters.segmenters import footage, service_client, trainer, weights
from annotation.adapters.storage import media_files
from annotation.core.boundaries.scores import score
from annotation.core.errors import Conflict
from annotation.core.segmenters.prelabels import MIN_EXAMPLES, changes_needed
from annotation.core.segmenters.promotion import MIN_HELD_OUT, MOST_FAILED_SHARE, F1Comparison, compare
from annotation.core.statistics.segmenter_page import Scored
from annotation.models import Prelabel, Segmenter, TrainingRun, Video
from annotation.queries.segmenters import held_out, training_set
from annotation.queries.segmenters.prelabels import unused
from segmentation_model import catalogue, manifest
from segmentation_model.interface import Example

State = TrainingRun.State
TRAINING_SHARE = 0.8  # of the progress bar
KEPT_LOSSES = 400


class _Cancelled(Exception):
    """The run was cancelled meanwhile."""


def carry_out(run_id: int, on_progress: queueing.OnProgress) -> None:
    run = TrainingRun.objects.select_related("project").get(pk=run_id)
    if run.state == State.FAILED:  # an admin asked for the failed jobs again
        with suppress(Conflict):
            retraining.start(run.project, run.author, forced=True)
        return

    def advance(share: float) -> None:
        if not TrainingRun.objects.filter(pk=run_id, ended_at=None).exists():
            raise _Cancelled
        on_progress(share)

    try:
        with suppress(_Cancelled), _training_lock(advance):
            if run.candidate or _freeze(run, advance):
                _train(run, lambda share: advance(TRAINING_SHARE * share))
                _decide(run, lambda share: advance(TRAINING_SHARE + (1 - TRAINING_SHARE) * share))
    except (trainer.DiskFull, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.ENOSPC:
            raise
        # Free the space before writing anything, because people's answers need it more.
        if run.candidate and not run.candidate.activated_at:
            weights.discard(run.candidate.uuid)
        retraining.end(run, State.FAILED, "The disk is full. What this run wrote has been deleted.")
    segmenter_versions.tidy(run.project)


@contextmanager
def _training_lock(advance: queueing.OnProgress) -> Iterator[None]:
    """Waits until no other run is training, in any project."""
    with ExitStack() as stack:
        while True:
            advance(0)
            with suppress(locks.Busy):
                stack.enter_context(locks.held("training", wait_s=1))
                break
        advance(0)
        yield


def _freeze(run: TrainingRun, advance: queueing.OnProgress) -> bool:
    """Creates the candidate and records the labels to train it on. Returns False if the run is skipped."""
    project, base = run.project, segmenter_versions.to_train(run.project_id)
    overlap_audit.catch_up(project.pk, lambda share: advance(0))
    selection, rival = training_set.select(project), segmenter_versions.active(project.pk)
    references = held_out.new_to([rival], held_out.references(project))
    run.data = {
        "examples": len(selection.chosen),
        "imported": selection.imported,
        "left_out": dict(selection.left_out),
        "held_out": len(held_out.scorable(references)),
    }
    if not base.traits.training_command and run.data["held_out"] >= MIN_HELD_OUT:
        _evaluate(rival, references, advance)
    if reason := _reason_to_skip(run, base, {one.segmentation for one in selection.chosen}):
        retraining.end(run, State.SKIPPED, reason, data=run.data)
        return False
    with transaction.atomic():
        advance(0)
        fields = {"family": base.family, "base": base.base, "trained": True, "has_weights": False}
        run.candidate = segmenter_versions.add(project.pk, **fields)
        run.save(update_fields=["candidate", "data"])
    _write_manifest(run.candidate, selection)
    return True


def _reason_to_skip(run: TrainingRun, base: Segmenter, labels: set[int]) -> str:
    if not base.traits.training_command:
        return base.traits.why_not_trained
    if len(labels) < MIN_EXAMPLES:
        return f"Training needs {MIN_EXAMPLES} final videos that are not held out, and has {len(labels)}."
    if run.data["held_out"] < MIN_HELD_OUT:
        return (
            f"A fair comparison needs {MIN_HELD_OUT} held-out videos that are final and not difficult, and "
            f"has {run.data['held_out']}. One video in five is held out."
        )
    judged = run.project.runs.filter(candidate__family=base.family, candidate__base=base.base)
    last = judged.exclude(result=None).order_by("id").last()
    if run.forced or last is None or last.candidate is None:
        return ""
    before = set(last.candidate.trained_on.values_list("pk", flat=True))
    newly_held_out = abs(run.data["held_out"] - last.data["held_out"])
    changes = max(len(labels - before), len(before - labels)) + newly_held_out
    if changes < (needed := changes_needed(len(before))):
        return f"Too little is new since {last.candidate.name}: {changes:,} labels, of the {needed:,} needed."
    return ""


def _write_manifest(candidate: Segmenter, selection: training_set.TrainingSet) -> None:
    """The file is stored last, so that whenever it exists it is complete and its labels are on record."""
    with media_files.work_folder("manifest") as folder:
        manifest.write(folder / weights.MANIFEST, selection.examples(footage.named))
        # An interrupted attempt may have recorded other labels.
        long_writes.delete(Segmenter.trained_on.through.objects.filter(segmenter=candidate))
        labels = [one.segmentation for one in selection.chosen]
        long_writes.in_steps(labels, lambda some: candidate.trained_on.add(*some))
        media_files.replace(folder / weights.MANIFEST, weights.stored_name(candidate.uuid, weights.MANIFEST))


def _train(run: TrainingRun, advance: queueing.OnProgress) -> None:
    candidate = run.candidate
    assert candidate
    if candidate.has_weights:
        return
    if not media_files.exists(weights.stored_name(candidate.uuid, weights.MANIFEST)):
        _write_manifest(candidate, training_set.select(run.project))
    unfinished = TrainingRun.objects.filter(pk=run.pk, ended_at=None)
    unfinished.update(state=State.TRAINING)
    base = candidate.traits.spec(candidate.base, settings)
    if candidate.traits.on_gpu:
        service_client.unload()
    done, saved_at = 0.0, 0.0

    def follow(updates: list[manifest.ProgressUpdate]) -> None:
        nonlocal done, saved_at
        for done, loss in updates:
            if loss is not None:  # a resumed run goes over its last steps again
                run.losses = [*(point for point in run.losses if point[0] < done), [done, loss]]
        if len(run.losses) > KEPT_LOSSES:
            run.losses = _thinned(run.losses)
        if updates and time.monotonic() - saved_at > 2:
            unfinished.update(losses=run.losses)
            saved_at = time.monotonic()
        advance(done)

    folder = weights.training_folder(candidate.uuid)
    with _examples_here(candidate, folder, lambda: advance(0)) as path:
        command = catalogue.training_command(base, path, folder / weights.MODEL)
        trainer.train(command, folder, follow)
    weights.keep(candidate.uuid)
    with transaction.atomic():
        unfinished.update(losses=run.losses, state=State.SCORING)
        candidate.has_weights = True
        candidate.save(update_fields=["has_weights"])


@contextmanager
def _examples_here(candidate: Segmenter, folder: Path, go_on: Callable[[], object]) -> Iterator[Path]:
    """Writes the frozen manifest with this machine's paths, in the folder that all nodes share."""
    (folder / weights.MODEL).mkdir(parents=True, exist_ok=True)
    path = folder / "examples.jsonl"
    with media_files.work_folder("manifest") as near, footage.lending_to(candidate.traits) as lend:

        def lent(example: Example) -> Example:
            go_on()
            return replace(example, footage=lend(footage.sha256_of(example.footage), example.footage.frames))

        frozen = media_files.fetch(weights.stored_name(candidate.uuid, weights.MANIFEST), near)
        try:
            manifest.write(path, map(lent, manifest.read(frozen)))
            yield path
        finally:
            path.unlink(missing_ok=True)


def _thinned(losses: list[list[float]]) -> list[list[float]]:
    """Keeps one point for each equal step of the training."""
    return list({round(point[0] * KEPT_LOSSES / 2): point for point in losses}.values())


def _decide(run: TrainingRun, advance: queueing.OnProgress) -> None:
    candidate, rival = run.candidate, segmenter_versions.active(run.project_id)
    assert candidate
    references = held_out.new_to([candidate, rival], held_out.references(run.project))
    theirs = _evaluate(rival, references, long_writes.part(advance, 0, 2))
    ours = _evaluate(candidate, references, long_writes.part(advance, 1, 2))
    found = _compare(ours, theirs)
    f1s = [score([pair for _, pair in scored])["boundary_f1"] for scored in (ours, theirs)]
    result = asdict(found) | dict(zip(("candidate_f1", "rival_f1"), f1s, strict=True))
    failures = candidate.prelabels.filter(verdict="").values_list("reason", flat=True)
    with transaction.atomic():
        objection = ""
        if len(failures) > MOST_FAILED_SHARE * len(references):
            objection = (
                f"It failed on {len(failures):,} of {len(references):,} held-out videos. {failures[0]}"
            )
        elif segmenter_versions.active(run.project_id) != rival:
            objection = "An admin changed the active version meanwhile."
        won = found.won and not objection
        reason = objection or found.outcome(candidate.name, rival.name, *f1s)
        state = State.PROMOTED if won else State.TURNED_DOWN
        promoted = retraining.end(run, state, reason, rival=rival, result=result) and won
        job = retraining.start_switch(None, candidate) if promoted else None
    if job:
        long_writes.begin(job, retraining.finish_switch)


def _evaluate(
    version: Segmenter, references: Sequence[held_out.Reference], advance: Callable[[float], object]
) -> Scored:
    """Runs the version on the held-out videos, and turns its snapping on if that scores clearly better."""
    known = set(version.prelabels.values_list("video", flat=True))
    for done, reference in enumerate(references):
        if reference.video not in known:
            advance(done / len(references))
            if video := Video.objects.filter(pk=reference.video, hold="").first():
                prelabels.make(version, video, lambda share: None)
    if version.snaps:  # the run that decided so may have been interrupted
        _snap(version)
    plain = held_out.predictions(version, references)
    if version.snaps or not version.traits.may_snap:
        return plain
    snapped = held_out.predictions(version, references, snapped=True)
    if not _compare(snapped, plain).won:
        return plain
    Segmenter.objects.filter(pk=version.pk).update(snaps=True)
    _snap(version)
    return snapped


def _snap(version: Segmenter) -> None:
    def exchange(pks: list[int]) -> None:
        for pk, other in Prelabel.objects.filter(pk__in=pks).values_list("pk", "snapped"):
            Prelabel.objects.filter(pk=pk).update(**other or {}, snapped=None)

    long_writes.over_rows(unused(version.prelabels.filter(snapped__isnull=False)), exchange)


def _compare(ours: Scored, theirs: Scored) -> F1Comparison:
    one, other = dict(ours), dict(theirs)
    shared = [video for video in one if video in other]
    return compare([one[video] for video in shared], [other[video] for video in shared])
