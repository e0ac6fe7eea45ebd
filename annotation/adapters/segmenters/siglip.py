"""Having SigLIP 2 describe stored videos and embed phrases. Both happen in other processes."""

import json
import subprocess
import sys
from collections.abc import Sequence

import numpy as np

from annotation.adapters.segmenters import footage, service_client
from annotation.core.errors import ToolFailure
from annotation.core.heads.descriptions import unpacked
from annotation.core.labels.label_sets import Span
from annotation.core.time import FrameTable
from segmentation_model.interface import OnProgress
from segmentation_model.pretrained.pictures import MOST, MOST_OF_A_PREVIEW, NAME


def describe(
    sha256: str,
    frames: FrameTable,
    spans_us: Sequence[Span],
    on_progress: OnProgress = lambda share: None,
    from_preview: bool = False,
) -> list[np.ndarray | None]:
    """A description of each span, or None where no picture was taken near it."""
    most = MOST_OF_A_PREVIEW if from_preview else MOST
    with footage.lending(pictures=False, from_preview=from_preview, needs=[NAME]) as lend:
        found = service_client.describe(lend(sha256, frames), spans_us, most, on_progress)
    return [unpacked(one) if one else None for one in found]


def embed(phrases: Sequence[str]) -> dict[str, np.ndarray]:
    command = [sys.executable, "-P", "-m", "segmentation_model.pretrained.siglip"]
    done = subprocess.run(command, input=json.dumps(phrases), capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or "It may have run out of memory."
        raise ToolFailure(f"SigLIP 2 could not read the questions. {cause}")
    return dict(zip(phrases, np.array(json.loads(done.stdout.splitlines()[-1])), strict=True))
