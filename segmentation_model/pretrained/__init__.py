"""The pretrained models, DINOv2 and SigLIP 2, which need the `models` extra."""

import os

# By default torch's threads spin while they wait for each other, which takes up to three times the CPU on a
# machine that is also serving pages. OpenMP reads this once, so it must be set before torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
