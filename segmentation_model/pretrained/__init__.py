"""The pretrained models, DINOv2 and SigLIP 2, which need the `models` extra."""
