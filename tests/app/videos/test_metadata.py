import csv
import io
import json
import random
from itertools import permutations, takewhile

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from annotation.actions.exports import exporting
from annotation.actions.segmenters import segmenter_versions
from annotation.actions.videos import folders, ingest, metadata, near_duplicates, sources, table_imports
from annotation.adapters.user_files import listing
from annotation.core.errors import InvalidInput
from annotation.core.text import folded
from annotation.core.videos.metadata import as_text, read_condition, satisfies
from annotation.models import Assignment, IngestRecord, Item, Prelabel, Video, VideoMetadata, WaitingRow
from annotation.queries.videos.video_list import find_videos
from tests.app.conftest import run_jobs, unfilmed
from tests.app.labelling import accepted, final, finish, refused
from tests.app.triaging import SINGLE, pooled, say
from tests.app.videos.test_ingest import add_files
from tests.app.videos.test_sources import send
from tests.support.clips import numbered
from tests.support.downloads import SECRET, info

TABLE = b"file,Title,credit,Place\nclip.mp4,Otters,The Lab,Oslo\n"


def offered(team, path, uploaded=False):
    folder, _, name = path.rpartition("/")
    on_disk = b"" if uploaded else f"/pool/{path}".encode()
    return team.project.ingest_records.create(name=name, folder=folder, path=on_disk, size_bytes=1)


def arrive(record, data=None, held_out=False):
    """What the ingest job does with a file of these bytes, or else with a video, without ffmpeg."""
    own = IngestRecord.objects.filter(pk=record.pk)
    if data is not None:
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        own.update(status="sources", reason=sources.read_if_description(record, lambda limit: data))
        return None
    with transaction.atomic():
        video, _ = ingest.publish(record, unfilmed(held_out))
        own.update(status="ready", video=video)
    return video


def described(team, name="take.mp4", **values):
    video = team.video(name)
    metadata.save(video, values)
    return video


def found(person, **query):
    return [video["name"] for video in accepted(person.call("get", "videos/", query))["results"]]


def test_a_folder_of_downloads_gives_its_video_and_refuses_nothing(team, tmp_path):
    numbered(tmp_path / "Otters [abc123].mp4")
    (tmp_path / "Otters [abc123].info.json").write_text(json.dumps(info()))
    (tmp_path / "Zoo [PL1].info.json").write_text(json.dumps({"_type": "playlist", "title": "Zoo"}))
    (tmp_path / "archive.txt").write_text("youtube abc123\n")
    for name in ("Otters [abc123].webp", "Otters [abc123].en.vtt", "Zoo [PL1].description", "b.mp4.part"):
        (tmp_path / name).write_text("no video")
    assert {row.status for row in add_files(team, tmp_path).values()} == {"ready", "sources"}
    video = Video.objects.get()
    assert (video.source, video.credit, video.metadata["view_count"]) == (
        "Feeding the otters",
        "Zoë's Zoo",
        1200,
    )
    stored = [list(model.objects.values()) for model in (Video, VideoMetadata, IngestRecord)]
    assert SECRET not in repr([*stored, list(video.history.values())])

    (tmp_path / "Otters [abc123].info.json").write_text(json.dumps(info(view_count=99_000)))
    folders.queue_folder(team.project, tmp_path)
    run_jobs()
    assert Video.objects.get().metadata["view_count"] == 99_000


@pytest.mark.parametrize("uploaded", [False, True])
@pytest.mark.parametrize("listed_first", [False, True])
def test_the_order_of_arrival_does_not_matter(team, uploaded, listed_first):
    files = {"in/clip.mp4": None, "in/clip.info.json": info(), "table.csv": TABLE}
    for number, order in enumerate(permutations(files)):
        records = (offered(team, f"{number}/{name}", uploaded) for name in order)
        for name, record in zip(order, list(records) if listed_first else records, strict=True):
            arrive(record, files[name])
        video = Video.objects.get(folder=f"{number}/in")
        said = [video.metadata[key] for key in ("title", "place", "uploader")]
        assert [*said, video.credit, video.licence] == ["Otters", "Oslo", "Zoë's Zoo", "The Lab", "CC BY 3.0"]
    assert not WaitingRow.objects.exists()


