import json

import pytest

from annotation.core.errors import InvalidInput
from annotation.core.videos.downloads import download_stem, leftovers
from annotation.core.videos.metadata import key_of, read_condition, satisfies
from annotation.formats.info_json import is_download_list, read_info
from annotation.formats.videos import is_sources_table, read_sources
from tests.support.downloads import SECRET, info


def column(*cells, heading="size", beside=None):
    rows = [f"v{n}\t{cell}\t{beside or ''}" for n, cell in enumerate(cells)]
    table = read_sources("\n".join([f"name\t{heading}\tother", *rows]).encode())
    return [row.description.metadata.get(key_of(heading)) for row in table.rows], table.remarks


def test_an_info_file_gives_what_describes_the_video_and_no_secret():
    read = read_info(json.dumps(info()).encode("utf-16"))
    assert read.fields == {
        "source": "Feeding the otters",
        "url": "https://films.test/watch?v=abc123",
        "licence": "CC BY 3.0",
        "credit": "Zoë's Zoo",
    }
    assert read.metadata == {
        "id": "abc123",
        "title": "Feeding the otters",
        "description": "Fish at noon.\nOur stream:",
        "uploader": "Zoë's Zoo",
        "webpage_url": "https://films.test/watch?v=abc123",
        "licence": "CC BY 3.0",
        "upload_date": "20240131",
        "view_count": 1200,
        "is_live": False,
        "tags": ["otter", "Zoo"],
        "chapters": ["Arrival", "Herring"],
    }


@pytest.mark.parametrize(
    "address",
    [
        f"https://cdn.test/a.mp4?X-Amz-Signature={SECRET}",
        f"https://me:{SECRET}@films.test/a",
        f"https://cdn.test/a/ip/192.0.2.7/{SECRET}",
        f"file:///home/{SECRET}/a.mp4",
    ],
)
def test_a_page_that_is_signed_or_local_is_not_kept(address):
    assert SECRET not in repr(read_info(json.dumps(info(webpage_url=address)).encode()))
    table = read_sources(f"name,page,Cookies,views\na,{address},{SECRET},3".encode())
    assert (table.rows[0].description.metadata, list(table.remarks)) == ({"views": 3}, ["page", "cookies"])


def test_what_is_past_the_limits_is_shortened_but_the_group_stays():
    bulky = {f"k{n}": "x" * 9000 for n in range(300)} | {
        "group": "a",
        "odd": float("inf"),
        "nul": "a\0\ud800",
    }
    metadata = read_info(json.dumps(bulky).encode()).metadata
    assert (metadata.pop("group"), [len(text) for text in metadata.values()]) == ("a", [5000] * 3)
    assert len(read_info(json.dumps({"tags": list(range(500))}).encode()).metadata["tags"]) == 100


@pytest.mark.parametrize("data", [b"", b"[1, 2]", b'{"id": ', b"[" * 10**5, b"\xff\x00"])
def test_a_faulty_info_file_is_refused(data):
    with pytest.raises(InvalidInput):
        read_info(data)


def test_only_what_a_download_left_is_passed_over():
    left = [
        "a.webp",
        "a.en-US.vtt",
        "a.f140.m4a",
        "b.mp4.part",
        "b.mp4.part-Frag7",
        "b.mp4.ytdl",
        "C [x-1].jpg",
    ]
    others = ["a.info.json", "a.mp4", "a.f137.mp4", "holiday.jpg", "holiday.mp4", "holiday.srt", "a.part.mp4"]
    assert leftovers([*left, *others]) == set(left)
    names = ["v1.2.mp4", "v1.2.f137.mp4", "v1.2.info.json", "v1.2.mp4.info.json"]
    assert set(map(download_stem, names)) == {"v1.2"}


def test_a_list_of_downloads_is_told_from_notes():
    lists = [
        b"youtube abc_12-X\nvimeo 7654\n",
        b"# mine\nhttps://films.test/a\n",
        b"# Netscape HTTP Cookie File",
    ]
    assert all(map(is_download_list, lists))
    assert not any(map(is_download_list, [b"", b"some notes", b"Shot on Monday", b"name,licence\na,CC0"]))


