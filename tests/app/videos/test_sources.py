import io

import pytest

from annotation.actions import long_writes
from annotation.actions.videos import folders, ingest, table_imports
from annotation.adapters.storage import media_files
from annotation.models import ImportedPart, IngestRecord, Job, Video
from tests.app.conftest import Team, run_jobs
from tests.app.labelling import accepted, exported, filmed, finish, refused
from tests.app.videos.test_ingest import add_files
from tests.support.clips import numbered


def licences(team):
    return {f"{video.folder}/{video.name}": video.licence for video in team.project.videos.all()}


def send(team, data, **more):
    file = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    file.name = "sources.csv"
    return team.lead.api.post(
        "/api/projects/default/imports/", {"format": "sources", "files": [file], **more}
    )


def test_a_table_beside_the_videos_speaks_for_its_own_folder_alone(team, tmp_path):
    for number, name in enumerate(["a/take.mp4", "a/deep/other.mp4", "b/take.mp4"]):
        numbered(tmp_path / name, 10 + number)
    (tmp_path / "a/0 credits.CSV").write_text(
        "Our footage\n\nFile;License;Author\nTAKE;CC0;Zoë\nother.mp4;MIT;\ngone.mp4;MIT;\n", "utf-16"
    )
    add_files(team, tmp_path)
    assert licences(team) == {"a/take.mp4": "CC0", "a/deep/other.mp4": "MIT", "b/take.mp4": ""}
    assert Video.objects.get(licence="CC0").credit == "Zoë"
    assert "row 6, gone.mp4" in IngestRecord.objects.get(status="sources").reason

    numbered(tmp_path / "a/gone.mp4", 20)
    folders.queue_folder(team.project, tmp_path)
    for job in team.project.jobs.filter(state="queued").order_by(
        "-id"
    ):  # the table is read before the video is ready
        ingest.take_in(job.subject_id, print)
    assert licences(team)["a/gone.mp4"] == "MIT"


def test_a_faulty_table_is_refused_with_its_row_and_stops_no_video(team, tmp_path):
    numbered(tmp_path / "take.mp4")
    (tmp_path / "sources.csv").write_text("name,url\ntake.mp4,javascript:alert(1)\n")
    add_files(team, tmp_path)
    assert licences(team) == {"/take.mp4": ""}
    assert IngestRecord.objects.get(status="refused").reason.startswith("row 2: The url must start with http")


@pytest.mark.parametrize("options", [folders.COPY, folders.Options(link=True)], ids=["copied", "linked"])
def test_a_table_is_read_before_its_videos_and_is_listed_once_however_often(team, tmp_path, options):
    (tmp_path / "credits.csv").write_text("name,licence\na,CC0\nb,MIT\n")
    for number, name in enumerate("abc"):
        numbered(tmp_path / f"{name}.mp4", 10 + number)
        if name == "c":
            (tmp_path / "credits.csv").write_text("name,License\na,CC0\nb,MIT\nc,CC BY\n")
        folders.queue_folder(team.project, tmp_path, options)
        assert IngestRecord.objects.get(name="credits.csv").status == "sources"
        run_jobs()
    assert folders.queue_folder(team.project, tmp_path, options) == (0, 4)
    assert IngestRecord.objects.get(name="credits.csv").reason == "It describes 3 files."
    assert licences(team) == {"/a.mp4": "CC0", "/b.mp4": "MIT", "/c.mp4": "CC BY"}
    assert list(team.project.metadata_keys.values_list("name", flat=True)) == ["licence"]


def test_the_downloaded_table_imports_again_and_never_overrides_the_form(team):
    typed, _ = team.video("=one.mp4"), team.video("two.mp4")
    assert "http://" in team.lead.page(f"/videos/{typed.uuid}/source/", {"url": "javascript:alert(1)"})
    team.lead.page(f"/videos/{typed.uuid}/source/", {"licence": "Typed"})
    blank = team.lead.call("get", "sources/").content
    assert b"'=one.mp4" in blank
    filled = blank.replace(b",,,,\r", b",,,CC0,Lab\r").replace(b"Typed,", b"MIT,Lab")
    assert "keep what was typed" in accepted(send(team, filled))["remarks"][0]
    assert list(Video.objects.order_by("id").values_list("licence", "credit")) == [
        ("Typed", "Lab"),
        ("CC0", "Lab"),
    ]
    assert "0 videos changed" in accepted(send(team, filled))["result"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("twin.mp4,MIT", 'sources.csv, row 3: "twin.mp4" could mean 2 videos'),
        ("one,MIT", "row 3: An earlier row"),
    ],
)
def test_an_ambiguous_table_changes_nothing(team, rows, cause):
    team.video("one.mp4"), team.video("twin.mp4"), team.video("twin.mp4")
    assert cause in refused(send(team, f"name,licence\none.mp4,CC0\n{rows}\n"))
    assert set(licences(team).values()) == {""}


def test_another_code_page_is_refused_until_it_is_named(team):
    team.video()
    data = "name,credit,Notes\ntake.mp4,Société Vidéo,Dusk\n".encode("mac_roman")
    assert "sources.csv, line 2: It is not UTF-8 text" in refused(send(team, data))
    accepted(send(team, data, encoding="macintosh"))
    assert (Video.objects.get().credit, Video.objects.get().metadata["notes"]) == ("Société Vidéo", "Dusk")


