"""Reads and writes the table of sources, which gives videos their sources, licences and metadata."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TextIO

from annotation.core.benchmarks.twiff.filters import DESIRABLE
from annotation.core.errors import InvalidInput, prefixed
from annotation.core.limits import MAX_COLUMNS, MAX_LIST_MEMBERS, MAX_SOURCE_CHARACTERS
from annotation.core.text import folded, printable_lines
from annotation.core.videos.metadata import GROUP, Metadata, group_of, key_of, members
from annotation.core.videos.name_matching import split_path, stem
from annotation.formats.csv_input import NUMBER, UTF8, CsvRow, CsvTable, OtherEncoding, read_table, text_cell
from annotation.formats.metadata import is_signed, kept
from annotation.formats.typed_columns import read_columns

# The headings that each field may have, best first. They are compared by their letters and digits alone.
NAME_FIELDS = {
    "uuid": ("uuid", "video uuid"),
    "folder": ("folder", "folder name", "directory", "dir", "subfolder"),
    "name": (
        *("file path", "video path", "file name", "video file name", "video file", "file"),
        *("video name", "clip name", "name", "video", "clip", "path"),
    ),
}
ID_HEADINGS = ("video id", "clip id", "youtube id")  # they name the video only where no other column does
FIELDS = {
    "source": ("source", "source name", "origin"),
    "url": ("url", "source url", "source link", "original url", "page url", "video url", "link"),
    "licence": tuple(word + more for word in ("licence", "license") for more in ("", "s", " type", " name")),
    "credit": ("credit", "credits", "credit line", "attribution", "author", "authors", "creator"),
}
# What a collection such as Panda-70M says of each clip. Only TwiFF's filters read these.
TWIFF_FILTERS = {
    "match_score": ("matching score", "match score", "caption match score"),
    "desirable": ("desirable filtering", "desirable"),
}
READ = FIELDS | TWIFF_FILTERS
YES = ("true", "yes", "y", "1", "1.0", "x", "desirable")
NO = re.compile(r"false|no?|0|0\.0|(un|not )desirable|\d_\w+")  # the last are Panda-70M's reasons
# What people and programs write for an empty cell. Nan and Na are names, and "Unknown" is a credit.
EMPTY = re.compile(r"(?i:#?n/a|n\.a\.?|null|none|[-\u2013\u2014?]+)|<?NA>?|na|NaN|nan|NAN")
UNKNOWN = ("na", "nan", "unknown", "tbd", "tbc")
COLUMNS = ("uuid", "folder", "name", *FIELDS)
WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f/\\?#][^\s\x00-\x1f\x7f]*", re.IGNORECASE)
IN_DOUBT = (
    'Kept as text, as "{}" can be read in two ways (write numbers like 1234.5, and days like 2026-01-31)'
)


@dataclass(frozen=True)
class Description:
    """What a row of a table, or an .info.json, says of one video."""

    fields: dict[str, str]  # any of `READ`
    metadata: Metadata

    def add(self, other: "Description") -> None:
        """Takes in another row about the same video. A key that they give different values gets a list."""
        mine = self.fields | {GROUP: group_of(self.metadata)}
        for field, value in (other.fields | {GROUP: group_of(other.metadata)}).items():
            if value and mine.get(field) and mine[field] != value:
                raise InvalidInput(f"another {field}. Keep only one of them.")
        self.fields.update(other.fields)
        for key, given in other.metadata.items():
            values = list(dict.fromkeys([*members(self.metadata.get(key, [])), *members(given)]))
            self.metadata[key] = values[:MAX_LIST_MEMBERS] if values[1:] and key != GROUP else values[0]


@dataclass(frozen=True)
class SourceRow:
    row: int
    name: str  # the UUID if the row has one, otherwise the name after any folder
    description: Description


@dataclass(frozen=True)
class Sources:
    rows: list[SourceRow]  # one for each name: rows that share a name are merged into the first
    remarks: dict[str, str]  # for each column of which something was left out or is in doubt, a sentence


def read_sources(data: bytes, encoding: str = UTF8) -> Sources:
    try:
        table = _table(data, encoding=encoding)
    except OtherEncoding as error:
        raise InvalidInput(
            f"{error} Or name its encoding with --encoding: windows-1252 from Excel on a Western Windows, "
            "macintosh from Excel on a Mac, or windows-1251 for Cyrillic."
        ) from None
    if table is None or table.header is None:
        raise InvalidInput(
            "row 1: The header needs a column that names the video (name, file or uuid), "
            "and at least one other column."
        )
    columns = {field: _columns(table.header, headings) for field, headings in (NAME_FIELDS | READ).items()}
    if len(columns["name"]) > 1:  # beside a name, a path may be its folder or may end in it
        columns["folder"] += _columns(table.header, ["path"])
    rows = list(table.rows)
    keys = _metadata_keys(table, rows, {*columns["uuid"], *columns["folder"], *columns["name"][:1]})
    columns["name"] = columns["name"] or _columns(table.header, ID_HEADINGS)

    def cells_of(row: CsvRow) -> dict[str, str]:
        cells = enumerate(cell.replace("\N{NO-BREAK SPACE}", " ") for cell in row.cells)
        return {keys[n]: cell for n, cell in cells if n in keys and _has_value(cell)}

    distinct = defaultdict[str, dict[str, None]](dict)
    for key, cell in (pair for row in rows for pair in cells_of(row).items()):
        distinct[key][cell] = None
    readings, doubts = read_columns(distinct, table.separator)
    remarks = {key: IN_DOUBT.format(cell[:40]) for key, cell in doubts.items()}
    found: dict[str, SourceRow] = {}
    for row in rows:
        cells = {field: _first_value(row, field, places) for field, places in columns.items()}
        given = {key: readings.get(key, {}).get(cell, cell) for key, cell in cells_of(row).items()}
        metadata, losses = kept(given)
        remarks |= losses
        with prefixed(f"row {row.number}:"):
            name = _name(*(cells.pop(field) for field in NAME_FIELDS))
            own = SourceRow(row.number, name, Description(_values(cells), metadata))
            if (first := found.setdefault(folded(name).replace("\\", "/"), own)) is not own:
                with prefixed(f'An earlier row gives "{name}"'):
                    first.description.add(own.description)
    return Sources(list(found.values()), remarks)


def is_sources_table(data: bytes) -> bool:
    """Recognises one in any code page, so that a wrong encoding is explained and the file is not ignored."""
    try:
        return _table(data, errors="replace") is not None
    except InvalidInput:
        return False


def stored(field: str, text: str) -> str:
    """A field's value as it is stored. Only a credit keeps its lines, since the others are shown on one."""
    lines = printable_lines(text).strip()
    return lines if field == "credit" else " ".join(lines.split())


