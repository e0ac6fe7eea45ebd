"""One tiny base model, and one two-rank ZeRO-3 run over it, which every test shares."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
import pytest
import torch
from django.core.management import call_command

from segmentation_model import manifest
from segmentation_model.pretrained import weights
from segmentation_model.qwen import checkpoints
from segmentation_model.qwen.launch import training_command
from segmentation_model.qwen.recipe import read_recipe
from tests.ml import tiny

UMASK = 0o027
RANKS = min(torch.cuda.device_count() or 2, 2)  # NCCL allows only one rank on a GPU

torch.set_num_threads(1)  # tensors this small only wait for more threads


@dataclass
class Launch:
    reports: list = field(default_factory=list)  # share and loss
    addresses: set = field(default_factory=set)  # on which its processes listened
    ranks: list = field(default_factory=list)


@dataclass
class TrainingRun:
    folder: Path
    killed: Launch
    resumed: Launch


@pytest.fixture(scope="session")
def pretrained_weights():
    """The real DINOv2 and SigLIP 2, downloaded into this user's usual folder the first time."""
    if weights.obstacle():
        call_command("models", "download")


@pytest.fixture(scope="session")
def base_model(tmp_path_factory):
    return tiny.make_base(tmp_path_factory.mktemp("base"))


@pytest.fixture
def base_copy(base_model, tmp_path):
    return shutil.copytree(base_model, tmp_path / "base")


@pytest.fixture(scope="session")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.json"
    return read_recipe(str(tiny.make_recipe(path, accumulation=6 // RANKS)))  # a step sees all six examples


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    learnt = {name: tiny.make_video(folder / f"{name}.mp4", name) for name in tiny.ANSWERS}
    return learnt | {"disputed": tiny.coloured(folder / "disputed.mp4", ["yellow"] * tiny.SECONDS)}


@pytest.fixture(scope="session")
def examples(videos):
    disputed = [
        tiny.example(videos["disputed"], "single", 0.9),
        tiny.example(videos["disputed"], "early", 0.3),
    ]
    return [tiny.example(videos[name], name) for name in tiny.ANSWERS] + disputed


@pytest.fixture(scope="session")
def zero3_run(tmp_path_factory, base_model, recipe, examples):
    """Killed after its first checkpoint, left with half of a later one, and started again."""
    work = tmp_path_factory.mktemp("zero3")
    folder = work / "it's $$ 1"
    listed = tiny.make_manifest(work / "manifest.jsonl", examples)
    command = training_command(listed, folder, str(base_model), recipe, [f"--nproc-per-node={RANKS}"])
    killed = launched(command, kill_at=recipe.checkpoint_steps + 2)
    torn = folder / checkpoints.CHECKPOINTS / f"checkpoint-{recipe.epochs - 1}"
    shutil.copytree(
        checkpoints.last_complete(folder), torn, ignore=shutil.ignore_patterns("*.pt", "complete")
    )
    return TrainingRun(folder, killed, launched(command))


@pytest.fixture(scope="session")
def zero3_model(zero3_run):
    """The folder of a model that gives each of `tiny.ANSWERS` for its video."""
    return zero3_run.folder


def launched(command, kill_at=None):
    launch, output = Launch(), []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(command, start_new_session=True, umask=UMASK, **pipes) as launcher:
        try:
            for line in launcher.stdout:  # which ends only when every rank has
                output.append(line)
                if not (report := manifest.read_progress(line)):
                    continue
                launch.reports.append(report)
                if len(launch.reports) == 1:
                    launch.ranks = launcher.children()
                    sockets = [s for process in [launcher, *launch.ranks] for s in process.net_connections()]
                    launch.addresses = {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}
                if len(launch.reports) == kill_at:
                    os.killpg(launcher.pid, signal.SIGKILL)
            assert launcher.wait() == (-signal.SIGKILL if kill_at else 0), "".join(output[-60:])
        finally:
            for process in [launcher, *launch.ranks]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
    return launch