def test_a_credit_keeps_its_lines_through_its_form(team):
    video = team.video()
    send(team, 'name,url,credit\ntake.mp4,N/A,"Camera: Lab\r\nMusic: Band"\n')
    assert "Camera: Lab\nMusic: Band</textarea>" in team.lead.page(f"/videos/{video.uuid}/")
    team.lead.page(
        f"/videos/{video.uuid}/source/", {"licence": "CC0", "credit": "Camera: Lab\r\nMusic: Band"}
    )
    assert Video.objects.values_list("url", "credit").get() == ("", "Camera: Lab\nMusic: Band")


def test_an_interrupted_import_keeps_its_steps_and_importing_again_finishes_it(team, monkeypatch):
    monkeypatch.setattr(long_writes, "STEP_S", 0), monkeypatch.setattr(table_imports, "VIDEOS_IN_A_PART", 1)
    team.video("a"), team.video("b"), team.video("c")
    files = [("sources.csv", b"name,licence\na,CC0\nb,CC0\nc,CC0\n")]
    with pytest.raises(ZeroDivisionError):
        table_imports.import_tables(None, team.project, files, on_progress=lambda share: 1 / 0)
    assert list(licences(team).values()).count("CC0") == 1
    table_imports.import_tables(None, team.project, files)
    assert (set(licences(team).values()), Job.objects.filter(kind="sources").exists()) == ({"CC0"}, False)


def test_a_worker_finishes_a_large_upload_and_the_later_of_two_wins(team, monkeypatch):
    monkeypatch.setattr(long_writes, "STEP_S", 0), monkeypatch.setattr(long_writes, "REQUEST_S", -1)
    monkeypatch.setattr(table_imports, "VIDEOS_IN_A_PART", 1)
    for name in "abcd":
        team.video(name)
    reply = accepted(send(team, "name,licence\na,CC0\nb,CC0\nc,CC0\nd,CC0\ngone,CC0\n"))
    assert (reply["result"], "gone" in reply["remarks"][0]) == ("Sources: accepted for 4 videos.", True)
    assert list(licences(team).values()).count("CC0") == 1
    accepted(send(team, "name,licence\nd,MIT\n"))
    run_jobs()
    assert licences(team) == {"/a": "CC0", "/b": "CC0", "/c": "CC0", "/d": "MIT"}
    assert not ImportedPart.objects.exists()


def test_a_video_that_is_taken_down_can_be_erased_and_the_reason_stays(team, tmp_path):
    video = finish(team, filmed(team, numbered(tmp_path / "take.mp4"), 20))
    url, files = f"/api/videos/{video.uuid}/", media_files.local(media_files.media_name(video.sha256, ""))
    assert "Only a removed video" in refused(team.lead.call("post", f"{url}erase/", {"note": "Why"}), 409)
    team.lead.call("post", "exports/"), run_jobs()
    team.lead.page(
        f"/videos/{video.uuid}/hold/", {"action": "remove", "reason": "takedown", "note": "The owner asked"}
    )
    assert exported(team.project, tmp_path / "out", partial=True)["videos"] == []
    team.lead.call("post", "exports/"), run_jobs()
    assert [row["withdrawn"] for row in team.lead.call("get", "exports/").json()["results"]] == [False, True]
    assert "Its files are erased" in team.lead.page(f"/videos/{video.uuid}/hold/", {"action": "erase"})
    assert (files.exists(), team.lead.call("get", f"{url}files/proxy.mp4").status_code) == (False, 404)
    assert "The owner asked" in team.lead.page(f"/videos/{video.uuid}/")
    assert "The owner asked" not in team.ana.page(f"/videos/{video.uuid}/")
    assert "cannot be put back" in refused(team.lead.call("post", f"{url}restore/"), 409)

    add_files(team, tmp_path / "take.mp4")
    assert (files.exists(), "erased this very video" in IngestRecord.objects.latest("id").reason) == (
        False,
        True,
    )
    other = Team("other")
    add_files(other, tmp_path / "take.mp4")
    assert (
        other.add("Stranger", "admin")
        .call("get", f"/api/videos/{other.project.videos.get().uuid}/files/proxy.mp4")
        .status_code
        == 200
    )
    assert team.lead.call("get", f"{url}files/proxy.mp4").status_code == 404


def test_erasing_needs_a_reason_and_spares_another_projects_copy(team, tmp_path):
    other = Team("other")
    add_files(team, numbered(tmp_path / "take.mp4", 31)), add_files(other, tmp_path / "take.mp4")
    run_jobs()
    video = team.project.videos.get()
    team.lead.call("post", f"/api/videos/{video.uuid}/remove/")
    assert "Say why" in refused(team.lead.call("post", f"/api/videos/{video.uuid}/erase/"))
    assert accepted(team.lead.call("post", f"/api/videos/{video.uuid}/erase/", {"note": "Private"})) == {
        "deleted": False
    }
    assert media_files.local(media_files.media_name(video.sha256, "original")).exists()
