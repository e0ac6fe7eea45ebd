"""Lists the files under a user's folder or S3 prefix, one folder at a time."""

import os
import posixpath
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.conf import settings

from annotation.adapters.storage import media_files
from annotation.adapters.user_files import reading
from annotation.adapters.user_files.reading import State
from annotation.adapters.videos import PREVIEW_SUFFIXES, possible_originals
from annotation.core.videos.downloads import INFO_JSON, leftovers

SYSTEM_LITTER = {".ds_store", "thumbs.db", "desktop.ini"}
COMPANIONS = (".llc", ".thm")  # LosslessCut's projects, and cameras' thumbnails
# With a head start, a folder with more entries than this gives the videos among them before it is read on.
HEAD_START = 500
SURELY_VIDEOS = (".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi", ".mts", ".mxf")

MayRead = Callable[[str], bool]


class Entry(NamedTuple):
    location: str
    is_folder: bool = False
    listed_state: State | None = None  # S3 gives it with the name

    @property
    def name(self) -> str:
        return self.location.rpartition("/")[2]

    def state(self) -> State:
        return self.listed_state or reading.state(self.location)


def files_in_folder(root: Path) -> Iterator[Path]:
    """Every file under `root` in name order, following each link once. Unreadable folders are yielded too."""
    return (Path(entry.location) for files, _ in _folders(str(root), None, False) for entry in files)


def files_to_add(root: str, may_read: MayRead | None = None, head_start: bool = False) -> Iterator[Entry]:
    """The files under `root`, apart from what cameras and other programs leave beside the videos.

    `may_read` is asked about each symbolic link. With `head_start`, the first videos of a very large folder
    come before the rest of it has been read, and so not in name order.
    """
    present, given, beside = set[str](), set[str](), set[str]()

    def is_preview(location: str) -> bool:
        is_suspect = location.lower().endswith(PREVIEW_SUFFIXES)
        videos = possible_originals(PurePosixPath(location)) if is_suspect else []
        return any(str(video) in present for video in videos)

    for files, is_whole in _folders(root, may_read, head_start):
        if not is_whole:
            first = [entry for entry in files if _is_surely_a_video(entry)]
            given = {entry.location for entry in first}
            # Their .info.json files must not wait for their turn among all the others.
            beside = {entry.location.rpartition(".")[0] + INFO_JSON for entry in first}
            yield from first
            continue
        present.update(posixpath.normpath(entry.location.lower()) for entry in files)
        left = leftovers([entry.name for entry in files])
        for entry in sorted(files, key=lambda entry: entry.location not in beside):
            is_companion = entry.location.lower().endswith(COMPANIONS) or is_preview(entry.location)
            if not is_companion and entry.name not in left and entry.location not in given:
                yield entry


def own_places() -> list[str]:
    """Where Longtake keeps its own files, which are never part of a user's folder."""
    store = str(media_files.local("")) if media_files.on_disk() else media_files.place()
    return [str(settings.DATA_DIR.resolve()), store]


def resolved(location: str) -> str:
    return location if reading.on_s3(location) else os.path.realpath(location)


def _is_surely_a_video(entry: Entry) -> bool:
    """Whether it can be added without knowing what else is in its folder."""
    name = entry.name.lower()
    return name.endswith(SURELY_VIDEOS) and name.count(".") == 1


def _folders(root: str, may_read: MayRead | None, head_start: bool) -> Iterator[tuple[list[Entry], bool]]:
    """The files of each folder in name order, and whether they are all of them or only a head start."""
    seen, folders = set(own_places()), [root]
    while folders:
        folder = folders.pop()
        if resolved(folder) in seen:
            continue
        seen.add(resolved(folder))
        try:
            unread = _entries(folder, may_read)
            entries = list(islice(unread, HEAD_START))
            if head_start and len(entries) == HEAD_START:
                yield _files(entries), False
            entries += unread
        except OSError:  # ingesting the folder gives the user the cause
            yield [Entry(folder)], True
            continue
        inner = [entry.location for entry in entries if entry.is_folder and not entry.name.startswith(".")]
        folders += sorted(inner, reverse=True)
        yield _files(entries), True


def _files(entries: list[Entry]) -> list[Entry]:
    def is_litter(name: str) -> bool:
        return name.lower() in SYSTEM_LITTER or name.startswith("._")

    return sorted(entry for entry in entries if not entry.is_folder and not is_litter(entry.name))


def _entries(folder: str, may_read: MayRead | None) -> Iterator[Entry]:
    if reading.on_s3(folder):
        bucket, key = reading.bucket_and_key(folder)
        for name, version in bucket.entries(key):
            yield Entry(f"{folder}/{name}", not version, State.of_object(*version) if version else None)
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_symlink():
                yield Entry(entry.path, entry.is_dir())
            elif may_read is None or may_read(entry.path):
                yield Entry(entry.path, os.path.isdir(entry.path))  # noqa: PTH112 (this one never raises)
