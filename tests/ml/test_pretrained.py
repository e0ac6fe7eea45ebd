"""The pretrained segmenter with DINOv2's real weights, from the pictures to an active version."""

import numpy as np
import pytest

from annotation.actions.segmenters import segmenter_versions
from annotation.adapters.segmenters import service_client
from annotation.core.boundaries.answers import Verdict
from segmentation_model.pretrained import dinov2
from segmentation_model.pretrained.features import NAME, features_of, summaries
from segmentation_model.pretrained.segmenter import PretrainedSegmenter
from tests.app.conftest import team  # noqa: F401
from tests.app.modelling import CHANGE, prelabel_all, retrain, stocked, suggestion
from tests.app.segmenters.test_retraining import label
from tests.segmenter.takes import encoded, filmed, footage_of, scene, take, views

pytestmark = pytest.mark.usefixtures("pretrained_weights")


def test_it_marks_a_change_of_camera_and_runs_the_model_only_once(tmp_path, monkeypatch):
    footage, shares = take(tmp_path / "a.mp4", [("static", 2), ("pan-left", 2)]), []
    found = PretrainedSegmenter().segment(footage, shares.append)
    assert found.frames == pytest.approx([50], abs=6)
    assert shares == sorted(shares) and shares[-1] == 1
    monkeypatch.delattr(dinov2, "tokens")
    assert PretrainedSegmenter().segment(footage) == found
    assert np.linalg.norm(list(summaries(footage)), axis=1) == pytest.approx([1] * 4, abs=0.01)


@pytest.mark.parametrize("move", ["static", "pan-right"])
def test_one_steady_shot_is_left_uncut(tmp_path, move):
    found = PretrainedSegmenter().segment(take(tmp_path / "a.mp4", [(move, 3)]))
    assert (found.verdict, found.frames) == (Verdict.SINGLE, [])
    assert found.multi < 0.5


@pytest.mark.parametrize(("height", "width"), [(320, 16), (16, 320), (160, 90)])
def test_a_single_black_or_textured_frame_of_any_shape_has_features(tmp_path, height, width):
    picture = scene(0)[:height, :width] * (height != 16)
    footage = footage_of(encoded(tmp_path / "a.mp4", [picture]), 1)
    assert PretrainedSegmenter().segment(footage).verdict == Verdict.SINGLE
    assert np.isfinite(features_of(footage).read(0, 1)["summary"]).all()


def test_the_distances_tell_a_repeated_picture_from_another_scene(tmp_path):
    pictures = [*views([("static", 2)], seed=1), *views([("static", 1)], seed=2)]
    distances = features_of(footage_of(encoded(tmp_path / "a.mp4", pictures), 75)).read(0, 12)["distances"]
    assert np.isnan(distances[2, 2:]).all()
    assert 4 * distances[9, 0] < distances[9, 1:9].min()


@pytest.mark.long
def test_it_prelabels_learns_takes_over_and_is_rolled_back(team, settings, tmp_path, request):  # noqa: F811
    request.addfinalizer(service_client.unload)
    settings.PRETRAINED, settings.SEGMENTER = True, "pretrained"
    moves = {"zoom": "zoom-in", "pan": "pan-left"}
    takes = {
        name: filmed(tmp_path / f"{name}.mp4", [("static", 5), (move, 5)]) for name, move in moves.items()
    }
    label(team, takes, 20), label(team, takes, 20, held_out=True)
    stocked(team, takes["pan"])

    def shown(person):
        prelabel_all()
        reply = suggestion(person, person.claim())
        return reply["model"], reply["content"]["boundaries"]

    assert shown(team.ana) == ("Pretrained segmenter v1", pytest.approx([CHANGE], abs=6))
    computed = (takes["pan"].with_suffix(".cache") / NAME).stat()

    run = retrain(team)
    assert (run.state, run.result["candidate_f1"]) == ("promoted", 1), run.reason
    assert run.losses[-1][1] < run.losses[0][1]
    assert shown(team.ben) == ("Pretrained segmenter v2", [])

    team.lead.page("models/1/activate/", {})
    assert segmenter_versions.active(team.project.pk).number == 1
    assert shown(team.cleo) == ("Pretrained segmenter v1", pytest.approx([CHANGE], abs=6))
    assert (takes["pan"].with_suffix(".cache") / NAME).stat().st_ino == computed.st_ino