@pytest.mark.parametrize("info_first", [False, True])
def test_two_uploads_of_one_name_each_get_their_own_info_file(team, info_first):
    for title in ("One", "Two"):
        files = [("video.mp4", None), ("video.info.json", info(id=title, title=title))]
        for name, data in files[:: -1 if info_first else 1]:
            arrive(offered(team, name, uploaded=True), data)
    assert [(v.source, v.metadata["id"]) for v in Video.objects.order_by("id")] == [
        ("One",) * 2,
        ("Two",) * 2,
    ]


def test_a_row_waits_only_for_a_file_of_its_own_folder(team):
    arrive(offered(team, "a/table.csv"), b"name,place\nx/video.mp4,Oslo\ny/video,Rome")
    videos = [arrive(offered(team, f"{folder}/video.mp4")) for folder in ("b/x", "a/z", "a/y", "a/x")]
    assert [video.metadata.get("place") for video in videos] == [None, None, "Rome", "Oslo"]


def test_a_table_may_name_a_download_by_its_id(team):
    before = arrive(offered(team, "Otters [a-1].mp4"))
    arrive(offered(team, "clips.csv"), b"videoID,caption\na-1,Swims\nB_2,Sleeps")
    after = arrive(offered(team, "Seals [B_2].webm"))
    assert [Video.objects.get(pk=v.pk).metadata["caption"] for v in (before, after)] == ["Swims", "Sleeps"]


def test_an_import_reaches_files_that_are_still_waiting_and_reads_info_files(team):
    team.video("ready.mp4")
    record = offered(team, "clip.mp4")
    assert "1 file will get theirs" in accepted(send(team, TABLE))["result"]
    files = [(f"/elsewhere/{name}.info.json", json.dumps(info()).encode()) for name in ("ready", "clip")]
    table_imports.import_tables(None, team.project, files)
    arrive(record)
    assert [video.metadata["title"] for video in Video.objects.order_by("id")] == [
        "Feeding the otters",
        "Otters",
    ]


def test_an_info_file_costs_the_same_queries_however_many_came_before(team):
    counts = []
    for number in range(12):
        with CaptureQueriesContext(connection) as queries:
            arrive(offered(team, f"{number}/video.info.json"), info(id=number))
            arrive(offered(team, f"{number}/video.mp4"))
        counts.append(len(queries))
    assert counts[1] == counts[-1]


@pytest.mark.parametrize("table_first", [False, True])
def test_a_group_shares_the_side_of_its_first_video_so_one_in_five_stays_held_out(team, table_first):
    records = [offered(team, f"{number}.mp4") for number in range(20)]
    table = "name,Group\n" + "".join(f"{n},{'Day' if n % 2 else 'day'} {n // 4}\n" for n in range(20))
    if table_first:
        arrive(offered(team, "groups.csv"), table.encode())
    for number, record in enumerate(records):
        arrive(record, held_out=number % 5 == 0)  # four of the five groups have one that was drawn
    if not table_first:
        accepted(send(team, table))
    assert [video.held_out for video in Video.objects.order_by("id")] == [True] * 4 + [False] * 16


def test_a_held_out_video_that_someone_has_answered_holds_out_its_group(team):
    first, second = arrive(offered(team, "a.mp4")), arrive(offered(team, "b.mp4"), held_out=True)
    accepted(team.ana.send(team.ana.claim(video=str(second.uuid)), boundaries=[50]))
    accepted(send(team, "name,group\na,1\nb,1"))
    assert [Video.objects.get(pk=video.pk).held_out for video in (first, second)] == [True, True]


def test_a_late_group_never_holds_out_a_video_whose_suggestion_is_on_screen_if_it_can_help_it(team):
    videos = [arrive(offered(team, f"{name}.mp4"), held_out=name == "a") for name in "abc"]
    version = segmenter_versions.active(team.project.pk)
    shown = Prelabel.objects.create(video=videos[2], segmenter=version, frames=[], times_us=[])
    Assignment.objects.filter(pk=team.ana.claim(video=str(videos[2].uuid))["id"]).update(prelabel=shown)
    accepted(send(team, "name,group\na,1\nb,1\nc,1"))
    assert [video.held_out for video in Video.objects.all()] == [False] * 3


