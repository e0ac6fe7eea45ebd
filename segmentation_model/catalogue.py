"""The registry of segmenter families. docs/develop/add-a-segmenter.md shows how to add one.

The settings import this module, so it must stay quick to import. A family's own module, with its libraries,
is imported only by the process that runs the model.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

from annotation.core.errors import InvalidInput
from segmentation_model.interface import LoadedModel, Spec
from segmentation_model.qwen import launch
from segmentation_model.qwen.recipe import DEFAULT_MODEL, recipe_of

DINO_FEATURES = "dinov2-features-1.bin"  # the number rises whenever the features change

# Takes the model to start from, a manifest and the folder to write into. Returns the command that trains.
TrainingCommand = Callable[[Spec, Path, Path], list[str]]


@dataclass(frozen=True)
class Family:
    name: str  # the value of LONGTAKE_SEGMENTER. It is stored with every version, so it must never change.
    title: str
    module: str  # which has a function `load(spec)`
    revision: int = 0  # raise it when the untrained model changes, so that its suggestions are made again
    queue: Literal["segment", "gpu", "model"] = "segment"  # of the workers that make its pre-labels
    reads_pictures: bool = True  # or else the cached features are enough, and the video need not be fetched
    feature_files: tuple[str, ...] = ()  # the names of those that it caches beside the CPU features
    may_snap: bool = True  # its boundaries move to the nearest visual change, if that scores better
    training_command: TrainingCommand | None = None
    why_not_trained: str = "This segmenter cannot be trained."  # shown if it has no `training_command`

    model_variable: str = ""  # the environment variable that names the model, if there is a choice
    default_model: str = ""
    url_variable: str = ""  # the one with the address of its endpoint, if the model runs elsewhere
    settings: tuple[str, ...] = ()  # the Django settings that it receives in `Spec.settings`
    check: Callable[[Spec], object] = lambda spec: None  # raises at start-up if those settings are wrong
    needs_ml: bool = False  # the `ml` extra

    @property
    def on_gpu(self) -> bool:
        return self.queue == "gpu"

    @property
    def training_worker(self) -> str:
        """The GPUs' one worker also trains, so that a model and a trainer never compete for their memory."""
        return "gpu" if self.on_gpu else "segment"

    def spec(self, source: str, settings: object) -> Spec:
        return Spec(self.name, source, {name: getattr(settings, name) for name in self.settings})


FAMILIES: dict[str, Family] = {}


def register(family: Family) -> Family:
    FAMILIES[family.name] = family
    return family


def trained_by(module: str) -> TrainingCommand:
    """Runs `python -m MODULE MANIFEST FOLDER`, followed by the model to start from if there is one."""

    def command(base: Spec, manifest: Path, folder: Path) -> list[str]:
        model = [base.source] if base.source else []
        return [sys.executable, "-P", "-m", module, str(manifest), str(folder), *model]

    return command


def load(spec: Spec) -> LoadedModel:
    model: LoadedModel = import_module(FAMILIES[spec.family].module).load(spec)
    return model


def training_command(base: Spec, manifest: Path, folder: Path) -> list[str]:
    family = FAMILIES[base.family]
    if family.training_command is None:
        raise InvalidInput(family.why_not_trained)
    return family.training_command(base, manifest, folder)


# The first is the default. It runs on any machine, so its versions stay usable whatever the settings choose.
BUILT_IN = register(
    Family(
        name="cpu",
        title="CPU segmenter",
        module="segmentation_model.cpu.segmenter",
        revision=1,
        reads_pictures=False,
        may_snap=False,
        training_command=trained_by("segmentation_model.cpu.train"),
    )
)
PRETRAINED = register(
    Family(
        name="pretrained",
        title="Pretrained segmenter",
        module="segmentation_model.pretrained.segmenter",
        reads_pictures=False,
        feature_files=(DINO_FEATURES,),
        may_snap=False,
        training_command=trained_by("segmentation_model.pretrained.segmenter"),
    )
)
register(
    Family(
        name="qwen",
        title="Qwen3-VL",
        module="segmentation_model.qwen.local",
        queue="gpu",
        training_command=launch.retraining_command,
        model_variable="LONGTAKE_QWEN_MODEL",
        default_model=DEFAULT_MODEL,
        settings=("QWEN_RECIPE", "TORCHRUN"),
        check=recipe_of,
        needs_ml=True,
    )
)
register(
    Family(
        name="vllm",
        title="Qwen3-VL at a vLLM endpoint",
        module="segmentation_model.qwen.served",
        why_not_trained=(
            "The endpoint's model is trained elsewhere. Export the labels for LLaMA-Factory to train it."
        ),
        model_variable="LONGTAKE_QWEN_MODEL",
        default_model=DEFAULT_MODEL,
        url_variable="LONGTAKE_VLLM_URL",
        settings=("QWEN_RECIPE", "VLLM_URL", "VLLM_KEY", "MODEL_TIMEOUT_S"),
        check=recipe_of,
    )
)
