"""The client of `segmentation_model.service`. Each worker starts that process once, and keeps it."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from annotation.core.boundaries.answers import Verdict
from annotation.core.errors import ToolFailure
from annotation.core.labels.camera_evidence import CameraEvidence
from segmentation_model import manifest
from segmentation_model.catalogue import FAMILIES
from segmentation_model.interface import Footage, OnProgress, Prediction, Spec

LOWEST_PRIORITY = 19


@dataclass(frozen=True)
class SegmenterOutput:
    found: Prediction | None  # None if the model failed
    snapped: Prediction | None  # None if the family does not snap
    failure: str
    curve: bytes  # how much the picture changes


class _ServiceProcess:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.spec: Spec | None = None
        self._process: subprocess.Popen[str] | None = None

    def ask(self, action: str, footage: Footage, on_progress: OnProgress, **rest: object) -> dict[str, Any]:
        request = json.dumps({"action": action, "footage": manifest.packed(footage), **rest})
        with self.lock:
            try:
                reply = self._exchange(request, on_progress)
            except BaseException:
                self.stop()  # or the next request would get this one's reply
                raise
        if "error" in reply:
            raise ToolFailure(reply["error"])
        return dict(reply["result"])

    def stop(self) -> None:
        process, self._process, self.spec = self._process, None, None
        if process:
            process.kill()
            process.communicate()

    def _exchange(self, request: str, on_progress: Callable[[float], object]) -> dict[str, Any]:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", "segmentation_model.service"]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            )
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.pid, LOWEST_PRIORITY)
        assert self._process.stdin and self._process.stdout
        print(request, file=self._process.stdin, flush=True)
        for reply in map(json.loads, self._process.stdout):
            if "progress" not in reply:
                return dict(reply)
            on_progress(reply["progress"])
        raise ToolFailure("The segmenter's process stopped. It may have run out of memory; see the log.")


_service = _ServiceProcess()
atexit.register(_service.stop)


def segment(spec: Spec, footage: Footage, on_progress: OnProgress) -> SegmenterOutput:
    with _service.lock:
        if _service.spec and _service.spec != spec and FAMILIES[_service.spec.family].on_gpu:
            _service.stop()  # two would not fit on the GPUs
        _service.spec = spec
        reply = _service.ask("segment", footage, on_progress, spec=vars(spec))
    found, snapped = (
        Prediction(**fields | {"verdict": Verdict(fields["verdict"])}) if fields else None
        for fields in (reply.get("found"), reply.get("snapped"))
    )
    return SegmenterOutput(found, snapped, reply.get("failure", ""), bytes.fromhex(reply["curve"]))


def camera_moves(footage: Footage, boundaries_us: Sequence[int]) -> list[CameraEvidence]:
    reply = _service.ask("moves", footage, lambda share: None, boundaries_us=boundaries_us)
    return [CameraEvidence.from_json(event) for event in reply["moves"]]


def describe(
    footage: Footage, spans_us: Sequence[tuple[int, int]], most: int, on_progress: OnProgress
) -> list[bytes | None]:
    reply = _service.ask("describe", footage, on_progress, spans_us=spans_us, most=most)
    return [bytes.fromhex(one) if one else None for one in reply["descriptions"]]


def appearance(footage: Footage, on_progress: OnProgress) -> bytes:
    return bytes.fromhex(_service.ask("appearance", footage, on_progress)["appearance"])


def paper_share(footage: Footage, other: Footage) -> float:
    return float(_service.ask("overlap", footage, lambda share: None, other=manifest.packed(other))["share"])


def unload() -> None:
    with _service.lock:
        _service.stop()
