"""Where the pretrained models run."""

import torch


def best_device() -> torch.device:
    """An NVIDIA GPU or Apple's if torch finds one, and otherwise the CPU."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
