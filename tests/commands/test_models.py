"""`longtake models` and `scripts/start --models`, with small stand-ins for the weights on our own hub."""

import hashlib
import io
import os
import random
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import call_command

from annotation.config import pretrained
from annotation.core.errors import LongtakeError, ToolFailure
from annotation.management.base import require_pretrained, require_team_setting
from segmentation_model.pretrained import weights
from tests.support.installation import Installation
from tests.support.servers import CHECKOUT

CONTENT = random.Random(0).randbytes(2_000_000)
FILE = weights.File("model.safetensors", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
MODEL = weights.Weights("Tiny", "lab/tiny", "abc", "MIT", (FILE,))


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, asked = self.server, self.headers["Range"]
        hub.asked.append((self.path, asked))
        start = int(asked[6:-1]) if asked and hub.takes_ranges else 0
        self.send_response(hub.status or (206 if start else 200))
        self.send_header("Content-Length", len(hub.content) - start)
        self.end_headers()
        self.wfile.write(hub.content[start : hub.breaks_at])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch, settings):
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.asked, hub.content, hub.breaks_at, hub.status, hub.takes_ranges = [], CONTENT, None, None, True
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}/")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("LONGTAKE_WEIGHTS", str(tmp_path / "weights"))
        monkeypatch.setattr(weights, "MODELS", (MODEL,))
        monkeypatch.setattr(weights, "PACKAGES", ("numpy",))
        settings.DATA_DIR = tmp_path
        yield hub
        hub.shutdown()


def models(*arguments):
    said = io.StringIO()
    call_command("models", *arguments, stdout=said, stderr=said)
    return said.getvalue()


def test_it_says_what_it_downloads_does_so_once_and_remembers_the_folder(hub, tmp_path, monkeypatch):
    assert models() == "The pretrained models are off.\n"
    said = models("on").splitlines()
    assert said[1:] == ["  Tiny (lab/tiny, MIT): 2 MB", "The pretrained models are on."]
    monkeypatch.delenv("LONGTAKE_WEIGHTS")
    assert pretrained.choose(tmp_path) == (True, "")
    assert (MODEL.path() / FILE.name).read_bytes() == CONTENT
    assert models("on") == "The pretrained models are on.\n"
    assert hub.asked == [("/lab/tiny/resolve/abc/model.safetensors", None)]
    assert models("off") == "The pretrained models are off.\n"
    assert pretrained.choose(tmp_path) == (False, "")


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_download_switches_nothing_on_and_continues_where_it_stopped(hub, tmp_path, takes_ranges):
    hub.breaks_at, hub.takes_ranges = 1_200_000, takes_ranges
    with pytest.raises(ToolFailure, match=r"Tiny's model.safetensors could not be .*\nRun the command again"):
        models("on")
    assert (pretrained.choose(tmp_path), MODEL.missing()) == ((False, ""), [FILE])
    hub.breaks_at = None
    models("on")
    assert hub.asked[-1][1] == "bytes=1200000-"
    assert (MODEL.path() / FILE.name).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 403, "content": b""}, "It answered 403 Forbidden"),
        ({"content": b"<html>Sign in to the wifi</html>"}, "wrong checksum"),
        ({"content": CONTENT[::-1]}, "wrong checksum"),
    ],
)
def test_nothing_but_the_right_file_is_kept(hub, fault, cause):
    vars(hub).update(fault)
    with pytest.raises(ToolFailure, match=cause):
        models("download")
    assert not any(file.stat().st_size for file in MODEL.folder.glob("model*"))


def test_a_folder_filled_without_torch_works_elsewhere_offline_and_damage_is_repaired(
    hub, tmp_path, monkeypatch
):
    with monkeypatch.context() as bare:
        bare.setattr(weights, "PACKAGES", ("no_such_package",))
        with pytest.raises(LongtakeError, match="scripts/start --models"):
            models("on")
        models("download")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LONGTAKE_WEIGHTS", str((tmp_path / "weights").rename(tmp_path / "stick").name))
    assert (models("on"), len(hub.asked)) == ("The pretrained models are on.\n", 1)
    assert os.environ["LONGTAKE_WEIGHTS"] == str(tmp_path / "stick")
    (MODEL.folder / FILE.name).write_bytes(CONTENT[::-1])
    models("download")
    assert (MODEL.folder / FILE.name).read_bytes() == CONTENT


def test_a_variable_overrules_the_switch_and_then_a_lack_is_refused(hub, monkeypatch, settings):
    monkeypatch.setenv("LONGTAKE_PRETRAINED", "0")
    assert "are off.\nUnset LONGTAKE_PRETRAINED" in models("on")
    shutil.rmtree(MODEL.folder)
    settings.PRETRAINED = True
    with pytest.raises(LongtakeError, match=r"cannot run\. Tiny's model\.safetensors is missing"):
        require_pretrained()


def test_a_separate_worker_does_not_go_by_one_data_folders_switch(hub, monkeypatch):
    require_team_setting()
    models("on")
    with pytest.raises(LongtakeError, match="Set LONGTAKE_PRETRAINED=1 for every server and worker"):
        require_team_setting()
    monkeypatch.setenv("LONGTAKE_PRETRAINED", "1")
    require_team_setting()


def test_health_fails_when_models_that_were_switched_on_are_gone(tmp_path):
    longtake = Installation(tmp_path, LONGTAKE_WEIGHTS=str(tmp_path / "none")).migrated()
    (longtake.data / pretrained.SWITCH).write_text("{}")
    done = longtake.run("health", status=1)
    assert done.stdout.splitlines()[3].startswith("pretrained models: ")
    assert done.stderr == "longtake: Cannot reach the pretrained models.\n"


@pytest.mark.parametrize(
    ("given", "run"),
    [
        ([], ["setup", "longtake serve"]),
        (["a b", "--models"], ["setup --models", "longtake models on", "longtake serve a b"]),
        (["--models", "--help"], ["setup", "longtake serve --help"]),
    ],
)
def test_the_script_installs_and_switches_on_before_it_serves(tmp_path, given, run):
    for stand_in in (tmp_path / "scripts/setup", tmp_path / ".venv/bin/longtake"):
        stand_in.parent.mkdir(parents=True)
        stand_in.write_text(f'#!/bin/sh\necho {stand_in.name} "$@" >>log\n')
        stand_in.chmod(0o755)
    subprocess.run(
        [shutil.copy(CHECKOUT / "scripts/start", tmp_path / "scripts"), *given], cwd=tmp_path, check=True
    )
    assert (tmp_path / "log").read_text().splitlines() == run
