"""How much work each stage has left, and when it will be done at the recent pace."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from datetime import date
from itertools import dropwhile
from math import ceil

from annotation.core.statistics.blocks import Figure

TRIAGE, BOUNDARIES, REVIEW = "triage", "boundaries", "review"
QUESTIONS, QUESTIONS_REVIEW = "questions", "questions-review"
CAPTIONS, CAPTIONS_REVIEW = "captions", "captions-review"
STAGES = (BOUNDARIES, REVIEW, QUESTIONS, QUESTIONS_REVIEW, CAPTIONS, CAPTIONS_REVIEW)
TWIFF_WRITING, TWIFF = "twiff-writing", "twiff"
VOTES = {"futurebench": "futurebench-review", TWIFF: "twiff-review"}  # each with its review
# Each benchmark's stages, in order. They do not wait for the dataset's stages, or for another benchmark's.
BENCHMARKS = (
    ("futurebench", VOTES["futurebench"]),
    (TWIFF_WRITING, TWIFF, VOTES[TWIFF]),
    ("twiff-scores",),
    ("mev-eval",),
)
ALL_STAGES = (TRIAGE, *STAGES, *(name for benchmark in BENCHMARKS for name in benchmark))
PACE_DAYS = 14
MIN_RESULTS, MIN_TIMED, MIN_ANSWERS, MIN_DAYS = 10, 5, 10, 2
HOUR_MS = 3_600_000


@dataclass
class Workload:
    answers: int = 0
    videos: list[int] = field(default_factory=list)

    def add(self, answers: int, videos: Sequence[int]) -> None:
        self.answers += answers
        self.videos += videos


@dataclass
class Rate:
    """How often something happens. `videos` are those where it did, and `others` those where it did not."""

    videos: list[int] = field(default_factory=list)
    others: list[int] = field(default_factory=list)

    def add(self, happened: bool, videos: Sequence[int]) -> None:
        (self.videos if happened else self.others).extend(videos)

    @property
    def results(self) -> int:
        return len(self.videos) + len(self.others)

    @property
    def value(self) -> float | None:
        return len(self.videos) / self.results if self.results >= MIN_RESULTS else None


@dataclass
class Stage:
    backlog: Workload = field(default_factory=Workload)
    waiting: Workload = field(default_factory=Workload)  # paused, so it is offered to nobody
    # The videos that will go on to later stages. That includes those that only wait for their consensus,
    # but not those that are only being asked a question again.
    onward: list[int] = field(default_factory=list)
    timed: Workload = field(default_factory=Workload)
    active_ms: int = 0  # of the timed answers
    days: dict[date, Workload] = field(default_factory=dict)


@dataclass
class LastAnswers:
    """The answers beyond a bare majority, where those are asked only if they can matter."""

    each: int = 0  # for a video that is not held out
    needed: Rate = field(default_factory=Rate)
    undecided: list[int] = field(default_factory=list)  # each open video, once for each that it may need


@dataclass(frozen=True)
class Observed:
    stages: Mapping[str, Stage]  # triage, or a benchmark's stage, only if the project has had work in it
    reviewed: Rate  # consensus results that went to review
    kept: Rate  # consensus results that are multi-event
    kept_in_review: Rate  # the same, among those that went to review
    disputed: Rate  # videos whose answers to questions went to review
    question_slots: int  # 0 where no question is asked
    today: date
    contested: Mapping[str, Rate] = field(default_factory=dict)  # by stage, votes that went to review
    voter_slots: int = 0
    kept_in_triage: Rate = field(default_factory=Rate)
    preparing: Sequence[int] = ()  # the videos that reach the timeline once their files are ready
    boundary_slots: int = 0
    last_marks: LastAnswers = field(default_factory=LastAnswers)  # on the timeline
    last_answers: LastAnswers = field(default_factory=LastAnswers)  # to questions
    captions_drawn: float = 1  # the share that goes to review, on videos that are not held out
    held_out: Set[int] = frozenset()  # read only where they get more answers or reviews than the others

    def stage(self, name: str) -> Stage:
        return self.stages.get(name) or Stage()


@dataclass(frozen=True)
class StageForecast:
    to_come: Figure  # in answers
    sources: list[int]  # the videos that it would come from
    hours: Figure
    pace: Figure  # answers a day
    days: Figure  # 0 where nothing is left


Arrival = tuple[Figure, list[int]]  # answers to come, and the videos that they would come from


def forecast(observed: Observed) -> dict[str, StageForecast]:
    """Covers the dataset's stages. Triage and a benchmark's stages need work, past or to come."""
    arrivals = _arrivals(observed) | _benchmark_arrivals(observed)
    found: dict[str, StageForecast] = {}
    for names in ((TRIAGE, *STAGES), *BENCHMARKS):
        begun = dropwhile(lambda name: name not in observed.stages, names)
        found |= _in_turn(observed, {name: arrivals[name] for name in begun})
    return found


def _in_turn(observed: Observed, arrivals: Mapping[str, Arrival]) -> dict[str, StageForecast]:
    found, before = {}, Figure(0)
    for name, (to_come, sources) in arrivals.items():
        stage = observed.stage(name)
        left = to_come if to_come.value is None else Figure(to_come.value + stage.backlog.answers)
        pace = _pace(stage, observed.today)
        days = _days(left, pace)
        if to_come.value and days.value is not None:  # it cannot finish before the stages that feed it
            days = before if before.value is None else Figure(max(days.value, before.value))
        if days.value is None:
            before = Figure(None, why="An earlier stage has no forecast.")
        elif before.value is not None:
            before = Figure(max(before.value, days.value))
        found[name] = StageForecast(to_come, sources, _hours(left, stage), pace, days)
    return found


def recent(stage: Stage, today: date) -> list[Workload]:
    return [work for day, work in stage.days.items() if 0 <= (today - day).days < PACE_DAYS]


def _arrivals(observed: Observed) -> dict[str, Arrival]:
    marking, reviewing, asking, disputing, writing, _ = (observed.stages[name].onward for name in STAGES)
    asked, slots = observed.stages[QUESTIONS].backlog.videos, observed.question_slots
    # Videos in review are mostly multi-event ones, so they have a rate of their own once there is one.
    in_review = observed.kept if observed.kept_in_review.value is None else observed.kept_in_review
    triaging = observed.stage(TRIAGE).onward
    arriving = _sum(
        _expected(Figure(len(triaging)), observed.kept_in_triage), Figure(len(observed.preparing))
    )
    pooled, marked = [*observed.preparing, *triaging], _sum(Figure(len(marking)), arriving)
    kept = _sum(_expected(marked, observed.kept), _expected(Figure(len(reviewing)), in_review))
    early = [*marking, *reviewing, *pooled]
    questioned, sources = (kept, early) if slots else (Figure(0), [])
    captioned = _sum(kept, Figure(len(asking) + len(disputing)))
    answered = _sum(questioned, Figure(len(asked)))
    uncaptioned = [*early, *asking, *disputing, *writing]
    drawn = 1 - (1 - observed.captions_drawn) * _share_not_held_out(observed, uncaptioned)
    return {
        TRIAGE: (Figure(0), []),
        BOUNDARIES: _answers(observed, arriving, pooled, observed.boundary_slots, observed.last_marks),
        REVIEW: (_expected(marked, observed.reviewed), [*marking, *pooled]),
        QUESTIONS: _answers(observed, questioned, sources, slots, observed.last_answers),
        QUESTIONS_REVIEW: (_expected(answered, observed.disputed), [*sources, *asked]),
        CAPTIONS: (captioned, [*early, *asking, *disputing]),
        CAPTIONS_REVIEW: (_times(_sum(captioned, Figure(len(writing))), drawn), uncaptioned),
    }


def _answers(
    observed: Observed, videos: Figure, sources: list[int], slots: int, last: LastAnswers
) -> Arrival:
    """The answers about the `videos` to come, and the last answers that open ones will turn out to need."""
    optional = last.each * _share_not_held_out(observed, sources)
    certain = _times(videos, slots - optional)
    possible = _sum(_times(videos, optional), Figure(len(last.undecided)))
    return _sum(certain, _expected(possible, last.needed)), [*sources, *last.undecided]


def _share_not_held_out(observed: Observed, videos: Sequence[int]) -> float:
    return sum(video not in observed.held_out for video in videos) / len(videos) if videos else 1


def _benchmark_arrivals(observed: Observed) -> dict[str, Arrival]:
    """Assumes that every clip which waits for its writer will be voted on."""
    found: dict[str, Arrival] = {name: (Figure(0), []) for benchmark in BENCHMARKS for name in benchmark}
    writing = observed.stage(TWIFF_WRITING).onward
    found[TWIFF] = Figure(len(writing) * observed.voter_slots), writing
    for vote, review in VOTES.items():
        voted = [*observed.stage(vote).onward, *found[vote][1]]
        found[review] = _expected(Figure(len(voted)), observed.contested.get(vote, Rate())), voted
    return found


def _expected(videos: Figure, rate: Rate) -> Figure:
    if not videos.value:
        return videos
    why = f"This needs {MIN_RESULTS} results of an earlier stage; there are {rate.results}."
    return Figure(None, why=why) if rate.value is None else _times(videos, rate.value)


def _times(figure: Figure, factor: float) -> Figure:
    return figure if figure.value is None else Figure(figure.value * factor)


def _sum(*figures: Figure) -> Figure:
    unknown = [one for one in figures if one.value is None]
    return unknown[0] if unknown else Figure(sum(one.value or 0 for one in figures))


def total(forecasts: Sequence[Figure], longest: bool = False) -> Figure:
    if any(one.value is None for one in forecasts):
        return Figure(None, why="Not every stage has a forecast.")
    return Figure(max(one.value or 0 for one in forecasts)) if longest else _sum(*forecasts)


def answer_ms(stage: Stage) -> Figure:
    if stage.timed.answers < MIN_TIMED:
        return Figure(None, why=f"This needs {MIN_TIMED} timed answers; there are {stage.timed.answers}.")
    return Figure(stage.active_ms / stage.timed.answers)


def _hours(left: Figure, stage: Stage) -> Figure:
    each = answer_ms(stage)
    if not left.value:
        return left
    return each if each.value is None else Figure(left.value * each.value / HOUR_MS)


def _pace(stage: Stage, today: date) -> Figure:
    """Answers a day, over calendar days that include idle ones, but none from before the stage began."""
    worked = recent(stage, today)
    answers = sum(work.answers for work in worked)
    if answers < MIN_ANSWERS or len(worked) < MIN_DAYS:
        why = f"This needs {MIN_ANSWERS} answers, on {MIN_DAYS} of the last {PACE_DAYS} days."
        return Figure(None, why=why)
    return Figure(answers / min((today - min(stage.days)).days + 1, PACE_DAYS))


def _days(left: Figure, pace: Figure) -> Figure:
    if not left.value:
        return left
    # Rounded first, so that a float's last digit never adds a day.
    return pace if pace.value is None else Figure(max(ceil(round(left.value / pace.value, 9)), 1))
