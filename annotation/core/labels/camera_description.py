"""A plain sentence that describes an event's camera moves, from which a captioner can start."""

from collections.abc import Mapping
from typing import Any

from annotation.core.labels.camera import MOVES
from annotation.core.labels.captions import CAMERA_TEXT
from annotation.core.labels.label_sets import EVENTS, GLOBAL, Content, Entry, LabelSet, Scope, fields, moves

DRAFTER = "Longtake, from the settled moves"
VERBS = {"dolly": "dollies"}  # the other axes only add an s
WAYS = {"cw": "clockwise", "ccw": "counterclockwise"}


def drafted(known: Mapping[str, Any]) -> str:
    """Describes the moves among an event's fields. It is empty for a static camera, as in MEV.

    A label does not say whether its moves come together or in turn, so neither does the sentence. An imported
    label may name a move that Longtake does not know, and then gets no sentence rather than half of one.
    """
    named = moves(known)
    if not named or not named <= set(MOVES):
        return ""
    *others, last = [_in_words(move) for move in MOVES if move in named]
    return f"The camera {', '.join(others)} and {last}." if others else f"The camera {last}."


def drafts(label_set: LabelSet, scope: Scope, others: Content | None = None) -> Content:
    """Drafts each description that `scope` asks for, unless `others` has a text for it, which comes first."""

    def part(index: int, keys: list[str]) -> dict[str, str]:
        wanted = CAMERA_TEXT in keys and not (others and others[EVENTS][index].get(CAMERA_TEXT))
        text = drafted(fields(label_set[EVENTS][index])) if wanted else ""
        return {CAMERA_TEXT: text} if text else {}

    return {EVENTS: [part(index, keys) for index, keys in enumerate(scope[EVENTS])], GLOBAL: {}}


def is_drafted(entry: Entry) -> bool:
    """Whether the description that was written here is the drafted sentence, word for word."""
    text = entry.get("values", {}).get(CAMERA_TEXT)
    return bool(text) and text == drafted(fields(entry))


def _in_words(move: str) -> str:
    axis, way = move.split("-")
    return f"{VERBS.get(axis, f'{axis}s')} {WAYS.get(way, way)}"
