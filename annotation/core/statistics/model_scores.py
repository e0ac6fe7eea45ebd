"""Scores suggestions against settled labels: the MEV paper's Tables 18 and 19, and its correction rate."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from annotation.core.labels import label_sets
from annotation.core.labels.captions import CAMERA_TEXT, CAPTION
from annotation.core.labels.label_sets import Content, LabelSet, Span
from annotation.core.labels.questions import CAMERA, NOT_SURE, from_fields
from annotation.core.statistics.blocks import Figure, Unit, ranked, share

HELD_OUT, NOT_SHOWN, SHOWN = "held_out", "not_shown", "shown"
WHOLE_VIDEO = "global"
TEXTS = (CAPTION, CAMERA_TEXT, WHOLE_VIDEO)
NOTHING = "No suggestion for this has a settled answer."


@dataclass(frozen=True)
class SuggestedLabels:
    model: str
    captions: bool  # false if it holds answers to questions
    spans: Sequence[Span]  # the events as they were when it was made
    content: Content
    shown: bool  # for captions, whether their writer saw it


@dataclass(frozen=True)
class SuggestedVideo:
    """A video as it stands now, with the suggestions for its finished work items, oldest first."""

    pk: int
    held_out: bool
    spans: Sequence[Span]
    label_set: LabelSet
    suggestions: Sequence[SuggestedLabels]
    seen: frozenset[str]  # the models whose suggested answers anyone was shown


@dataclass
class Hits:
    tried: Counter[int] = field(default_factory=Counter)  # by video
    missed: Counter[int] = field(default_factory=Counter)

    def add(self, video: int, right: bool) -> None:
        self.tried[video] += 1
        if not right:
            self.missed[video] += 1

    def videos(self) -> list[int]:
        """Lists the videos, those with the most misses first."""
        return list(dict.fromkeys([*ranked(self.missed), *self.tried]))

    def count(self) -> Figure:
        return Figure(self.tried.total(), videos=self.videos())

    def accuracy(self) -> Figure:
        return share(self.tried.total() - self.missed.total(), self.tried.total(), self.videos(), NOTHING)

    def miss_rate(self) -> Figure:
        return share(self.missed.total(), self.tried.total(), ranked(self.missed), NOTHING)


class ModelScores:
    """One model's answers on one group of videos."""

    def __init__(self) -> None:
        self.events, self.camera = Hits(), Hits()
        self.attributes: defaultdict[str, Hits] = defaultdict(Hits)
        self._both: Counter[str] = Counter()  # by move, the events in which the model and people named it
        self._named: Counter[str] = Counter()  # and how often either did

    def add(self, video: int, pairs: Mapping[str, tuple[Any, Any]]) -> None:
        """Takes one event's suggested and settled answers, by question."""
        all_right = True
        for key, (suggested, settled) in pairs.items():
            if key == CAMERA:
                suggested, settled = set(suggested), set(settled)
                self._both.update(suggested & settled)
                self._named.update([*suggested, *settled])
            (self.camera if key == CAMERA else self.attributes[key]).add(video, suggested == settled)
            all_right &= suggested == settled
        self.events.add(video, all_right)

    def figures(self) -> dict[str, Figure]:
        exact, everywhere = self.camera.accuracy(), self.events.videos()
        accuracies = [hits.accuracy().value or 0 for hits in self.attributes.values()]
        each_f1 = [2 * self._both[move] / named for move, named in sorted(self._named.items())]
        return {
            "videos": Figure(len(everywhere), videos=everywhere),
            "events": self.events.count(),
            "camera_events": self.camera.count(),
            "camera_exact": exact,
            "camera_micro_f1": share(2 * self._both.total(), self._named.total(), exact.videos, NOTHING),
            "camera_macro_f1": _mean(each_f1, exact.videos),
            "attribute_mean": _mean(accuracies, everywhere),
            "mean": _mean(accuracies + ([] if exact.value is None else [exact.value]), everywhere),
            "correction_rate": self.camera.miss_rate(),
            "any_correction_rate": self.events.miss_rate(),
        }


class ModelComparison:
    def __init__(self, tolerance_us: int) -> None:
        self._tolerance_us = tolerance_us
        self.answers = defaultdict[tuple[str, str], ModelScores](ModelScores)  # by group and model
        self.texts = defaultdict[tuple[str, str], Hits](Hits)  # by model and kind of text

    def add(self, video: SuggestedVideo) -> None:
        for (model, _), pairs in paired_answers(video, self._tolerance_us).items():
            self.answers[_group(video, model), model].add(video.pk, pairs)
        texts = {
            (index, key): (suggestion, suggested == settled)
            for suggestion in video.suggestions
            if suggestion.captions
            for index, key, suggested, settled in _pairs(suggestion, video, self._tolerance_us)
        }
        for (index, key), (suggestion, kept) in texts.items():
            if suggestion.shown:
                kind = key if index < len(video.spans) else WHOLE_VIDEO
                self.texts[suggestion.model, kind].add(video.pk, kept)


def paired_answers(
    video: SuggestedVideo, tolerance_us: int
) -> dict[tuple[str, int], dict[str, tuple[Any, Any]]]:
    """By model and event, and then by question, the suggested answer and the settled one.

    An event that was asked twice counts once for a model, with its newest suggestion.
    """
    answers: defaultdict[tuple[str, int], dict[str, tuple[Any, Any]]] = defaultdict(dict)
    for suggestion in video.suggestions:
        if not suggestion.captions:
            for index, key, suggested, settled in _pairs(suggestion, video, tolerance_us):
                answers[suggestion.model, index][key] = suggested, settled
    return answers


def _pairs(
    suggestion: SuggestedLabels, video: SuggestedVideo, tolerance_us: int
) -> Iterator[tuple[int, str, Any, Any]]:
    """Pairs each suggested value with the one that people settled on, for events that stayed within δ.

    Only an entry's `values` were settled by people in this project, so imported labels are left out.
    """
    suggested = label_sets.parts(suggestion.content)
    before = label_sets.counterparts(suggestion.spans, video.spans, tolerance_us)
    before.append(len(suggestion.spans))  # the whole video's part comes after the events'
    for index, (was, entry) in enumerate(zip(before, label_sets.parts(video.label_set), strict=True)):
        for key, said in () if was is None else suggested[was].items():
            settled = from_fields(key, entry.get("values", {}))
            if settled is not None and (suggestion.captions or (key != CAMERA_TEXT and said != NOT_SURE)):
                yield index, key, said, settled


def _group(video: SuggestedVideo, model: str) -> str:
    """People may have seen suggestions for a video before a near-duplicate made it a held-out one."""
    if model in video.seen:
        return SHOWN
    return HELD_OUT if video.held_out and not video.seen else NOT_SHOWN


def _mean(values: Sequence[float], videos: Sequence[int]) -> Figure:
    return Figure(fmean(values), Unit.SHARE, videos) if values else Figure(None, Unit.SHARE, why=NOTHING)
