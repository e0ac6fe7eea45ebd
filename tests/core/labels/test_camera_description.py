import random

import pytest

from annotation.core.labels.camera import AXES, to_label
from annotation.core.labels.camera_description import drafted, is_drafted


@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        ("dolly-in", "The camera dollies in."),
        ("pan-left, truck-right", "The camera trucks right and pans left."),
        ("arc-left, roll-ccw, zoom-out", "The camera arcs left, rolls counterclockwise and zooms out."),
        ("", ""),
        (None, ""),
        ("pan-left, crane-up", ""),
    ],
)
def test_moves_become_one_plain_sentence(label, sentence):
    assert drafted({"camera_motion_label": label}) == sentence


def test_different_moves_never_share_a_sentence():
    draw = random.Random(16)
    sets = {
        to_label(f"{axis}-{draw.choice(ways)}" for axis, ways in AXES.items() if draw.random() < 0.3)
        for _ in range(500)
    }
    assert len({drafted({"camera_motion_label": label}) for label in sets}) == len(sets) > 100


def test_only_a_description_that_was_accepted_here_unchanged_counts_as_drafted():
    moves, text = {"camera_motion_label": "tilt-up"}, {"camera_motion_desc": "The camera tilts up."}
    assert is_drafted({"imported": moves, "values": text})
    assert not is_drafted({"imported": moves | text})
    assert not is_drafted({"values": moves | {"camera_motion_desc": "The camera tilts up to the roof."}})
    assert not is_drafted({"values": {"camera_motion_label": "", "camera_motion_desc": ""}})
