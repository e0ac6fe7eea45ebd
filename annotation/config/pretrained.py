"""Whether an installation uses the pretrained models. `longtake models` switches them for a data folder."""

import json
import os
from pathlib import Path

from annotation.config import environment
from segmentation_model.catalogue import PRETRAINED
from segmentation_model.pretrained import weights

SWITCH = "pretrained.json"  # in the data folder, while the models are switched on
VARIABLE = "LONGTAKE_PRETRAINED"


def choose(data: Path) -> tuple[bool, str]:
    """Whether the models are in use, and what keeps them from it if the data folder asks for them in vain.

    A variable is believed without a look at this machine, which may leave the models to workers elsewhere.
    """
    stored = _stored(data)
    if folder := environment.named_folder(weights.FOLDER_VARIABLE) or (stored or {}).get("weights"):
        # The models' processes inherit it, and a trainer runs in a folder of its own.
        os.environ[weights.FOLDER_VARIABLE] = str(folder)
    if environment.text("LONGTAKE_SEGMENTER").lower() == PRETRAINED.name:
        return True, ""
    if environment.text(VARIABLE):
        return environment.one_of(VARIABLE, "0", "1") == "1", ""
    obstacle = "" if stored is None else weights.obstacle()
    return stored is not None and not obstacle, obstacle


def rests_on_switch(data: Path) -> bool:
    """Whether only this data folder asks for the models, so that other machines may not know of them."""
    is_named = environment.text(VARIABLE) or environment.text("LONGTAKE_SEGMENTER").lower() == PRETRAINED.name
    return not is_named and _stored(data) is not None


def switch_on(data: Path) -> None:
    """Also records a named folder of weights, so that later commands need no variable."""
    (data / SWITCH).write_text(json.dumps({"weights": environment.text(weights.FOLDER_VARIABLE)}))


def switch_off(data: Path) -> None:
    (data / SWITCH).unlink(missing_ok=True)


def _stored(data: Path) -> dict[str, str] | None:
    try:
        return dict(json.loads((data / SWITCH).read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError):  # being there is what counts
        return {}
