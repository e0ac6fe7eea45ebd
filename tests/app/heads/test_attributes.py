import pytest

from annotation.actions.heads import attributes
from annotation.actions.labels import local_suggestions, taxonomy
from annotation.adapters.segmenters import service_client, siglip
from annotation.core.errors import ToolFailure
from annotation.core.labels import label_sets
from annotation.core.labels.camera_evidence import CameraEvidence
from annotation.models import Item, Labels, Media, Question, Segmentation, StoredHead, Video
from annotation.queries.heads import attribute_methods
from tests.app.heads.conftest import standings, train
from tests.app.labelling import final


def settled(team, pictures, name, things, held_out=False, **answers):
    video = pictures.shows(team.video(name), *things)
    video.items.all().delete()
    Media.objects.filter(pk=video.sha256).update(held_out=held_out)
    events = Segmentation.objects.create(
        video=video, version=1, verdict="multi-event", frames=[50], times_us=[2_000_000]
    )
    label_set = label_sets.with_answers(label_sets.blank(2), {"events": [answers] * 2})
    labels = Labels.objects.create(video=video, segmentation=events, cause="majority", label_set=label_set)
    Video.objects.filter(pk=video.pk).update(final=events, labels=labels, stage="final", phase="complete")
    return Video.objects.get(pk=video.pk)


def waiting(team, pictures, *things):
    return Item.objects.get(pk=pictures.shows(final(team), *things).task_id)


def first_answers(item):
    return attributes.suggested(Item.objects.get(pk=item.pk)).answers[0]


def test_attributes_are_suggested_from_their_wording_beside_the_camera(team, pictures, monkeypatch):
    taxonomy.add_question(team.lead.member, "Place", options=["forest", "beach"])
    monkeypatch.setattr(
        service_client, "camera_moves", lambda *given: [CameraEvidence(["static"], {}, [], [])] * 2
    )
    item = waiting(team, pictures, "animal", "beach")
    local_suggestions.suggest(item.pk, lambda share: None)

    made = item.suggestions.get()
    said = made.content["events"][1]
    assert (said["camera"], said["has_animal"], said["place"]) == (["static"], True, "beach")
    assert "has_appearance" not in said
    assert made.details["chances"][1]["place"] > 0.9
    assert made.details["methods"]["place"] == "SigLIP 2 v1"
    assert made.details["methods"].keys() == said.keys()

    assert first_answers(waiting(team, pictures, "forest"))["place"] == "forest"
    assert pictures.embeddings == 1  # the phrases' embeddings are kept


def test_without_the_pretrained_models_nothing_is_read(team, pictures, settings):
    settings.PRETRAINED = False
    assert first_answers(waiting(team, pictures, "animal")) == {}
    assert (pictures.read, standings(team)) == ([], {})


@pytest.fixture
def taught(team, pictures):
    """This team counts a crane as an animal, and has a subject appear wherever there is a door."""
    for question in team.project.questions.exclude(key__in=["has_animal", "has_appearance", "focus_shift"]):
        Question.objects.filter(pk=question.pk).update(retired=question.key != "camera")
    videos = []
    for number in range(24):
        crane, door = number % 2 == 0, number % 4 < 2
        answers = {"has_animal": crane, "has_appearance": door, "focus_shift": number % 7 == 0}
        videos.append(settled(team, pictures, f"{number}", ["crane"] * crane + ["door"] * door, **answers))
    return videos


def test_a_run_learns_the_teams_answers_and_never_a_held_out_videos(team, pictures, taught):
    contrary = [settled(team, pictures, f"held {n}", ["crane"], True, has_animal=False) for n in range(19)]
    item = waiting(team, pictures, "crane", "door")
    assert first_answers(item) == {"has_animal": False}

    train(team)
    assert first_answers(item) == {"has_animal": True, "has_appearance": True}
    assert attribute_methods(team.project.pk) == {
        "has_animal": "SigLIP 2 v2",
        "has_appearance": "SigLIP 2 v1",
    }
    assert not {video.sha256 for video in contrary} & dict(pictures.read).keys()
    assert standings(team)["has_animal"]["learnt_from"] == 24
    assert "no better than the commonest answer" in team.lead.page("models/")


def test_a_version_lasts_until_enough_is_new_or_one_of_its_videos_must_be_forgotten(team, pictures, taught):
    def version_after_run(forced=False):
        train(team, forced)
        return standings(team)["has_animal"]["version"]

    assert version_after_run() == version_after_run(forced=True) == "SigLIP 2 v2"
    settled(team, pictures, "new", ["crane"], has_animal=True)
    assert (version_after_run(), version_after_run(forced=True)) == ("SigLIP 2 v2", "SigLIP 2 v3")

    Media.objects.filter(pk=taught[0].sha256).update(held_out=True)
    scope = {"events": [["has_animal"]] * 2, "global_prompt": []}
    late = Item(
        project=team.project,
        video=Video.objects.get(pk=taught[0].pk),
        segmentation=taught[0].final,
        scope=scope,
    )
    assert attributes.suggested(late).answers == [{}, {}]
    assert version_after_run() == "SigLIP 2 v4"
    assert attributes.suggested(late).answers == [{"has_animal": True}] * 2

    Video.objects.filter(pk__in=[video.pk for video in taught[:10]]).update(hold="removed")
    assert version_after_run() == "SigLIP 2 v5"
    head = StoredHead.objects.get(key="has_animal")
    assert (head.weights, head.learnt_from) == (head.wording, [])


def test_new_help_is_followed_at_the_next_run(team, pictures):
    question = taxonomy.add_question(team.lead.member, "Machine", "Anything with an engine.")
    item = waiting(team, pictures, "crane")
    assert first_answers(item)["machine"] is False
    taxonomy.change_question(team.lead.member, question, help="A crane or a digger.")
    train(team)
    assert first_answers(item)["machine"] is True
    assert standings(team)["machine"]["version"] == "SigLIP 2 v2"


def test_a_damaged_video_is_left_out(team, pictures, taught, monkeypatch):
    def describe(sha256, *rest):
        if sha256 == taught[3].sha256:
            raise ToolFailure("The video could not be read.")
        return pictures.describe(sha256, *rest)

    monkeypatch.setattr(siglip, "describe", describe)
    train(team)
    assert standings(team)["has_animal"]["learnt_from"] == 23
