"""SigLIP 2's two towers, which put pictures and phrases into one space. Each is loaded without the other.

Run as a program, it turns a JSON list of phrases into their embeddings and exits. The text tower takes
1.1 GB and is seldom needed, so no lasting process loads it.
"""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer, SiglipTextModel, SiglipVisionModel
from transformers.utils import logging

from segmentation_model.pretrained.device import best_device
from segmentation_model.pretrained.weights import SIGLIP
from segmentation_model.sampling import Picture

BATCH = 4
TOKENS = 64


def embed_pictures(pictures: Iterable[Picture]) -> Iterator[np.ndarray]:
    tower, rest = _vision_tower(), iter(pictures)
    while batch := list(islice(rest, BATCH)):
        pixels = torch.from_numpy(np.stack(batch)).to(tower.device).permute(0, 3, 1, 2)
        yield from _embedded(tower, pixel_values=pixels / 127.5 - 1)


def embed_phrases(phrases: Sequence[str]) -> Iterator[np.ndarray]:
    """The tower was trained on small letters, padded to one length, and gives nonsense for anything else."""
    tokenizer, tower = _loaded(AutoTokenizer), _loaded(SiglipTextModel).to(best_device())
    for start in range(0, len(phrases), BATCH):
        batch = [phrase.lower() for phrase in phrases[start : start + BATCH]]
        tokens = tokenizer(
            batch, padding="max_length", max_length=TOKENS, truncation=True, return_tensors="pt"
        )
        yield from _embedded(tower, input_ids=tokens["input_ids"].to(tower.device))


@cache
def _vision_tower() -> Any:
    return _loaded(SiglipVisionModel).to(best_device())


def _loaded(part: Any) -> Any:
    logging.disable_progress_bar()
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # or it lists all the weights of the other tower as unexpected
    try:
        return part.from_pretrained(SIGLIP.path(), local_files_only=True)
    finally:
        logging.set_verbosity(verbosity)


@torch.inference_mode()
def _embedded(tower: Any, **inputs: torch.Tensor) -> np.ndarray:
    return np.asarray(torch.nn.functional.normalize(tower(**inputs).pooler_output, dim=-1).cpu())


if __name__ == "__main__":
    print(json.dumps([row.tolist() for row in embed_phrases(json.load(sys.stdin))]))
