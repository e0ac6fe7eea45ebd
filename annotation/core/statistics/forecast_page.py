"""The Progress page: the work that is left, the pace so far, and when each stage should finish."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain
from typing import Any

from annotation.core.statistics import forecast
from annotation.core.statistics.blocks import Chart, Figure, StatisticsPage, Table, Unit, table_of, values_of
from annotation.core.statistics.forecast import Observed, Stage, StageForecast, Workload, total

NAMES = {
    forecast.TRIAGE: "Triage",
    forecast.BOUNDARIES: "Boundaries",
    forecast.REVIEW: "Review of boundaries",
    forecast.QUESTIONS: "Questions",
    forecast.QUESTIONS_REVIEW: "Review of answers",
    forecast.CAPTIONS: "Captions",
    forecast.CAPTIONS_REVIEW: "Review of captions",
    "futurebench": "FutureBench votes",
    "futurebench-review": "Review of FutureBench",
    "twiff-writing": "Writing TwiFF",
    "twiff": "TwiFF votes",
    "twiff-review": "Review of TwiFF",
    "twiff-scores": "Scoring TwiFF responses",
    "mev-eval": "MEV-Eval ratings",
}
CHART_DAYS = 28
LEFT = {
    "backlog_videos": "Videos now",
    "backlog": "Answers now",
    "to_come": "Answers to come",
    "hours_left": "Hours left",
    "days_left": "Days left",
}
SPEED = {"seconds_per_answer": "Time for an answer", "timed": "Timed answers", "pace": "Answers a day"}
WAITING = {"waiting_videos": "Videos", "waiting": "Answers"}
RATES = {
    "kept_in_triage": "Videos that triage keeps",
    "last_marks": "Last answers on the timeline that are needed",
    "reviewed": "Boundaries that go to review",
    "kept": "Videos that are multi-event",
    "kept_in_review": "Videos in review that are multi-event",
    "last_answers": "Last answers to questions that are needed",
    "disputed": "Videos whose answers go to review",
    "futurebench": "FutureBench items that go to review",
    "twiff": "TwiFF items that go to review",
}


def progress(observed: Observed) -> StatisticsPage:
    forecasts, today = forecast.forecast(observed), observed.today
    stages = {name: _figures(observed.stage(name), expected, today) for name, expected in forecasts.items()}
    rates, rate_data = _rates(observed)
    chart, by_day = _by_day(observed)
    whole = _all_stages(stages.values(), list(forecasts.values()))

    def table(key: str, title: str, columns: dict[str, str], note: str) -> Table:
        rows = {NAMES[name]: {column: each[column] for column in columns} for name, each in stages.items()}
        return table_of(key, title, ("Stage", *columns.values()), rows, note)

    named = {**{NAMES[name]: figures for name, figures in stages.items()}, "All stages": whole}
    rows: list[list[Figure | str]] = [
        [name, *(each[column] for column in LEFT), _finish_text(each, today)] for name, each in named.items()
    ]
    note = "An answer is one person's work on one video or item."
    note += " What is to come follows from the rates so far."
    columns = ("Stage", *LEFT.values(), "Finish")
    blocks: list[Table | Chart] = [Table("left", "Work left", columns, rows, note)]
    if any(stage.waiting.videos for stage in observed.stages.values()):
        note = "It is offered to nobody, and is in no forecast."
        blocks.append(table("waiting", "Paused work", WAITING, note))
    note = f"Mean active time, and the last {forecast.PACE_DAYS} days' pace, without imports or simulations."
    blocks += [chart, table("pace", "Pace", SPEED, note), rates]
    data = {
        "today": today.isoformat(),
        "stages": {name: {**each, "finish": _finish(each, today)} for name, each in stages.items()},
        "total": {**whole, "finish": _finish(whole, today)},
        "rates": rate_data,
        "by_day": by_day,
    }
    return StatisticsPage("Progress", blocks, values_of(data))


def _figures(stage: Stage, expected: StageForecast, today: date) -> dict[str, Figure]:
    now, timed, waiting = (_distinct([work.videos]) for work in (stage.backlog, stage.timed, stage.waiting))
    ahead, each = _distinct([now, expected.sources]), forecast.answer_ms(stage)
    return {
        "backlog_videos": Figure(len(now), videos=now),
        "backlog": Figure(stage.backlog.answers, videos=now),
        "to_come": replace(_rounded(expected.to_come), videos=_distinct([expected.sources])),
        "hours_left": replace(expected.hours, unit=Unit.HOURS, videos=ahead),
        "days_left": replace(expected.days, videos=ahead),
        "seconds_per_answer": Figure(each.value and each.value / 1000, Unit.SECONDS, timed, why=each.why),
        "timed": Figure(stage.timed.answers, videos=timed),
        "pace": replace(expected.pace, videos=_distinct(w.videos for w in forecast.recent(stage, today))),
        "waiting_videos": Figure(len(waiting), videos=waiting),
        "waiting": Figure(stage.waiting.answers, videos=waiting),
    }


def _all_stages(stages: Iterable[dict[str, Figure]], forecasts: Sequence[StageForecast]) -> dict[str, Figure]:
    backlogs = [figures["backlog"] for figures in stages]
    now = _distinct(backlog.videos for backlog in backlogs)
    sources = _distinct(each.sources for each in forecasts)
    ahead = _distinct([now, sources])
    return {
        "backlog_videos": Figure(len(now), videos=now),
        "backlog": Figure(sum(backlog.value or 0 for backlog in backlogs), videos=now),
        "to_come": replace(total([_rounded(each.to_come) for each in forecasts]), videos=sources),
        "hours_left": replace(total([each.hours for each in forecasts]), unit=Unit.HOURS, videos=ahead),
        "days_left": replace(total([each.days for each in forecasts], longest=True), videos=ahead),
    }


def _rates(observed: Observed) -> tuple[Table, dict[str, Any]]:
    data = {}
    rates = {key: getattr(observed, key) for key in RATES if key not in forecast.VOTES}
    if forecast.TRIAGE not in observed.stages:
        del rates["kept_in_triage"]
    for key, last in (("last_marks", observed.last_marks), ("last_answers", observed.last_answers)):
        if last.each:
            rates[key] = last.needed
        else:
            del rates[key]
    for key, rate in (rates | dict(observed.contested)).items():
        why = f"This needs {forecast.MIN_RESULTS} results." if rate.value is None else ""
        data[key] = {
            "share": Figure(rate.value, Unit.SHARE, _distinct([rate.videos]), why=why),
            "n": Figure(rate.results, videos=_distinct([rate.videos, rate.others])),
        }
    rows = {RATES[key]: figures for key, figures in data.items()}
    return table_of("rates", "Rates so far", ("Rate", "Share", "Results"), rows), data


def _by_day(observed: Observed) -> tuple[Table | Chart, dict[str, Any]]:
    days = [observed.today - timedelta(ago) for ago in reversed(range(CHART_DAYS))]
    series = {
        name: [
            Figure(work.answers, videos=_distinct([work.videos]))
            for work in (stage.days.get(day, Workload()) for day in days)
        ]
        for name, stage in observed.stages.items()
        if any(day in stage.days for day in days)
    }
    title, data = "Work done by day", {"days": [day.isoformat() for day in days], "answers": series}
    if not series:
        note = f"Nobody has answered in the last {CHART_DAYS} days."
        return Table("by-day", title, ("Day",), [], note), data
    labels, drawn = [f"{d.day} {d:%b}" for d in days], {NAMES[name]: row for name, row in series.items()}
    return Chart("by-day", title, "Day (UTC)", "Answers", labels, drawn, lines=True), data


def _finish(figures: dict[str, Figure], today: date) -> str | None:
    days = figures["days_left"].value
    return (today + timedelta(min(days, (date.max - today).days))).isoformat() if days else None


def _finish_text(figures: dict[str, Figure], today: date) -> str:
    return _finish(figures, today) or ("Unknown" if figures["days_left"].value is None else "Nothing left")


def _rounded(predicted: Figure) -> Figure:
    return predicted if predicted.value is None else Figure(round(predicted.value))


def _distinct(lists: Iterable[Iterable[int]]) -> list[int]:
    return list(dict.fromkeys(chain.from_iterable(lists)))
