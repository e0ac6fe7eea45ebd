import json

import pytest

from tests.segmenter.takes import filmed, scene, shot
from tests.support.clips import H264, VARIABLE, ffmpeg


def test_segment_gives_lines_that_score_reads_and_one_bad_file_stops_no_other(longtake, tmp_path):
    moving = filmed(tmp_path / "takes/-moving.mp4", [("pan-right", 2), ("static", 2)])
    ffmpeg(
        "-i", moving, *f"{H264} {VARIABLE.replace('30/TB', '25/TB')}".split(), tmp_path / "takes/uneven.mkv"
    )
    filmed(tmp_path / "takes/still.mp4", [("static", 3)])
    (tmp_path / "takes/notes.mp4").write_text("not a video")
    done = longtake.run("segment", tmp_path / "takes", "missing.mp4", status=1)
    lines = {line["video"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert list(lines) == ["-moving.mp4", "still.mp4", "uneven.mkv"]
    assert "notes.mp4: " in done.stderr and "missing.mp4: It cannot be read" in done.stderr
    assert (lines["-moving.mp4"]["duration"], lines["-moving.mp4"]["camera"]) == (4, ["pan-right", "static"])
    assert lines["-moving.mp4"]["boundaries"] == [pytest.approx(2, abs=0.2)]
    assert [lines["still.mp4"][key] for key in ("verdict", "boundaries", "camera")] == [
        "single-event",
        [],
        ["static"],
    ]
    assert lines["uneven.mkv"]["duration"] == pytest.approx(8, abs=0.1)
    (tmp_path / "out.jsonl").write_text(done.stdout)
    assert json.loads(longtake.run("score", "out.jsonl", "out.jsonl").stdout)["boundary_f1"] == 1
    assert not [path for path in (longtake.data / "work").iterdir() if path.is_dir()]


def test_segment_calls_the_camera_unknown_where_nothing_can_be_followed(longtake, tmp_path):
    jumbled = shot(tmp_path / "jumbled", (scene(seed)[:90, :160] for seed in range(10)), rate=5)
    assert set(json.loads(longtake.run("segment", jumbled.path).stdout)["camera"]) == {"unknown"}


def test_retrain_says_why_it_skips_and_a_wrong_setting_is_named(longtake):
    assert longtake.run("retrain").stdout.startswith("Skipped. Training needs 20 final videos")
    longtake.environment["LONGTAKE_SEGMENTER"] = "Qwen"
    assert "needs the ml extra" in longtake.run("retrain", status=1).stderr
    longtake.environment["LONGTAKE_SEGMENTER"] = "vllm"
    assert "needs LONGTAKE_VLLM_URL" in longtake.run("retrain", status=1).stderr