def test_a_late_group_has_three_people_triage_a_video_that_one_had_rejected(team):
    first, rejected = pooled(team, "a"), pooled(team, "b")
    near_duplicates.hold_out(first.media)
    say(team.ana, rejected, SINGLE)
    accepted(send(team, "name,group\na,1\nb,1"))
    item = Item.objects.get(video=rejected.pk, kind="triage")
    assert (item.video.held_out, item.video.stage, item.slots, item.missing) == (True, "triage", 3, 2)


def test_the_info_files_of_a_large_folders_first_videos_follow_them_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "HEAD_START", 31)  # more than half, so that some are videos
    for number in range(30):
        (tmp_path / f"{number}.mp4").touch(), (tmp_path / f"{number}.info.json").touch()
    names = [entry.name for entry in listing.files_to_add(str(tmp_path), head_start=True)]
    first = list(takewhile(lambda name: name.endswith(".mp4"), names))
    assert set(names[len(first) : 2 * len(first)]) == {name.replace("mp4", "info.json") for name in first}
    assert (bool(first), len(names), len(set(names))) == (True, 60, 60)


@pytest.mark.long
def test_a_pool_that_is_linked_gets_its_metadata_and_so_do_its_takes(team, tmp_path):
    numbered(tmp_path / "clip.mp4", 50)
    (tmp_path / "clip.info.json").write_text(json.dumps(info()))
    folders.queue_folder(team.project, tmp_path, folders.Options(link=True, triage=True))
    run_jobs()
    parent = Video.objects.get()
    url, halves = (
        f"/api/videos/{parent.uuid}/takes/",
        [{"start_frame": n, "end_frame": n + 25} for n in (0, 25)],
    )
    version = accepted(team.lead.call("get", url))["version"]
    assert team.lead.call("put", url, {"version": version, "takes": halves}).status_code < 300
    run_jobs()
    accepted(send(team, f"uuid,place\n{parent.uuid},Oslo"))
    assert len(found(team.lead, q="herring oslo", status="triage")) == 2


def test_the_search_and_the_filters_find_what_reading_every_video_would(team):
    rng = random.Random(0)
    values = [
        "otter",
        "Otter Zoo",
        "雪山",
        "a%b",
        '"x"',
        3,
        3.5,
        "3",
        "007",
        -1,
        True,
        "2024-01-31",
        "2023-12-31 9:00",
    ]

    def draw():
        return {key: rng.choice([rng.choice(values), rng.sample(values, 2)]) for key in rng.sample("abc", 2)}

    videos = [described(team, rng.choice(["zoo.mp4", "take.mp4"]), **draw()) for _ in range(25)]
    for video in videos[:10]:
        metadata.save(video, rng.choice([draw(), {}]))
    Video.objects.filter(pk=videos[-1].pk).update(search_text="renamed")
    videos, member, hits = list(Video.objects.select_related("known").order_by("id")), team.rita.member, 0
    for _ in range(300):
        words = [
            folded(as_text(rng.choice(values)))[: rng.randint(1, 5)].strip() for _ in range(rng.randrange(3))
        ]
        tests = [f"={as_text(rng.choice(values))}", ">=3", "<=3", ">=2024", "<=2023-12"]
        asked = [read_condition(rng.choice("abcd") + rng.choice(tests)) for _ in range(rng.randrange(3))]
        wanted = [
            video
            for video in videos
            if satisfies(video.metadata, asked)
            and all(
                word in folded(" ".join([video.search_text, *map(as_text, video.metadata.values())]))
                for word in " ".join(words).split()
            )
        ]
        assert find_videos(member, " ".join(words), metadata=asked)[0:100] == wanted, (words, asked)
        hits += 0 < len(wanted) < len(videos)
    assert hits > 80