def write_sources(out: TextIO, rows: Iterable[Sequence[str]]) -> None:
    table = csv.writer(out)
    table.writerow(COLUMNS)
    table.writerows(map(text_cell, row) for row in rows)


def _letters_only(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading)


def _table(data: bytes, encoding: str = UTF8, errors: str = "strict") -> CsvTable | None:
    """Looks first for a header with a known field, since a title line above it may look like any other."""
    with_field = read_table(data, partial(_is_header, needs_field=True), encoding=encoding, errors=errors)
    return with_field or read_table(data, _is_header, encoding=encoding, errors=errors)


def _is_header(cells: list[str], needs_field: bool = False) -> bool:
    found = set(map(_letters_only, cells))

    def has(*groups: Sequence[str]) -> bool:
        return any(_letters_only(heading) in found for headings in groups for heading in headings)

    # Other tools' boundaries are for their own imports. LosslessCut adds a column for each tag of a segment.
    is_boundaries = cells[:3] == ["start", "end", "name"] or {"annotationid", "annotator"} <= found
    return (
        not is_boundaries
        and has(NAME_FIELDS["uuid"], NAME_FIELDS["name"], ID_HEADINGS)
        and (has(*READ.values()) if needs_field else len(found - {""}) > 1)
    )


def _metadata_keys(table: CsvTable, rows: Sequence[CsvRow], naming: set[int]) -> dict[int, str]:
    """A key for each column that does not name the video."""
    if len(table.headings) > MAX_COLUMNS:
        raise InvalidInput(f"It has more than the limit of {MAX_COLUMNS:,} columns.")
    keys: dict[str, int] = {}
    for place, heading in enumerate(table.headings):
        key = key_of(heading)
        # pandas and R write the rows' numbers under an empty heading.
        counts_rows = place == 0 and key in ("", "unnamed_0") and all(r.cell(0).isdecimal() for r in rows)
        if place not in naming and not counts_rows:
            keys[f"{key or 'column'}_{place + 1}" if not key or key in keys else key] = place
    return {place: key for key, place in keys.items()}


def _columns(header: CsvRow, headings: Sequence[str]) -> list[int]:
    bare = CsvTable(CsvRow(header.number, list(map(_letters_only, header.cells))), iter(()))
    return [place for heading in headings if (place := bare.column(_letters_only(heading))) is not None]


def _first_value(row: CsvRow, field: str, places: list[int]) -> str:
    if field == "name":  # a later column, such as a title, is no stand-in for it
        return row.cell(places[0]) if places else ""
    cells = filter(_has_value, map(row.cell, places))
    return next((c for c in cells if field in ("source", "credit", "folder") or c.lower() not in UNKNOWN), "")


def _has_value(cell: str) -> bool:
    return bool(cell) and not EMPTY.fullmatch(cell)


def _name(uuid: str, folder: str, name: str) -> str:
    if not uuid and not name:
        raise InvalidInput("It names no video.")
    last = split_path(folder)[1]
    is_full_path = "." in last and name in (last, stem(last))
    path = folder if is_full_path else "/".join(filter(None, (folder.rstrip("/\\"), name)))
    return _within_limit("name", uuid or path)


def _values(cells: dict[str, str]) -> dict[str, str]:
    values = {field: _within_limit(field, cell) for field, cell in cells.items() if cell}
    if "url" in values and not WEB_ADDRESS.fullmatch(values["url"]):
        raise InvalidInput(
            f"The url must start with http:// or https:// and have no spaces, unlike {values['url'][:60]!r}."
        )
    if is_signed(values.get("url", "")):
        del values["url"]
    if label := folded(values.get("desirable", "")):
        if label not in YES and not NO.fullmatch(label):
            raise InvalidInput(f"Write desirable, yes or no, and not {label[:60]!r}.")
        values["desirable"] = DESIRABLE if label in YES else label
    if "match_score" in values:
        if not NUMBER.fullmatch(score := values["match_score"]) or abs(float(score.replace(",", "."))) > 1:
            raise InvalidInput(f"The matching score must be from 0 to 1, unlike {score[:60]!r}.")
        values["match_score"] = str(float(score.replace(",", ".")))
    return {field: stored(field, value) for field, value in values.items()}


def _within_limit(what: str, cell: str) -> str:
    if len(cell) > MAX_SOURCE_CHARACTERS:
        raise InvalidInput(f"The {what} is longer than the limit of {MAX_SOURCE_CHARACTERS:,} characters.")
    return cell
