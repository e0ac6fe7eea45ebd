"""Which files the pretrained models need, and where this machine keeps them.

The settings import this module, so it must stay quick to import. Models are loaded from these folders alone,
and only `longtake models on` ever downloads anything.
"""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_cache_path

from segmentation_model.interface import Unavailable

FOLDER_VARIABLE = "LONGTAKE_WEIGHTS"
PACKAGES = ("torch", "transformers")


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Weights:
    """One model at one revision. Features are cached, so other weights would need new names for them."""

    title: str
    repository: str  # on Hugging Face
    revision: str
    licence: str
    files: tuple[File, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def folder(self) -> Path:
        return root() / self.repository.partition("/")[2]

    def missing(self) -> list[File]:
        """Goes by sizes alone, which is quick enough for every start."""
        return [file for file in self.files if _size(self.folder / file.name) != file.size]

    def path(self) -> Path:
        """The folder to give to `from_pretrained`, with `local_files_only=True`."""
        if missing := self.missing():
            raise Unavailable(
                f"{self.title}'s {missing[0].name} is missing from {self.folder}, or is incomplete."
            )
        return self.folder


DINO = Weights(
    "DINOv2-small",
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "Apache-2.0",
    (
        File("config.json", 547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
        File(
            "preprocessor_config.json",
            436,
            "14e780d86fa1861f8751f868d7f45425b5feb55c38ca26f152ca5097ab30f828",
        ),
        File(
            "model.safetensors",
            88_249_960,
            "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        ),
    ),
)
SIGLIP = Weights(
    "SigLIP 2",
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    "Apache-2.0",
    (
        File("config.json", 253, "fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7"),
        File(
            "preprocessor_config.json",
            394,
            "9b36b57ebaf20f09bf4c22100ccc21877ea6bfe5aead0c00c59f8af8ccefacfc",
        ),
        File(
            "special_tokens_map.json", 636, "baec30ea10906f16adb8c18af7a34023002c1746542612b8b41c9f09e1351351"
        ),
        File(
            "tokenizer_config.json",
            47_164,
            "14afe629fe4959b9e0d51e1852b8d9f7ad074f90a1a7125a4fcdd17f06e78fc8",
        ),
        File(
            "tokenizer.json", 34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"
        ),
        File(
            "model.safetensors",
            1_500_800_904,
            "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
        ),
    ),
)
MODELS = (DINO, SIGLIP)


def root() -> Path:
    """The folder of all the weights. By default, every data folder of this user shares one."""
    given = os.environ.get(FOLDER_VARIABLE, "").strip()
    return Path(given).expanduser().absolute() if given else user_cache_path("longtake") / "weights"


def packages_installed() -> bool:
    return all(map(find_spec, PACKAGES))


def obstacle() -> str:
    """Why this machine cannot run the pretrained models. Empty if it can."""
    if not packages_installed():
        return "PyTorch and transformers are not installed."
    try:
        for model in MODELS:
            model.path()
    except Unavailable as error:
        return str(error)
    return ""


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