def test_the_page_and_the_api_offer_keys_and_values_and_filter_by_them(team):
    for name, views in [("a.mp4", 5), ("b.mp4", 50), ("c.mp4", 500)]:
        described(team, name, views=views, by="<b>NASA" if views > 5 else "Esa")
    offer = accepted(team.rita.call("get", "metadata/", {"key": "By"}))
    assert offer["keys"] == ["by", "views"]
    assert offer["summary"]["common"] == [{"value": "<b>NASA", "videos": 2}, {"value": "Esa", "videos": 1}]
    assert accepted(team.rita.call("get", "metadata/", {"key": "views"}))["summary"]["most"] == 500
    assert found(team.rita, metadata=["by=<b>nasa", "views<=100"]) == ["b.mp4"]
    assert "needs a number" in refused(team.rita.call("get", "videos/", {"metadata": "views>=lots"}))

    query = {"metadata": ["by=<b>NASA", "views>=1"], "key": "views", "least": "100", "most": "", "is": ""}
    page = team.rita.browser.get("/p/default/videos/", query, follow=True).text
    assert ("c.mp4" in page, "b.mp4" in page, "<b>NASA" in page, page.count("views from")) == (
        True,
        False,
        False,
        1,
    )


def test_annotators_neither_see_nor_search_metadata(team):
    video = described(team, chapters=["herring"])
    assert (found(team.rita, q="herring"), found(team.ana, q="herring"), found(team.ana, q="rr")) == (
        ["take.mp4"],
        [],
        [],
    )
    for person, sees in ((team.rita, True), (team.ana, False)):
        shown = [person.page(f"/videos/{video.uuid}/"), person.page("videos/?key=chapters")]
        shown += [person.call("get", path).text for path in ("videos/", f"/api/videos/{video.uuid}/")]
        assert ["herring" in text for text in shown] == [sees] * 4
        assert "herring" not in str(person.claim())
    refused(team.ana.call("get", "videos/", {"metadata": "chapters=herring"}), 403)


def test_the_list_is_filtered_by_the_steps_before_the_timeline(team):
    places = {"stage": ("triage", "rejected", "preparing"), "hold": ("filtered", "split")}
    for field, statuses in places.items():
        for status in statuses:
            Video.objects.filter(pk=team.video(status).pk).update(**{field: status})
    for status in (*places["stage"], *places["hold"]):
        assert found(team.lead, status=status) == [status]
        assert f'value="{status}" selected' in team.lead.page(f"videos/?status={status}")


def test_a_release_holds_only_the_keys_that_were_chosen(team, tmp_path):
    video = finish(team, final(team))
    metadata.save(video, {"title": "=1+1", "tags": ["a", "b"], "gain": -3, "contact": "private"})
    described(team, "unfinished.mp4", title="Not yet")
    exporting.export_to_folder(team.project, tmp_path / "plain")
    exporting.export_to_folder(team.project, tmp_path / "more", metadata="Title, tags,gain")
    plain, more = (
        {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}
        for folder in (tmp_path / "plain", tmp_path / "more")
    )
    table, lines = (more.pop(f"metadata/video_metadata.{suffix}").decode() for suffix in ("csv", "jsonl"))
    assert {name for name in more if more[name] != plain[name]} == {"README.md", "croissant.json"}
    assert list(csv.reader(io.StringIO(table)))[1:] == [[str(video.uuid), "'=1+1", "a, b", "-3"]]
    assert json.loads(lines)["metadata"] == {"title": "=1+1", "tags": ["a", "b"], "gain": -3}
    assert b"| tags | 1 |" in more["README.md"]
    assert b"private" not in b"".join(more.values())

    with pytest.raises(InvalidInput, match=r"No video has the metadata key titel.*title"):
        exporting.export_to_folder(team.project, tmp_path / "typo", metadata="titel")
    assert "titel" in refused(team.lead.call("post", "exports/", {"metadata": "titel"}))
    team.lead.page("export/", {"format": "mev", "metadata": ["tags", "title"]})
    assert team.project.exports.get().options["metadata"] == "tags,title"
