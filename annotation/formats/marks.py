"""The two JSON Lines shapes: marks in, segmentations out. Times are in seconds."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from annotation.core.answers import Verdict, check_mark_count, check_verdict
from annotation.core.consensus import Result, Vote, check_annotator_count
from annotation.core.errors import InvalidInput
from annotation.core.time import SECOND, from_seconds

MAX_SECONDS = 10**7
DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal)
# Up to the next record: white space, a list's punctuation, comments and Markdown fences.
RECORD_START = re.compile(r"(?:[\s\ufeff,\[\]]++|(?:#|//|```).*+)*+(?=.)")


@dataclass(frozen=True)
class MarksLine:
    video: str
    duration_us: int
    votes: list[Vote]


def read_marks(text: str) -> Iterator[MarksLine]:
    """Also takes the same records indented, or as one JSON list."""
    number, counted_to, position = 1, 0, 0
    while start := RECORD_START.match(text, position):
        number += text.count("\n", counted_to, start.end())
        counted_to = start.end()
        try:
            record, position = DECODER.raw_decode(text, start.end())
            yield _read_record(record)
        except json.JSONDecodeError as error:
            raise InvalidInput(
                f"line {error.lineno}: Not valid JSON ({error.msg}, column {error.colno})."
            ) from None
        except (RecursionError, InvalidOperation):
            raise InvalidInput(
                f"line {number}: It is nested too deeply, or has a number out of all range."
            ) from None
        except InvalidInput as error:
            raise InvalidInput(f"line {number}: {error}") from None


def segmentation_line(video: str, duration_us: int, result: Result) -> str:
    return json.dumps(
        {
            "video": video,
            "duration": duration_us / SECOND,
            "boundaries": [boundary.time_us / SECOND for boundary in result.boundaries],
            "verdict": result.verdict,
            "support": [boundary.support for boundary in result.boundaries],
            "contested": result.contested,
        }
    )


def _read_record(record: Any) -> MarksLine:
    if not isinstance(record, dict):
        raise InvalidInput('Expected an object with "video", "duration" and "annotators".')
    record = {key.strip().lower(): value for key, value in record.items()}
    for key in ("video", "duration", "annotators"):
        if record.get(key) is None:
            raise InvalidInput(f'"{key}" is missing.')
    if not isinstance(record["video"], str | Decimal):
        raise InvalidInput('"video" must be the name of a file.')
    duration_us = _time(record["duration"], "The duration")
    if duration_us <= 0:
        raise InvalidInput("The duration must be more than 0.")

    tracks, verdicts = record["annotators"], record.get("verdicts")
    if not isinstance(tracks, list) or not all(isinstance(track, list) for track in tracks):
        raise InvalidInput('"annotators" needs a list of times for each, as in [[1.5], []].')
    check_annotator_count(len(tracks))
    if verdicts is None:
        verdicts = [None] * len(tracks)
    if not isinstance(verdicts, list) or len(verdicts) != len(tracks):
        raise InvalidInput(f'"verdicts" must list one verdict for each of {len(tracks)} annotators.')
    votes = []
    for position, (track, verdict) in enumerate(zip(tracks, verdicts, strict=True), 1):
        try:
            votes.append(_vote(track, verdict, duration_us))
        except InvalidInput as error:
            raise InvalidInput(f"annotator {position}: {error}") from None
    return MarksLine(str(record["video"]), duration_us, votes)


def _vote(track: list[Any], verdict: Any, duration_us: int) -> Vote:
    check_mark_count(len(track))
    times = {_time(value, "A mark") for value in track}
    for time_us in times:
        if not 0 <= time_us <= duration_us:
            raise InvalidInput(
                f"The mark at {time_us / SECOND} s is outside the video's {duration_us / SECOND} s."
            )
    # Lists of segments include the video's two ends, which are not boundaries.
    times -= {0, duration_us}
    if verdict is None:
        return Vote(Verdict.MULTI if times else Verdict.SINGLE, sorted(times))
    try:
        said = Verdict(re.sub(r"[\s_]+", "-", str(verdict).strip().lower()))
    except ValueError:
        raise InvalidInput(f"{_shown(verdict)} is not a verdict. Use {', '.join(Verdict)}.") from None
    check_verdict(said, len(times))
    return Vote(said, sorted(times))


def _time(value: Any, what: str) -> int:
    try:
        seconds = Decimal(value.strip()) if isinstance(value, str) else value
    except InvalidOperation:
        seconds = None
    if not isinstance(seconds, Decimal) or not seconds.is_finite() or seconds.copy_abs() > MAX_SECONDS:
        raise InvalidInput(f"{what} must be a number of seconds such as 4.25, not {_shown(value)}.")
    return from_seconds(seconds)


def _shown(value: Any) -> str:
    return (str(value) if isinstance(value, Decimal) else json.dumps(value, default=float))[:60]
