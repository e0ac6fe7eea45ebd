"""Which of a round's questions another answer could still change."""

from annotation.core.labels import cells
from annotation.core.labels.cells import Cell
from annotation.core.labels.label_sets import EVENTS, Scope
from annotation.core.labels.questions import could_change
from annotation.models import Item
from annotation.queries.labels.label_queries import counted_label_answers, scope_of


def is_any_open(item: Item) -> bool:
    return bool(_sorted_cells(item)[0])


def settled_scope(item: Item) -> Scope | None:
    """The questions that the next person can be spared, if any."""
    still_open, needless = _sorted_cells(item)
    # If no question is open, an admin asked for this answer, so the person gets every question.
    return cells.as_scope(needless, len(scope_of(item)[EVENTS])) if still_open and needless else None


def _sorted_cells(item: Item) -> tuple[list[Cell], list[Cell]]:
    """The item's cells whose result another answer could change, and the others."""
    places = cells.in_place(len(scope_of(item)[EVENTS]))
    said = [cells.placed(answer.content, places) for answer in counted_label_answers(item.pk)]
    still_open: list[Cell] = []
    needless: list[Cell] = []
    for cell in cells.placed(item.scope, places):
        is_open = could_change([answers.get(cell) for answers in said], item.video.project.question_slots)
        (still_open if is_open else needless).append(cell)
    return still_open, needless
