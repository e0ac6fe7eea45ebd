"""A stored video as a segmenter reads it. Its features lie beside its files, and so are erased with them."""

import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from annotation.adapters.ffmpeg import proxy
from annotation.adapters.storage import media_files
from annotation.core.time import FrameTable
from segmentation_model import camera
from segmentation_model.catalogue import Family
from segmentation_model.interface import Footage

FEATURES = "features"
PREVIEW_FEATURES = f"{FEATURES}/preview"  # apart, so that they never stand in for the proxy's
PARTIAL = ".part"  # the suffix of features that are being written
ABANDONED_AFTER_S = 3600

Lend = Callable[[str, FrameTable], Footage]


def named(sha256: str, frames: FrameTable, from_preview: bool = False) -> Footage:
    """The footage with storage names in place of paths, so that it means the same on every machine."""
    parts = (proxy.PREVIEW, PREVIEW_FEATURES) if from_preview else (proxy.PROXY, FEATURES)
    video, cache = (Path(media_files.media_name(sha256, part)) for part in parts)
    return Footage(video, frames, cache)


def sha256_of(footage: Footage) -> str:
    return footage.path.parent.name


def in_place(sha256: str, frames: FrameTable, from_preview: bool = False) -> Footage:
    """The footage where it is stored. Use this only if `media_files.on_disk()`."""
    names = named(sha256, frames, from_preview)
    video, cache = media_files.local(str(names.path)), media_files.local(str(names.cache))
    for partial in cache.glob(f"*{PARTIAL}"):
        with suppress(FileNotFoundError):
            if partial.stat().st_mtime < time.time() - ABANDONED_AFTER_S:
                partial.unlink()
    return Footage(video, frames, cache)


@contextmanager
def lending(
    pictures: bool = True, from_preview: bool = False, needs: Collection[str] | None = None
) -> Iterator[Lend]:
    """Yields a function that makes a video readable on this machine until the block ends.

    `needs` names the files of features that will be read, by default the CPU segmenter's. With S3, those are
    downloaded, and so is the video unless `pictures` is off and all of them are stored. Any features that are
    computed meanwhile are uploaded at the end.
    """
    if media_files.on_disk():
        media_files.check()
        yield lambda sha256, frames: in_place(sha256, frames, from_preview)
        return
    wanted = [_cpu_features()] if needs is None else needs
    lent: dict[str, tuple[Footage, set[str]]] = {}
    with media_files.work_folder("footage") as folder:

        def lend(sha256: str, frames: FrameTable) -> Footage:
            names = named(sha256, frames, from_preview)
            video, cache = folder / sha256 / proxy.PROXY, folder / sha256 / FEATURES
            if sha256 not in lent:
                cache.mkdir(parents=True)
                lent[sha256] = names, {one for one in wanted if _fetched(names.cache / one, cache / one)}
            if pictures or not lent[sha256][1].issuperset(wanted):
                video = media_files.fetch(str(names.path), folder, f"A video's {names.path.stem}")
            return Footage(video, frames, cache)

        yield lend
        for sha256, (names, stored) in lent.items():
            for file in (folder / sha256 / FEATURES).iterdir():
                if file.is_file() and file.suffix != PARTIAL and file.name not in stored:
                    with media_files.content_lock(sha256):
                        if media_files.exists(str(names.path)):  # unless it was erased meanwhile
                            media_files.keep(file, str(names.cache / file.name))


def lending_to(family: Family, from_preview: bool = False) -> AbstractContextManager[Lend]:
    """Lends what a segmenter reads. Every pre-label's curve of change comes from the CPU features."""
    return lending(family.reads_pictures, from_preview, [_cpu_features(), *family.feature_files])


def lending_for_camera() -> AbstractContextManager[Lend]:
    return lending(pictures=False, needs=[_cpu_features(), camera.NAME])


def _cpu_features() -> str:
    from segmentation_model.cpu.features import NAME  # OpenCV is slow to load

    return NAME


def _fetched(name: Path, target: Path) -> bool:
    """Whether that file of features is stored and whole. If so, it is now at `target`."""
    with suppress(FileNotFoundError):
        media_files.copy_out(str(name), target)
        with target.open("rb") as file:
            if features_are_whole(iter(lambda: file.read(media_files.BLOCK_BYTES), b"")):
                return True
    target.unlink(missing_ok=True)
    return False


def features_are_whole(blocks: Iterable[bytes]) -> bool:
    """A complete file of features ends with the CRC-32 of all its other bytes."""
    checksum, tail = 0, b""
    for block in blocks:
        joined = tail + block
        checksum, tail = zlib.crc32(joined[:-4], checksum), joined[-4:]
    return tail == checksum.to_bytes(4)
