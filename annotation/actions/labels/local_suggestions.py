"""The answers that this machine suggests by itself, without an endpoint: camera moves and attributes."""

from typing import Any

from django.db import transaction

from annotation.actions.heads import attributes
from annotation.actions.jobs import queueing
from annotation.adapters.segmenters import footage, service_client
from annotation.core.labels import label_sets
from annotation.core.labels.label_sets import EVENTS, Content
from annotation.core.labels.questions import CAMERA
from annotation.core.suggestions.answers import CHANCES, METHODS
from annotation.models import Item
from annotation.models.segmenters import CPU_NAME
from annotation.queries.labels.label_queries import scope_of
from annotation.queries.labels.local_methods import edition_of, local_methods
from annotation.queries.labels.suggestions import unseen
from annotation.queries.videos.video_list import frame_table


def suggest(item_id: int, on_progress: queueing.OnProgress) -> None:
    """Replaces what earlier methods made. A finished item gets a suggestion too, so that it can be scored."""
    item = Item.objects.select_related("video__media", "segmentation").get(pk=item_id)
    methods = local_methods(item.project_id)
    edition, earlier = edition_of(methods), item.suggestions.filter(model=CPU_NAME, is_copy=False)
    idle = item.state in (Item.State.PAUSED, Item.State.SHELVED) or item.video.withdrawn
    if idle or earlier.filter(edition=edition).exists():
        return
    content, details = suggested(item, on_progress)
    with transaction.atomic():
        unseen(earlier).delete()
        earlier.update(is_copy=True)  # before there were copies, answers referred to the suggestion itself
        details[METHODS] = methods | details[METHODS]  # a new version may have come into use meanwhile
        item.suggestions.create(model=CPU_NAME, edition=edition, content=content, details=details)


def suggested(
    item: Item, on_progress: queueing.OnProgress = lambda share: None
) -> tuple[Content, dict[str, Any]]:
    """The suggestion's content and details."""
    assert item.segmentation
    asked = scope_of(item)[EVENTS]
    seen = attributes.suggested(item, on_progress)
    parts: list[dict[str, Any]] = [*seen.answers, {}]
    camera: list[dict[str, Any] | None] = [None] * len(asked)
    if any(CAMERA in keys for keys in asked):
        with footage.lending_for_camera() as lend:
            lent = lend(item.video.sha256, frame_table(item.video.sha256))
            found = service_client.camera_moves(lent, item.segmentation.times_us)
        for index, evidence in enumerate(found):
            if CAMERA in asked[index] and not evidence.unknown:
                parts[index][CAMERA], camera[index] = evidence.moves, evidence.to_json()
    return label_sets.from_parts(parts), {"camera": camera, CHANCES: seen.chances, METHODS: seen.methods}
