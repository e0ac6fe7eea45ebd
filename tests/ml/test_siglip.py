"""The real SigLIP 2, from a video's file to its suggested answers."""

import numpy as np
import pytest
import torch
from transformers import SiglipImageProcessor

from annotation.actions.heads import attributes
from annotation.actions.labels import taxonomy
from annotation.adapters.segmenters import footage, service_client
from annotation.core.time import SECOND
from annotation.queries.videos.video_list import frame_table
from segmentation_model.pretrained import embeddings, siglip
from segmentation_model.pretrained.weights import SIGLIP
from tests.app.conftest import team  # noqa: F401
from tests.app.labelling import filmed
from tests.ml import tiny

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("pretrained_weights")]


def test_an_added_question_is_answered_for_each_event_from_one_set_of_embeddings(team, settings, tmp_path):  # noqa: F811
    settings.PRETRAINED = True
    team.project.questions.exclude(key="camera").update(retired=True)
    taxonomy.add_question(team.lead.member, "Colour", options=["blue", "green", "red"])
    path = tiny.coloured(tmp_path / "colours.mp4", ["red", "red", "blue", "blue", "green", "green"])
    video = filmed(team, path, 2 * tiny.RATE, 4 * tiny.RATE)
    try:
        found = attributes.suggested(video.task)
    finally:
        service_client.unload()
    assert found.answers == [{"colour": "red"}, {"colour": "blue"}, {"colour": "green"}]

    # Other boundaries need no pictures.
    stored = footage.in_place(video.sha256, frame_table(video.sha256))
    stored.path.unlink()
    spans = [(0, 2 * SECOND), (0, SECOND // 2), (0, 6 * SECOND)]
    red, sliver, whole = embeddings.descriptions(stored, spans, lambda share: None)
    assert np.array_equal(red, sliver)
    assert red[-1] == 0 < whole[-1]


def test_pictures_are_prepared_as_the_models_own_processor_prepares_them(monkeypatch):
    picture = np.random.default_rng(0).integers(256, size=(*embeddings.SIZE, 3), dtype=np.uint8)
    monkeypatch.setattr(siglip, "_embedded", lambda tower, pixel_values: pixel_values.cpu())
    expected = SiglipImageProcessor.from_pretrained(SIGLIP.path())(picture, return_tensors="pt")
    (ours,) = siglip.embed_pictures([picture])
    assert torch.allclose(ours, expected["pixel_values"][0], atol=1e-5)
