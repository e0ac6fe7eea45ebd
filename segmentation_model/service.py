"""A process that keeps one model loaded, and answers requests in JSON lines until its input closes.

Being separate from the worker, it can run at low priority, crash without harm, and free a GPU by exiting.
"""

import json
import os
import sys
from functools import lru_cache
from typing import Any

from annotation.core.errors import LongtakeError
from annotation.core.heads.descriptions import packed
from segmentation_model import manifest
from segmentation_model.camera.moves import camera_moves
from segmentation_model.catalogue import FAMILIES, load
from segmentation_model.cpu.changes import change_curve, snap
from segmentation_model.interface import BadPrediction, Footage, LoadedModel, OnProgress, Spec
from segmentation_model.pretrained import overlap
from segmentation_model.pretrained.embeddings import descriptions

Json = dict[str, Any]


@lru_cache(maxsize=1)
def _loaded(spec_json: str) -> LoadedModel:
    return load(Spec(**json.loads(spec_json)))


def _answer(request: Json, footage: Footage, on_progress: OnProgress) -> Json:
    if request["action"] == "moves":
        return {"moves": [event.to_json() for event in camera_moves(footage, request["boundaries_us"])]}
    if request["action"] == "describe":
        described = descriptions(footage, request["spans_us"], on_progress, request["most"])
        return {"descriptions": [None if one is None else packed(one).hex() for one in described]}
    if request["action"] == "appearance":
        return {"appearance": overlap.appearance(footage, on_progress).hex()}
    if request["action"] == "overlap":
        return {"share": overlap.paper_share(footage, manifest.unpacked(request["other"]))}
    model = _loaded(json.dumps(request["spec"]))
    try:
        found = model.segment(footage, on_progress)
    except BadPrediction as failure:
        return {"failure": str(failure), "curve": change_curve(footage).hex()}
    snapped = vars(snap(footage, found)) if FAMILIES[request["spec"]["family"]].may_snap else None
    return {"found": vars(found), "snapped": snapped, "curve": change_curve(footage).hex()}


def _main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that nothing a library prints is taken for a reply

    def say(**reply: object) -> None:
        print(json.dumps(reply), file=replies, flush=True)

    for request in map(json.loads, sys.stdin):
        footage = manifest.unpacked(request["footage"])
        try:
            say(result=_answer(request, footage, lambda share: say(progress=share)))
        except (LongtakeError, OSError) as error:
            say(error=str(error))


if __name__ == "__main__":
    _main()