def test_every_column_but_the_name_is_kept_and_rows_of_one_video_make_a_list():
    data = b"Our clips\n,File,Place Name,Licence,Note,Note,\n0,a.mp4,Oslo,CC0,x,y,z\n1,a.mp4,Rome,,N/A,y,"
    [row] = read_sources(data).rows
    wanted = {"place_name": ["Oslo", "Rome"], "licence": "CC0", "note": "x", "note_6": "y", "column_7": "z"}
    assert row.description.metadata == wanted
    assert is_sources_table(b"videoID\tcaption\n")
    with pytest.raises(InvalidInput, match='row 3: An earlier row gives "a" another group'):
        read_sources(b"name,group\na,1\na,2")


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (["1", "2.5", "-3e2"], [1, 2.5, -300]),
        (["1,5", "1.234,5"], [1.5, 1234.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1\xa0234", "12"], [1234, 12]),
        (["1.125", "2.250"], [1.125, 2.25]),
        (["007", "8"], ["007", "8"]),
        (["12345678901234567890"], ["12345678901234567890"]),
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["1/31/2024 9:30", "1/2/2024"], ["2024-01-31 9:30", "2024-01-02"]),
        (["01.02.2024", "2024-03-04"], ["2024-02-01", "2024-03-04"]),
        (["31 Jan 2024", "March 5, 2023", "unknown"], ["2024-01-31", "2023-03-05", "unknown"]),
        (["(1,5)", "2,5-", "\uff13", "#DIV/0!"], [-1.5, -2.5, 3, "#DIV/0!"]),
        (["2024/1/2"], ["2024-01-02"]),
    ],
)
def test_numbers_and_days_are_read_as_spreadsheets_write_them(cells, wanted):
    assert column(*cells) == (wanted, {})


@pytest.mark.parametrize(
    ("cell", "hint", "settled"), [("1,234", "0,5", 1.234), ("01/02/2024", "13/02/2024", "2024-02-01")]
)
def test_a_column_that_could_be_read_in_two_ways_stays_text_unless_another_settles_it(cell, hint, settled):
    values, remarks = column(cell)
    assert (values, "two ways" in remarks["size"]) == ([cell], True)
    assert column(cell, beside=hint) == ([settled], {})


def test_a_point_before_three_digits_is_in_doubt_only_between_semicolons():
    def size(table):
        sources = read_sources(table.encode())
        return sources.rows[0].description.metadata["size"], bool(sources.remarks)

    assert size("name,size\na,1.200") == size("name;size;score\na;1.200;0.5") == (1.2, False)
    assert size("name;size\na;1.200") == ("1.200", True)
    assert size("name;size;score\na;1.200;0,5") == (1200, False)
    assert size("name,size\na,very\xa0large") == ("very large", False)


def test_a_group_is_a_name_and_no_number():
    assert column("1.1", "1.10", heading="Group")[0] == ["1.1", "1.10"]


@pytest.mark.parametrize(
    ("conditions", "met"),
    [
        (["Tags=ZOO"], True),
        (["tags=cat", "tags=otter"], True),
        (["tags=otter", "is_live=true"], False),
        (["view count>=1200", "view_count<=1200.0"], True),
        (["view_count>=1201"], False),
        (["upload_date=2024-01-31"], True),
        (["upload_date>=2024", "upload_date<=2024-01"], True),
        (["upload_date<=20240130"], False),
        (["missing<=5"], False),
    ],
)
def test_conditions(conditions, met):
    assert satisfies(read_info(json.dumps(info()).encode()).metadata, map(read_condition, conditions)) is met


@pytest.mark.parametrize("text", ["views", "=3", "views=", "views>3", "views>=many", "day<=2024-02-30"])
def test_a_faulty_condition_is_explained(text):
    with pytest.raises(InvalidInput, match=r"Write a filter|A range needs"):
        read_condition(text)
