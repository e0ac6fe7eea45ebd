"""A video's metadata: how its keys are spelt, how its values compare, and how it is filtered."""

import calendar
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date

from annotation.core.errors import InvalidInput
from annotation.core.limits import MAX_KEY_CHARACTERS
from annotation.core.text import folded

Single = str | int | float | bool
Value = Single | list[Single]
Metadata = dict[str, Value]

GROUP = "group"
COMPARED_CHARACTERS = 200  # a filter compares only the start of a longer text
# An id such as 007 is no number, and nor is one with more digits than a float holds.
NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?|\.[0-9]+)(?:e[-+]?[0-9]{1,2})?")
DAY = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})(?:[t ][0-9]{1,2}:[0-9]{2}.{0,20})?")
COMPACT_DAY = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})")  # as in yt-dlp's upload_date
YEAR_OR_MONTH = re.compile(r"([1-9][0-9]{3})(?:-(0[1-9]|1[0-2]))?")
CONDITION = re.compile(r"([^<>=]+)(=|>=|<=)(.+)", re.DOTALL)
IS, AT_LEAST, AT_MOST = "=", ">=", "<="


def key_of(heading: str) -> str:
    """One spelling for "View count", "view-count" and "view_count". A spreadsheet never runs it."""
    key = re.sub(r"[\s!-/:-@\[-`{-~\ufffd]+", "_", folded(heading))[:MAX_KEY_CHARACTERS].strip("_")
    return re.sub(r"(?<![^_])license(?=s?(_|$))", "licence", key)  # yt-dlp spells it the American way


def members(value: Value) -> list[Single]:
    return value if isinstance(value, list) else [value]


def as_text(value: Value) -> str:
    return ", ".join(str(one).lower() if isinstance(one, bool) else str(one) for one in members(value))


def group_of(metadata: Mapping[str, Value]) -> str:
    return folded(as_text(metadata.get(GROUP, "")))


def search_text(metadata: Mapping[str, Value]) -> str:
    """Each word of the values once, folded."""
    words = (word for value in metadata.values() for word in folded(as_text(value)).split())
    return " ".join(dict.fromkeys(words))


@dataclass(frozen=True)
class Comparable:
    """A value as filters see it. Two values are equal if their texts are."""

    text: str
    number: float | None = None
    day: date | None = None


def comparable(key: str, value: Single) -> Comparable:
    text = folded(as_text(value))[:COMPARED_CHARACTERS]
    if day := _day(key, text):
        return Comparable(day.isoformat(), day=day)
    if NUMBER.fullmatch(text):
        return Comparable(text.removesuffix(".0"), number=float(text))
    return Comparable(text)


def comparables(key: str, value: Value) -> set[Comparable]:
    return {comparable(key, one) for one in members(value)}


def _day(key: str, text: str) -> date | None:
    parts = DAY.fullmatch(text) or ("date" in key.split("_") and COMPACT_DAY.fullmatch(text))
    try:
        return date(*map(int, parts.groups())) if parts else None
    except ValueError:
        return None


@dataclass(frozen=True)
class Condition:
    """Such as uploader=NASA, view_count>=1000 or upload_date<=2020-12-31. One member of a list is enough."""

    key: str
    operator: str
    value: str

    def __str__(self) -> str:
        return f"{self.key}{self.operator}{self.value}"

    @property
    def bound(self) -> Comparable:
        """What values are compared with. In a range, 2020 is both a number and the whole of that year."""
        plain = comparable(self.key, self.value)
        if self.operator == IS or not (period := YEAR_OR_MONTH.fullmatch(self.value)):
            return plain
        year, month = int(period[1]), int(period[2] or (1 if self.operator == AT_LEAST else 12))
        day = 1 if self.operator == AT_LEAST else calendar.monthrange(year, month)[1]
        return Comparable(plain.text, plain.number, date(year, month, day))

    def is_met_by(self, value: Comparable) -> bool:
        bound = self.bound
        if self.operator == IS:
            return value.text == bound.text
        if value.day and bound.day:
            above = float((value.day - bound.day).days)
        elif value.number is not None and bound.number is not None:
            above = value.number - bound.number
        else:
            return False
        return above >= 0 if self.operator == AT_LEAST else above <= 0


def read_condition(text: str) -> Condition:
    parts = CONDITION.fullmatch(text.strip())
    if not parts or not key_of(parts[1]):
        raise InvalidInput(
            f"Write a filter as key=value, key>=value or key<=value, and not as {text[:60]!r}."
        )
    condition = Condition(key_of(parts[1]), parts[2], parts[3].strip())
    if condition.operator != IS and condition.bound.number is None and condition.bound.day is None:
        raise InvalidInput(
            f"A range needs a number such as 1200.5 or a day like 2026-01-31, not {condition.value[:60]!r}."
        )
    return condition


def by_key(conditions: Iterable[Condition]) -> dict[str, tuple[list[Condition], list[Condition]]]:
    """For each key, the conditions of which a value must meet one, and those of which it must meet all."""
    found: dict[str, tuple[list[Condition], list[Condition]]] = defaultdict(lambda: ([], []))
    for condition in conditions:
        found[condition.key][condition.operator != IS].append(condition)
    return found


def satisfies(metadata: Mapping[str, Value], conditions: Iterable[Condition]) -> bool:
    """The rule that `queries.videos.metadata.matching` applies in the database."""
    return all(
        any(
            (not choices or any(choice.is_met_by(value) for choice in choices))
            and all(bound.is_met_by(value) for bound in bounds)
            for value in comparables(key, metadata.get(key, []))
        )
        for key, (choices, bounds) in by_key(conditions).items()
    )
