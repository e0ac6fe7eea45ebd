"""What the Models page and the API say of the pretrained models."""

from typing import Any

from django.conf import settings

from annotation.actions.segmenters import segmenter_versions
from annotation.queries.videos.near_duplicates import unaudited
from segmentation_model.catalogue import BUILT_IN, PRETRAINED
from segmentation_model.pretrained.weights import MODELS


def offer(project_id: int) -> dict[str, Any]:
    """Creates the rows of the versions to choose from, so call it before listing the versions."""
    families = (PRETRAINED, BUILT_IN) if settings.PRETRAINED else ()
    return {
        "on": settings.PRETRAINED,
        "obstacle": settings.PRETRAINED_OBSTACLE,
        "weights": [{"title": model.title, "megabytes": round(model.size / 1e6)} for model in MODELS],
        "choices": [segmenter_versions.latest_of(project_id, family) for family in families],
        "unaudited": unaudited().filter(project=project_id).count() if settings.PRETRAINED else 0,
    }
