"""Reads CSV and TSV as people and spreadsheets save them. Every imported table is read through here."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

import webencodings

from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_TABLE_BYTES
from annotation.core.text import folded, printable

UTF8 = "utf-8"
SEPARATORS = "\t;,"  # the comma last, since it may be a decimal one
SEPARATOR_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
FIRST_ROWS = 30


class OtherEncoding(InvalidInput):
    """The text is in another encoding. A reader that has an option for the encoding can add advice on it."""


@dataclass(frozen=True)
class CsvRow:
    number: int  # from 1, empty rows included
    cells: list[str]

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class CsvTable:
    header: CsvRow | None  # its cells in lower case, with spaces between the words
    rows: Iterator[CsvRow]  # read on demand, so a faulty row raises only when its turn comes
    headings: Sequence[str] = ()  # as they were written
    separator: str = ","

    def column(self, *headings: str) -> int | None:
        """The column under the first of these headings that the table has."""
        for heading in headings:
            if self.header and heading in self.header.cells:
                if self.header.cells.count(heading) > 1:
                    raise InvalidInput(f'row {self.header.number}: Two columns are called "{heading}".')
                return self.header.cells.index(heading)
        return None


def decode(
    data: bytes, limit_bytes: int = MAX_TABLE_BYTES, encoding: str = UTF8, errors: str = "strict"
) -> str:
    """Decodes a file. A byte-order mark overrides `encoding`, and nothing is guessed.

    Guessing would fail, since short texts fit many code pages. A reader that stores none of the text can
    accept any code page with `errors="replace"`.
    """
    if len(data) > limit_bytes:
        raise InvalidInput(f"It is larger than the limit of {limit_bytes // 10**6} MB.")
    try:
        text: str = webencodings.decode(data, encoding, errors)[0]
    except UnicodeDecodeError as error:
        raise OtherEncoding(
            f"line {len((data[: error.start] + b'.').splitlines())}: It is not {encoding.upper()} text. "
            "Save it again as UTF-8, which Excel calls CSV UTF-8."
        ) from None
    if "\0" in text:
        raise InvalidInput("It is not text, or its encoding is unknown. Save it again as UTF-8.")
    return text.lstrip("\ufeff")


def read_encoding(name: str) -> str:
    """The standard name of an encoding, from any name that browsers know it by. The default is UTF-8."""
    if (found := webencodings.lookup(printable(name).strip() or UTF8)) is None:
        raise InvalidInput(
            f"{name[:40]!r} is not a known encoding. Use a name such as windows-1252, macintosh or shift_jis."
        )
    return str(found.name)


def read_table(
    data: bytes,
    is_header: Callable[[list[str]], bool],
    is_value: Callable[[str], bool] | None = None,
    encoding: str = UTF8,
    errors: str = "strict",
) -> CsvTable | None:
    """The table under the first row that `is_header` accepts, or None if there is none.

    With `is_value` the header is optional, and the table is known by such cells in its first two columns.
    """
    text, separators = decode(data, encoding=encoding, errors=errors), SEPARATORS
    if stated := SEPARATOR_LINE.match(text):
        text, separators = text[stated.end() :], stated[1]
    first_rows = {}
    for separator in separators:
        first_rows[separator] = opening = _first_rows(text, separator)
        for position, row in enumerate(opening):
            header = CsvRow(row.number, [folded(re.sub("[_-]", " ", cell)) for cell in row.cells])
            if is_header(header.cells):
                below = islice(_rows(text, separator), position + 1, None)
                return CsvTable(header, _checked_against(header, below), row.cells, separator)
    return _without_header(text, first_rows, is_value) if is_value else None


def number(cell: str) -> Decimal | None:
    """Reads a number with a decimal point or comma and no separator of thousands, or returns None."""
    return Decimal(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


def text_cell(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text


def _without_apostrophe(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and text_cell(cell[1:]) == cell else cell


def _rows(text: str, separator: str) -> Iterator[CsvRow]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    count = 0
    try:
        for count, raw in enumerate(reader, 1):
            cells = [_without_apostrophe(cell).strip() for cell in raw]
            if any(cells):
                yield CsvRow(count, cells)
    except csv.Error:
        raise InvalidInput(
            f"row {count + 1}: A quotation mark is out of place, or a cell is far too long."
        ) from None


def _first_rows(text: str, separator: str) -> list[CsvRow]:
    rows: list[CsvRow] = []
    with suppress(InvalidInput):  # the wrong separator trips over quotation marks
        rows.extend(islice(_rows(text, separator), FIRST_ROWS))
    return rows


def _checked_against(header: CsvRow, rows: Iterator[CsvRow]) -> Iterator[CsvRow]:
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise InvalidInput(
                f"row {row.number}: It has more cells than the header. "
                "Put quotation marks around a cell that holds the separator."
            )
        yield row


def _without_header(
    text: str, first_rows: dict[str, list[CsvRow]], is_value: Callable[[str], bool]
) -> CsvTable | None:
    """Chooses the separator that gives the most values, and starts the table at the first row with one."""

    def values(rows: Sequence[CsvRow]) -> int:
        return sum(is_value(cell) for row in rows for cell in row.cells[:2])

    def fit(separator: str) -> tuple[int, int]:
        rows = first_rows[separator]
        return values(rows), -sum(bool(cell) for row in rows for cell in row.cells[:2])

    separator = max(first_rows, key=fit)
    for position, row in enumerate(first_rows[separator]):
        if values([row]):
            return CsvTable(None, islice(_rows(text, separator), position, None))
        if any(row.cells[1:]):  # not a title line, but the header of some other kind of table
            break
    return None
