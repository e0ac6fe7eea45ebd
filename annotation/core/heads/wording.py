"""The phrases that stand for a question's answers, from which it is suggested before anything is learnt."""

import re
from collections.abc import Mapping
from typing import Any

from annotation.core.labels.questions import Asked, Form

Phrases = list[list[str]]  # for each of `answers_to`, in that order

# A picture has a "yes" if the question's own words fit it better than these do.
ANYTHING = ["a photo.", "a frame from a video.", "a photo of something.", "a photo of a place."]
LEFTOVER = re.compile(r"(others?|none|neither|nothing|unknown|unclear|n/a|something else)\b", re.IGNORECASE)
# SigLIP sees one still picture at a time, hears nothing, and reads "no dog" as "dog".
UNSEEN = re.compile(
    r"\b((dis|re)?appear|chang|shift|enter|arriv|start|begin|stop|becom|mov|speed|shak|zoom|repeat)"
    r"(e|es|s|ed|ing|ping|ning|ement|ance|y)?\b"
    r"|\b(some\w+|person|subject|it) (leaves|exits)\b|\b(leaves|exits) the\b|\bfast\b(?! food)"
    r"|\b(camera|slow|sounds?|audio|audible|heard|music|speech|speaks?|voices?|noise|loud|silent)\b",
    re.IGNORECASE,
)
NEGATION = re.compile(r"\b(no|not|nobody|none|nothing|never|without|except|unless)\b|n['’]t\b", re.IGNORECASE)


def answers_to(question: Asked) -> list[Any]:
    return list(question.options) if question.form == Form.CHOICE else [False, True]


def phrases_for(question: Asked, taxonomy: Mapping[str, Any]) -> Phrases | None:
    """None if a still picture cannot answer it. The taxonomy has the default questions' phrases."""
    if any(default["key"] == question.key for default in taxonomy["questions"]):
        written = taxonomy["phrases"].get(question.key)
        return [written["no"], written["yes"]] if written else None
    if UNSEEN.search(question.label) or NEGATION.search(question.label):
        return None
    if question.form == Form.CHOICE:
        if any(UNSEEN.search(option) for option in question.options):
            return None
        return [_for_option(question.label, option) for option in question.options]
    # A help text usually says first what counts, and then what does not.
    meaning = re.split(r"(?<=[.!?])\s|\n", question.help)[0]
    if UNSEEN.search(meaning):
        return None
    helps = [meaning] if meaning and not NEGATION.search(meaning) else []
    return [ANYTHING, [f"a photo of {_bare(question.label)}.", *helps]]


def _for_option(label: str, option: str) -> list[str]:
    if LEFTOVER.match(option) or NEGATION.search(option):
        return ANYTHING
    return [f"a photo of {option}.", f"{_bare(label)}: {option}."]


def _bare(label: str) -> str:
    """Turns "Is there a boat?" into "a boat"."""
    return re.sub(r"^(is|are|does|do|has|have)( there| it| this)? ", "", label, flags=re.IGNORECASE).rstrip(
        "?."
    )
