"""Downloading the pretrained models' weights. Hugging Face's own client starts an interrupted file again."""

import os
import shutil
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import httpx2
from filelock import FileLock

from annotation.adapters.storage.disk import sync
from annotation.adapters.storage.media_files import sha256_of
from annotation.core.errors import ToolFailure
from segmentation_model.pretrained.weights import File, Weights

HUB = "https://huggingface.co"
WAIT_S = 300  # a mirror may fetch a whole file before it sends any of it

OnBytes = Callable[[int], object]


def hub() -> str:
    return os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or HUB


def altered(model: Weights) -> list[File]:
    """The files that have the right size and the wrong checksum."""
    present = [file for file in model.files if file not in model.missing()]
    return [file for file in present if sha256_of(model.folder / file.name) != file.sha256]


def download(model: Weights, file: File, on_bytes: OnBytes) -> None:
    """Continues any earlier attempt. The file gets its name only once its checksum is right.

    `on_bytes` is told how much of the file is here.
    """
    target, partial = model.folder / file.name, model.folder / f"{file.name}.part"
    model.folder.mkdir(parents=True, exist_ok=True)
    with FileLock(model.folder / ".lock"):
        if file not in model.missing() and sha256_of(target) == file.sha256:  # another command was first
            return
        partial.touch()
        if (lacking := file.size - partial.stat().st_size) > shutil.disk_usage(model.folder).free:
            raise ToolFailure(
                f"The disk of {model.folder} has no room for {lacking / 1e6:,.0f} MB more. "
                "Free some space, or name another folder in LONGTAKE_WEIGHTS."
            )
        if lacking > 0:
            try:
                _fetch(f"{hub()}/{model.repository}/resolve/{model.revision}", file, partial, on_bytes)
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise _failure(model, file, str(error) or type(error).__name__) from None
        if sha256_of(partial) != file.sha256:
            partial.unlink()
            raise _failure(model, file, "What arrived has the wrong checksum, and was deleted")
        sync(partial)
        partial.replace(target)


def _fetch(folder_url: str, file: File, partial: Path, on_bytes: OnBytes) -> None:
    start = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    url = f"{folder_url}/{file.name}"
    with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=WAIT_S) as reply:
        if not reply.is_success:
            raise httpx2.HTTPError(f"It answered {reply.status_code} {reply.reason_phrase}")
        with partial.open("ab" if reply.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as kept:
            for block in reply.iter_bytes():
                kept.write(block)
                on_bytes(kept.tell())
                if kept.tell() > file.size:
                    break


def _failure(model: Weights, file: File, cause: str) -> ToolFailure:
    return ToolFailure(
        f"{model.title}'s {file.name} could not be downloaded from {hub()}. {cause.rstrip('.')}.\n"
        "Run the command again to continue. On a machine without a network, name a folder in "
        "LONGTAKE_WEIGHTS that `longtake models download` has filled elsewhere."
    )
