"""Recognises a table's columns of numbers and of days, however a spreadsheet spells them.

A column is read in one spelling throughout. One that could be read in two ways stays text. A few cells with
words, such as "unknown", stay text by themselves.
"""

import re
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import date
from functools import partial

from annotation.core.text import folded
from annotation.core.videos.metadata import DAY, GROUP, NUMBER, Single

Reading = dict[str, Single]  # what each of a column's cells means
NAMES = re.compile(rf"{GROUP}|(.+_)?id|title|version|licen[cs]e|credit|source")  # 1.10 is not 1.1 in these
GROUPED = {
    mark: re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:[{other}' \u2019][0-9]{{3}})+(?:[{mark}][0-9]+)?")
    for mark, other in (".,", ",.")
}
WRITTEN_DAY = re.compile(
    r"([0-9]{1,4})([-./]) ?([0-9]{1,2})\2 ?([0-9]{1,4})\.?( [0-9]{1,2}:[0-9]{2}.{0,10})?"
)
WORD = re.compile(r"[^\W\d_]")
NEGATIVE = re.compile(r"\((.+)\)|(.+)-")  # as in accounts
WITH_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
SHORT_YEAR = re.compile(r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2}")
MOST_WORDS = 20  # different ones in a column
ORDERS = ("ymd", "dmy", "mdy")


def read_columns(
    columns: Mapping[str, Collection[str]], separator: str
) -> tuple[dict[str, Reading], dict[str, str]]:
    """Returns the reading of each column that has one, and a cell of each column that is in doubt."""
    typed = {key: cells for key, cells in columns.items() if cells and not NAMES.fullmatch(key)}
    numbers = {key: _readings(cells, ".,", _number) for key, cells in typed.items()}
    days = {key: _readings(cells, ORDERS, _day) for key, cells in typed.items()}
    readings, doubts = dict[str, Reading](), dict[str, str]()
    for possible in (numbers, days):
        # A table has one spelling, so a column that fits only one settles those that fit several.
        evident = {next(iter(ways)) for ways in possible.values() if len(ways) == 1} - {"ymd"}
        for key, ways in possible.items():
            if not (likely := [ways[way] for way in ways if way in evident] or list(ways.values())):
                continue
            differing = [cell for cell, value in likely[0].items() if likely[-1].get(cell) != value]
            # Programs write 0.125 and 1.125 so. But where semicolons separate, a point may group thousands.
            if differing and (separator == ";" or not all(map(NUMBER.fullmatch, differing))):
                doubts[key] = differing[0]
            else:
                readings[key] = likely[0]
    short = {key: cell for key, cells in typed.items() for cell in cells if SHORT_YEAR.fullmatch(cell)}
    return readings, doubts | short


def _readings(
    cells: Collection[str], ways: Collection[str], read: Callable[[str, str], Single | None]
) -> dict[str, Reading]:
    found = {way: _whole_column(cells, partial(read, way)) for way in ways}
    return {way: reading for way, reading in found.items() if reading}


def _whole_column(cells: Collection[str], read: Callable[[str], Single | None]) -> Reading:
    reading, others = Reading(), 0
    for cell in cells:
        if (value := read(folded(cell))) is not None:
            reading[cell] = value
        elif not WORD.search(cell) or (others := others + 1) > min(len(cells) / 2, MOST_WORDS):
            return {}
    return reading


def _number(mark: str, cell: str) -> Single | None:
    negative = NEGATIVE.fullmatch(cell)
    text = f"-{negative[1] or negative[2]}" if negative else cell.replace("\u2212", "-")
    if GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-0-9{mark}]", "", text)
    if (mark == "," and "." in text) or cell.startswith("+"):  # a telephone number is no amount
        return None
    if not NUMBER.fullmatch(text := text.replace(mark, ".")):
        return None
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _day(order: str, cell: str) -> Single | None:
    if DAY.fullmatch(cell):
        return cell.upper()
    for spelling in WITH_MONTH if len(cell) < 20 and WORD.search(cell) else ():
        with suppress(ValueError):
            return date(*time.strptime(re.sub(r"[-,. ]+", " ", cell), spelling)[:3]).isoformat()
    if not (written := WRITTEN_DAY.fullmatch(cell)) or (order == "mdy" and written[2] == "."):
        return None
    parts = dict(zip(order, written.group(1, 3, 4), strict=True))
    try:
        day = date(*(int(parts[letter]) for letter in "ymd"))
    except ValueError:
        return None
    return day.isoformat() + (written[5] or "") if len(parts["y"]) == 4 else None
