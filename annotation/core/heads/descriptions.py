"""A description is the numbers from which a head judges an event or a whole video."""

import numpy as np

EMBEDDING = 768
LENGTH = EMBEDDING + 1
STORED = np.dtype("<f2")


def describe(embeddings: np.ndarray) -> np.ndarray:
    """What the pictures show on average, and then how much the last differs from the first."""
    rows = embeddings.astype(np.float32)
    return np.append(mean_direction(rows), np.linalg.norm(rows[-1] - rows[0]))


def mean_direction(embeddings: np.ndarray) -> np.ndarray:
    mean = embeddings.mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean))


def packed(numbers: np.ndarray) -> bytes:
    return numbers.astype(STORED).tobytes()


def unpacked(data: bytes | memoryview) -> np.ndarray:
    return np.frombuffer(data, STORED).astype(np.float32)
