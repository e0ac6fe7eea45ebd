"""Fitting each question's head to the team's settled answers."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.actions.heads import attempts, attributes
from annotation.actions.jobs import queueing
from annotation.adapters.segmenters import siglip
from annotation.core.heads.fitting import Examples, Head, fit
from annotation.core.heads.wording import answers_to, phrases_for
from annotation.core.labels import label_sets
from annotation.core.labels.label_sets import EVENTS, Entry, Span
from annotation.core.labels.questions import Asked
from annotation.core.segmenters.prelabels import MIN_EXAMPLES
from annotation.models import Project, StoredHead, Video
from annotation.queries.heads import answered_videos, attributes_of, footage_groups
from annotation.queries.labels.label_queries import current_label_set, event_spans, taxonomy
from annotation.queries.videos.video_list import frame_table

MOST_EVENTS = 10  # of one video, whose events look much alike


class Settled(NamedTuple):
    video: int
    span: Span
    answer: int  # its index among the question's answers


def learn(project: Project, forced: bool, on_progress: queueing.OnProgress) -> None:
    questions, videos = attributes_of(project.pk), answered_videos(project)
    heads = attributes.heads_for(project.pk, questions)
    _follow_wording(questions, heads)
    events, groups = {video.pk: _events(video) for video in videos}, footage_groups(videos)
    due = []
    for question, head in zip(questions, heads, strict=True):
        settled = {pk: list(_settled(question, pk, some)) for pk, some in events.items()}
        settled = {pk: some for pk, some in settled.items() if some}
        labels = [attempts.checksum(some) for some in settled.values()]
        if lack := _lack(settled, groups):
            attempts.conclude(head, head.wording, lack)
        elif attempts.is_due(head, labels, settled, forced):
            due.append((question, head, settled, labels))

    def describe(video: Video) -> dict[Span, np.ndarray]:
        spans = list(events[video.pk])
        found = zip(spans, siglip.describe(video.sha256, frame_table(video.sha256), spans), strict=True)
        return {span: description for span, description in found if description is not None}

    needed = [video for video in videos if any(video.pk in settled for _, _, settled, _ in due)]
    described = attempts.from_each(needed, describe, lambda share: on_progress(0.8 * share))
    for done, (question, head, settled, labels) in enumerate(due):
        on_progress(0.8 + 0.2 * done / len(due))
        rows = [one for pk in described for one in settled.get(pk, ()) if one.span in described[pk]]
        if lack := _lack({one.video for one in rows}, groups):
            attempts.conclude(head, head.wording, lack)
            continue
        descriptions = np.array([described[one.video][one.span] for one in rows])
        guesses = np.zeros((len(rows), len(answers_to(question))))
        if head.wording:
            guesses = Head.from_json(head.wording).scores(descriptions)
        columns = np.array([(one.answer, one.video, groups[one.video]) for one in rows]).T
        _try(head, Examples(descriptions, guesses, *columns), labels)


def _lack(videos: Collection[int], groups: dict[int, int]) -> str:
    if len(videos) < MIN_EXAMPLES:
        return (
            f"Learning needs answers for {MIN_EXAMPLES} videos that are not held out, and has {len(videos)}."
        )
    return attempts.lack_of_sources(groups[pk] for pk in videos)


def _try(head: StoredHead, examples: Examples, labels: list[int]) -> None:
    """The learnt head is used if it does better on videos that it was fitted without.

    It must beat the wording, or where pictures are not known to show the answer, the commonest answer.
    """
    learnt, scores = fit(examples)
    videos = set(examples.videos.tolist())
    if head.wording:
        learnt, rival = learnt.upon(Head.from_json(head.wording)), "the wording"
        better = examples.loss(scores) < examples.loss(examples.guesses)
    else:
        rival, better = "the commonest answer", examples.clearly_beats_commonest(scores)
    tried = f"In cross-validation, learning did {'better' if better else 'no better'} than {rival}."
    if better:
        attempts.conclude(head, learnt.to_json(), tried, labels, videos)
    else:
        attempts.conclude(head, head.wording, tried, labels)


def _follow_wording(questions: Sequence[Asked], heads: Sequence[StoredHead]) -> None:
    """Gives a new first guess to the heads of questions whose help has been changed. It is not saved yet."""
    pairs = list(zip(questions, heads, strict=True))
    changed = attributes.worded([one for one, head in pairs if phrases_for(one, taxonomy()) != head.phrases])
    for head in heads:
        if fields := changed.get(head.key):
            head.phrases, head.wording, head.tried = fields["phrases"], fields["wording"], []


def _events(video: Video) -> dict[Span, Entry]:
    events = list(zip(event_spans(video.final, video), current_label_set(video)[EVENTS], strict=True))
    return dict(events[:: -(-len(events) // MOST_EVENTS)])


def _settled(question: Asked, video_id: int, events: dict[Span, Entry]) -> Iterator[Settled]:
    answers = answers_to(question)
    for span, entry in events.items():
        if (answer := label_sets.fields(entry).get(question.key)) in answers:
            yield Settled(video_id, span, answers.index(answer))
