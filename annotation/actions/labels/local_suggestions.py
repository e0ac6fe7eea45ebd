"""The answers that this machine suggests by itself, without an endpoint: each event's camera moves."""

from typing import Any

from annotation.adapters.segmenters import footage, service_client
from annotation.core.labels import label_sets
from annotation.core.labels.label_sets import EVENTS
from annotation.core.labels.questions import CAMERA
from annotation.models import Item, Suggestion
from annotation.models.segmenters import CPU_NAME
from annotation.queries.labels.label_queries import scope_of
from annotation.queries.videos.video_list import frame_table


def suggest(item: Item) -> None:
    assert item.segmentation
    asked = scope_of(item)[EVENTS]
    parts: list[dict[str, Any]] = [{} for _ in range(len(asked) + 1)]
    camera: list[dict[str, Any] | None] = [None] * len(asked)
    if any(CAMERA in keys for keys in asked):
        with footage.lending(pictures=False) as lend:
            lent = lend(item.video.sha256, frame_table(item.video.sha256))
            found = service_client.camera_moves(lent, item.segmentation.times_us)
        for index, evidence in enumerate(found):
            if CAMERA in asked[index]:
                parts[index][CAMERA], camera[index] = evidence.moves, evidence.to_json()
    made = {"content": label_sets.from_parts(parts), "details": {"camera": camera}}
    Suggestion.objects.get_or_create(item=item, model=CPU_NAME, defaults=made)
