"""The processor time of scoring the suggestions, and of the calls around it, as a project grows tenfold."""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from statistics import median

import django

SLICE, OPEN_EVERY, HELD_OUT_EVERY = 1000, 7, 5


def add_videos(project, user, numbers: range) -> None:
    """Simulated videos of three events, with suggestions that are mostly right, and one person's answers."""
    from annotation import models
    from annotation.actions.segmenters import segmenter_versions
    from annotation.core.labels import label_sets
    from annotation.core.labels.camera import MOVES
    from annotation.models.segmenters import CPU_NAME
    from annotation.queries.labels.local_methods import edition_of, local_methods

    rng, version = random.Random(numbers.start), segmenter_versions.active(project.pk)
    methods, keys = local_methods(project.pk), list(project.questions.values_list("key", flat=True))

    def each(model, /, **fields):
        """A row for each video. A list gives each video's own value."""
        rows = (
            model(**{key: value[n] if isinstance(value, list) else value for key, value in fields.items()})
            for n in range(len(numbers))
        )
        return model.objects.bulk_create(rows)

    def event():
        return {key: rng.random() < 0.2 for key in keys} | {"camera": [rng.choice(MOVES)]}

    def contents(events):
        return [{"events": own, "global_prompt": {}} for own in events]

    held_out = [n % HELD_OUT_EVERY == 0 for n in numbers]
    sizes = {"size_bytes": 1, "width": 160, "height": 90, "frame_count": 500, "duration_us": 20_000_000}
    media = each(
        models.Media, sha256=[f"{n:064x}" for n in numbers], held_out=held_out, filmstrip={}, **sizes
    )
    videos = each(models.Video, project=project, name="take.mp4", media=media)
    frames = [sorted(rng.sample(range(1, 500), 2)) for _ in numbers]
    cuts = {
        "verdict": "multi-event",
        "frames": frames,
        "times_us": [[40_000 * f for f in own] for own in frames],
    }
    finals = each(models.Segmentation, video=videos, version=1, **cuts)
    prelabels = each(models.Prelabel, video=videos, segmenter=version, curve=bytes(200), **cuts)
    done = {"project": project, "video": videos, "slots": 1, "missing": 0, "free": 0}
    marked = each(models.Item, kind="boundaries", state="complete", **done)
    states = ["complete" if n % OPEN_EVERY else "open" for n in numbers]
    scope = {"events": [keys] * 3, "global_prompt": []}
    asked = each(models.Item, kind="questions", state=states, segmentation=finals, scope=scope, **done)

    truth = [[event() for _ in range(3)] for _ in numbers]
    guessed = [[one if rng.random() < 0.7 else event() for one in own] for own in truth]
    moves = contents([[{"camera": one["camera"]} for one in own] for own in guessed])
    local = {"model": CPU_NAME, "edition": edition_of(methods), "details": {"methods": methods}}
    each(models.Suggestion, item=asked, content=moves, **local)
    remote = each(models.Suggestion, item=asked, model="Simulated", content=contents(guessed))

    def answers(model, items, **fields):
        parts = each(models.Assignment, item=items, user=user, state="submitted", slot=0, slots=1)
        each(model, assignment=parts, author=user, guidelines_version=1, blind=True, **fields)

    def unless_held_out(rows):
        return [None if hidden else row for hidden, row in zip(held_out, rows, strict=True)]

    answers(models.Answer, marked, prelabel=unless_held_out(prelabels), **cuts)
    answers(models.LabelAnswer, asked, content=contents(truth), shown=unless_held_out(remote))
    settled = [label_sets.with_answers(label_sets.blank(3), one) for one in contents(truth)]
    labels = each(
        models.Labels, video=videos, segmentation=finals, item=asked, cause="majority", label_set=settled
    )
    for video, final, own in zip(videos, finals, labels, strict=True):
        models.Video.objects.filter(pk=video.pk).update(
            stage="final", phase="captions", final=final, labels=own
        )


def milliseconds(work: Callable[[], object], times: int) -> float:
    work()
    spent = []
    for _ in range(times):
        started = time.process_time()
        work()
        spent.append(1000 * (time.process_time() - started))
    return median(spent)


def measure(project, user) -> dict[str, float]:
    from annotation.actions.labels import suggestions
    from annotation.actions.segmenters import segmenter_versions
    from annotation.actions.suggestions import scoring, showing
    from annotation.queries.suggestions.track_records import reports

    work = user.assignments.filter(item__state="open", item__video__media__held_out=False).latest("id")
    version = segmenter_versions.active(project.pk)
    return {
        "The job that scores": milliseconds(lambda: scoring.score(project.pk, lambda share: None), 3),
        "The sweep for suggestions to make": milliseconds(suggestions.sweep, 5),
        "The sentences on Models": milliseconds(lambda: reports(version), 5),
        "A call for suggested answers": milliseconds(lambda: showing.show(user, work.pk), 50),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suggestions", description=__doc__)
    parser.add_argument("--videos", type=int, default=70_000, metavar="N")
    videos = parser.parse_args().videos
    with tempfile.TemporaryDirectory(prefix="benchmark-suggestions-") as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"LONGTAKE_DATA": folder, "DJANGO_SETTINGS_MODULE": "annotation.config.settings"}
        django.setup()
        from django.db import transaction

        from annotation.actions import accounts, projects
        from annotation.management.base import migrate

        migrate()
        project = projects.ensure_project("benchmark")
        user, found = accounts.ensure_member(project, "Simulated", "annotator"), []
        for numbers in (range(videos // 10), range(videos // 10, videos)):
            for start in range(0, len(numbers), SLICE):
                with transaction.atomic():
                    add_videos(project, user, numbers[start : start + SLICE])
            found.append(measure(project, user))
    print(f"| Work | {videos // 10:,} videos | {videos:,} videos | Ratio |\n|---|---|---|---|")
    for name in found[0]:
        few, many = (one[name] for one in found)
        print(f"| {name} | {few:,.1f} ms | {many:,.1f} ms | {many / few:.1f} |")


if __name__ == "__main__":
    main()
