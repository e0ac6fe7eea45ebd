"""SigLIP 2 is simulated here, so that these tests need no torch. tests/ml has the real one."""

import zlib

import numpy as np
import pytest

from annotation.actions.jobs import runner
from annotation.actions.segmenters import retraining
from annotation.adapters.segmenters import siglip
from annotation.core.heads.descriptions import EMBEDDING, describe
from annotation.models import Fingerprint, Job, Media
from tests.app.conftest import run_jobs

THINGS = ["animal", "beach", "forest", "door", "crane"]


class Pictures:
    """Each thing is a direction. A phrase has those that it names, and a video those that it `shows`."""

    def __init__(self):
        self.shown, self.read, self.embeddings = {}, [], 0

    def shows(self, video, *things):
        self.shown[video.sha256] = things
        Fingerprint.objects.get_or_create(media=video.media, defaults={"packed": b""})
        return video

    def embed(self, phrases):
        self.embeddings += 1
        return {phrase: self._vector([one for one in THINGS if one in phrase], "") for phrase in phrases}

    def describe(self, sha256, frames, spans_us, on_progress=None, from_preview=False):
        self.read.append((sha256, from_preview))
        vector = self._vector(self.shown[sha256], Media.objects.get(pk=sha256).videos.get().name)
        return [describe(vector[None]) for _ in spans_us]

    def _vector(self, things, seed):
        vector = np.random.default_rng(zlib.crc32(seed.encode())).normal(0, 0.003, EMBEDDING)
        vector[[-1, *map(THINGS.index, things)]] += 1
        return vector / np.linalg.norm(vector)


@pytest.fixture
def pictures(monkeypatch, settings):
    settings.PRETRAINED = True
    simulated = Pictures()
    monkeypatch.setattr(siglip, "embed", simulated.embed)
    monkeypatch.setattr(siglip, "describe", simulated.describe)
    return simulated


def train(team, forced=False):
    """A training run, which has too few boundaries to train the segmenter, and the job that follows it."""
    run = retraining.start(team.project, None, forced)
    run_jobs()
    run.refresh_from_db()
    assert run.state == "skipped"
    job = Job.objects.get(kind=Job.Kind.LEARN)
    runner.run(job.pk)
    job.refresh_from_db()
    assert job.state == "done", job.error


def standings(team):
    return {head["key"]: head for head in team.lead.call("get", "segmenters/").json()["heads"]}
