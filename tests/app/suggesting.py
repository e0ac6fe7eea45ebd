"""Stores suggestions as if models had made them, for videos without files."""

from annotation.actions.segmenters import segmenter_versions
from annotation.models import Prelabel, Suggestion
from annotation.models.segmenters import CPU_NAME
from annotation.queries.labels.local_methods import edition_of, local_methods

FRAME_US = 40_000


def suggest_boundaries(video, *frames, version=None):
    return Prelabel.objects.create(
        video=video,
        segmenter=version or segmenter_versions.active(video.project_id),
        verdict="multi-event" if frames else "single-event",
        frames=frames,
        times_us=[frame * FRAME_US for frame in frames],
        confidences=[0.8] * len(frames),
        multi=0.8,
    )


def suggest_answers(video, events, model="stand-in", **fields):
    item = video.items.filter(kind="questions").latest("id")
    content = {"events": events, "global_prompt": {}}
    return Suggestion.objects.create(item=item, model=model, content=content, **fields)


def suggest_moves(video, *moves):
    """As the local method does, with one move for each event."""
    methods, events = local_methods(video.project_id), [{"camera": [move]} for move in moves]
    return suggest_answers(video, events, CPU_NAME, edition=edition_of(methods), details={"methods": methods})


def promote(team):
    """Puts a new version of the segmenter in use."""
    active = segmenter_versions.active(team.project.pk)
    version = segmenter_versions.add(team.project.pk, family=active.family, trained=True)
    segmenter_versions.activate(None, version)
    return version
