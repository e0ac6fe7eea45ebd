"""Which segmenter a project uses and trains as the pretrained models go on and off. No model runs here."""

import pytest

from annotation.actions.segmenters import segmenter_versions
from annotation.config import environment
from tests.app.labelling import accepted, refused


@pytest.fixture
def switch(settings):
    def switch(on):
        settings.PRETRAINED = on
        settings.SEGMENTER, settings.SEGMENTER_MODEL = environment.segmenter(on)

    return switch


def standing(team):
    pk = team.project.pk
    return segmenter_versions.active(pk).name, segmenter_versions.to_train(pk).family


def choose(team, family):
    number = accepted(team.lead.call("get", "segmenters/"))["pretrained"]["choices"][family]
    assert team.lead.call("post", f"segmenters/{number}/activate/").status_code == 204


def test_the_page_offers_them_and_a_project_follows_the_switch_unless_its_admin_chooses(team, switch):
    page = team.lead.page(f"/p/{team.project.slug}/models/")
    assert all(said in page for said in ("scripts/start --models", "(88 MB)", "(1,535 MB)"))
    switch(True)
    assert standing(team) == ("Pretrained segmenter v2", "pretrained")
    assert "Use it for boundaries" in team.lead.page(f"/p/{team.project.slug}/models/")
    choose(team, "cpu")
    assert standing(team) == ("CPU segmenter v1", "cpu")
    choose(team, "pretrained")
    switch(False)
    assert standing(team) == ("CPU segmenter v1", "cpu")
    assert "models are off" in refused(team.lead.call("post", "segmenters/2/activate/"), 409)
    switch(True)
    assert standing(team) == ("Pretrained segmenter v2", "pretrained")


def test_a_trained_version_stays_in_use_and_is_the_one_to_go_back_to(team, switch):
    segmenter_versions.active(team.project.pk)
    segmenter_versions.activate(None, segmenter_versions.add(team.project.pk, family="cpu", trained=True))
    switch(True)
    assert standing(team) == ("CPU segmenter v2", "pretrained")
    choose(team, "pretrained")
    switch(False)
    assert standing(team) == ("CPU segmenter v2", "cpu")
    switch(True)
    choose(team, "cpu")
    assert standing(team) == ("CPU segmenter v2", "cpu")


def test_a_named_segmenter_is_not_replaced(monkeypatch):
    monkeypatch.setenv("LONGTAKE_SEGMENTER", "cpu")
    assert environment.segmenter(pretrained=True) == ("cpu", "")
