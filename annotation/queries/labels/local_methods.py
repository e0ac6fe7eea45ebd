"""Which of this machine's own methods suggests the answers to each question."""

import hashlib
import json
from collections.abc import Mapping

from annotation.core.labels.questions import CAMERA
from annotation.queries.heads import attribute_methods

# Suggestions are scored by these names, so a name must change whenever its method does.
GEOMETRY = "Camera geometry"


def local_methods(project_id: int) -> dict[str, str]:
    """The name of the method in use, by the question's key. Every call for a suggestion reads it."""
    return {CAMERA: GEOMETRY} | attribute_methods(project_id)


def edition_of(methods: Mapping[str, str]) -> str:
    """A digest by which the database can find the suggestions that other methods made."""
    return hashlib.sha256(json.dumps(sorted(methods.items())).encode()).hexdigest()[:16]
