"""Suggesting an event's attributes, with each question's head."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import transaction

from annotation.actions.jobs import queueing
from annotation.adapters.segmenters import siglip
from annotation.core.heads.fitting import Head, chances, from_wording
from annotation.core.heads.wording import answers_to, phrases_for
from annotation.core.labels.label_sets import EVENTS
from annotation.core.labels.questions import Asked, Form
from annotation.models import Item, StoredHead
from annotation.queries.heads import attribute_methods, attributes_of, held_out_too_late
from annotation.queries.labels.label_queries import event_spans, scope_of, taxonomy
from annotation.queries.videos.video_list import frame_table


@dataclass(frozen=True)
class SuggestedAttributes:
    answers: list[dict[str, Any]]  # for each event, by the question's key
    chances: list[dict[str, float]]  # that each of those answers is right
    methods: dict[str, str]  # the name of the version that was tried for each question


def suggested(item: Item, on_progress: queueing.OnProgress = lambda share: None) -> SuggestedAttributes:
    asked, video = scope_of(item)[EVENTS], item.video
    found = SuggestedAttributes([{} for _ in asked], [{} for _ in asked], {})
    wanted = attribute_methods(item.project_id).keys()
    if not wanted:
        return found
    questions = {one.key: one for one in attributes_of(item.project_id) if one.key in wanted}
    heads = [head for head in heads_for(item.project_id, list(questions.values())) if head.weights]
    found.methods.update({head.key: head.name for head in heads})
    if video.held_out:  # its suggestions are there to be scored, which would flatter a head that knows it
        heads = [
            one for one in heads if video.sha256 not in held_out_too_late(one.project_id, one.learnt_from)
        ]
    if not {head.key for head in heads} & {key for keys in asked for key in keys}:
        return found
    spans = event_spans(item.segmentation, video)
    descriptions = siglip.describe(video.sha256, frame_table(video.sha256), spans, on_progress)
    for stored in heads:
        head, answers = Head.from_json(stored.weights or {}), answers_to(questions[stored.key])
        for index, description in enumerate(descriptions):
            if description is not None and stored.key in asked[index]:
                each = chances(head.scores(description))
                found.answers[index][stored.key] = answers[each.argmax()]
                found.chances[index][stored.key] = round(float(each.max()), 3)
    return found


def heads_for(project_id: int, questions: Sequence[Asked]) -> list[StoredHead]:
    """In the same order. A question that has no head yet gets its first, from its wording."""
    rows = StoredHead.objects.filter(project=project_id)
    known = set(rows.values_list("key", flat=True))
    if new := [question for question in questions if question.key not in known]:
        made = [StoredHead(project_id=project_id, key=key, **fields) for key, fields in worded(new).items()]
        for head in made:
            head.weights, head.number = head.wording, 1 if head.wording else 0
        with transaction.atomic():
            StoredHead.objects.bulk_create(made, ignore_conflicts=True)
    heads = {head.key: head for head in rows.filter(key__in=[question.key for question in questions])}
    return [heads[question.key] for question in questions]


def worded(questions: Sequence[Asked]) -> dict[str, dict[str, Any]]:
    """By key, a head's `phrases` and `wording`. The text tower is started once for all of them."""
    phrases = {question.key: phrases_for(question, taxonomy()) for question in questions}
    texts = sorted({text for groups in phrases.values() for group in groups or () for text in group})
    embedded = siglip.embed(texts) if texts else {}

    def wording(question: Asked) -> dict[str, Any] | None:
        answers = [np.array([embedded[text] for text in group]) for group in phrases[question.key] or ()]
        return from_wording(answers, question.form == Form.CHOICE).to_json() if answers else None

    return {one.key: {"phrases": phrases[one.key], "wording": wording(one)} for one in questions}
