from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from tqdm import tqdm

from annotation.adapters.segmenters import downloads
from annotation.config import environment, pretrained
from annotation.core.errors import LongtakeError
from annotation.management.base import DataCommand, is_serving
from segmentation_model.pretrained import weights


class Command(DataCommand):
    help = "Switch the pretrained models on or off for this data folder, or only download their weights."

    def add_arguments(self, parser: ArgumentParser) -> None:
        about = "on also downloads what is missing; without an action, says whether they are on"
        parser.add_argument("action", nargs="?", choices=["on", "off", "download"], help=about)

    def handle(self, *args: Any, action: str | None, **options: Any) -> None:
        if action == "download":
            self._download(check=True)
            self.say(f"The weights are in {weights.root()}")
            return
        if action == "on":
            if not weights.packages_installed():
                raise LongtakeError(
                    "The pretrained models need PyTorch and transformers. In a clone, run scripts/start "
                    "--models; otherwise pip install '.[models]'."
                )
            self._download(check=not settings.PRETRAINED)  # so that a restart does not read them all again
            pretrained.switch_on(settings.DATA_DIR)
        elif action == "off":
            pretrained.switch_off(settings.DATA_DIR)
        on, obstacle = pretrained.choose(settings.DATA_DIR)
        self.say(f"The pretrained models are {'on' if on else 'off'}. {obstacle}".strip())
        if action and on != (action == "on"):
            variable = pretrained.VARIABLE if environment.text(pretrained.VARIABLE) else "LONGTAKE_SEGMENTER"
            self.tell(f"Unset {variable}, which overrules this command.")
        elif on != settings.PRETRAINED and is_serving():
            self.tell("Restart Longtake, which is running on this data folder, for that to take effect.")

    def _download(self, check: bool) -> None:
        wanted = {
            model: model.missing() + (downloads.altered(model) if check else []) for model in weights.MODELS
        }
        if not any(wanted.values()):
            return
        self.tell(f"Downloading from {downloads.hub()} into {weights.root()}:")
        for model, files in wanted.items():
            if files:
                megabytes = max(1e6, sum(file.size for file in files)) / 1e6
                self.tell(f"  {model.title} ({model.repository}, {model.licence}): {megabytes:,.0f} MB")
        try:
            for model, files in wanted.items():
                for file in files:
                    self._download_one(model, file)
        except KeyboardInterrupt:
            self.tell("Stopped. Run the command again to continue the download.")
            raise

    def _download_one(self, model: weights.Weights, file: weights.File) -> None:
        with tqdm(
            desc=f"{model.title}, {file.name}",
            total=file.size,
            unit="B",
            unit_scale=True,
            disable=file.size < 1e6,
            mininterval=0.2 if self.stderr.isatty() else 10,
        ) as bar:
            downloads.download(model, file, lambda count: bar.update(count - bar.n))
