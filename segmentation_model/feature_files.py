"""What is computed once for a video: rows of one type, in a file that ends with their checksum."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np

from segmentation_model.interface import OnProgress

CHUNK = 2048  # rows that are in memory at once
ROWS_BETWEEN_REPORTS = 32


@dataclass(frozen=True)
class Features:
    path: Path  # its name carries a number, which rises whenever the rows change their meaning
    row: np.dtype
    count: int

    def read(self, start: int, stop: int) -> np.ndarray:
        """Not memory-mapped, since mapped pages would add up over a long video."""
        return np.fromfile(self.path, self.row, stop - start, offset=start * self.row.itemsize)

    def chunks(self, start: int = 0, stop: int | None = None) -> Iterator[tuple[int, int]]:
        return chunks(start, self.count if stop is None else stop)

    def intact(self) -> bool:
        try:
            with self.path.open("rb") as file:
                checksum = 0
                for start, stop in self.chunks():
                    checksum = zlib.crc32(file.read((stop - start) * self.row.itemsize), checksum)
                return file.read(5) == checksum.to_bytes(4)
        except FileNotFoundError:
            return False


def chunks(start: int, stop: int) -> Iterator[tuple[int, int]]:
    return ((first, min(first + CHUNK, stop)) for first in range(start, stop, CHUNK))


def cached(
    features: Features,
    compute: Callable[[], Iterable[np.ndarray]],
    on_progress: OnProgress = lambda share: None,
) -> Features:
    """Writes the file unless it is intact. `compute` yields the `features.count` rows, one at a time."""
    if features.intact():
        return features
    features.path.parent.mkdir(parents=True, exist_ok=True)
    partial = features.path.with_name(f"{uuid4().hex}.part")
    try:
        with partial.open("wb") as file:
            checksum = 0
            for number, row in enumerate(compute()):
                file.write(data := row.tobytes())
                checksum = zlib.crc32(data, checksum)
                if number % ROWS_BETWEEN_REPORTS == 0:
                    on_progress(number / features.count)
            file.write(checksum.to_bytes(4))
        partial.replace(features.path)
    finally:
        partial.unlink(missing_ok=True)
    return features
