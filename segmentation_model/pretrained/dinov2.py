"""Running the frozen DINOv2-small. Only a process that has to compute features imports this."""

from functools import lru_cache

import numpy as np
import torch
from transformers import Dinov2Model
from transformers.utils import logging

from segmentation_model.pretrained.device import best_device
from segmentation_model.pretrained.weights import DINO

MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's colours, as in its training


@lru_cache(maxsize=1)
def _model() -> Dinov2Model:
    logging.disable_progress_bar()
    return Dinov2Model.from_pretrained(DINO.path(), local_files_only=True).to(best_device()).eval()


@torch.inference_mode()
def tokens(pictures: np.ndarray) -> np.ndarray:
    """For each RGB picture, the class token and then each patch's token, all of length 1."""
    model = _model()
    colours = torch.from_numpy(pictures).to(model.device) / 255
    standard = (colours - colours.new_tensor(MEAN)) / colours.new_tensor(DEVIATION)
    found = model(standard.permute(0, 3, 1, 2)).last_hidden_state
    return np.asarray(torch.nn.functional.normalize(found, dim=-1).cpu())
