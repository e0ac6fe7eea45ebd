"""Files from real devices, and files that have broken other tools."""

import json

import pytest

from annotation.adapters.ffmpeg import analysis, probe, proxy
from annotation.core.errors import InvalidInput
from tests.support.clips import read_numbers, sample_data


@pytest.mark.long
@pytest.mark.parametrize("collection", ["awkward", "devices"])
def test_each_sample_gives_its_expected_result(render, collection):
    folder = sample_data(collection)
    for expected in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
        if expected["status"] == "refused":
            with pytest.raises(InvalidInput, match=expected["why"].partition(":")[0]):
                render(folder / expected["file"])
            continue
        made = render(folder / expected["file"])
        assert len(made.starts_us) == expected["frames"], expected
        assert made.starts_us[-1] / 1e6 == pytest.approx(expected["last_frame_time"], abs=0.0006), expected
        assert made.size[0] / made.size[1] == pytest.approx(expected["display_aspect"], abs=0.001), expected
        found = analysis.analyse(probe.read_source(made.folder, "source"), lambda share: None)
        assert collection == "devices" or not found.shot_changes, expected  # some from devices are edited
        assert proxy.frame_starts(made.folder, proxy.PREVIEW) == made.starts_us, expected


def test_the_edit_list_sample_starts_on_the_frame_that_players_show(render):
    assert read_numbers(render(sample_data("awkward") / "editlist.mp4").proxy) == list(range(21, 83))
