"""Says which kinds of suggestion are shown, why, and what people do with them."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.core.labels.questions import CAMERA
from annotation.core.segmenters.promotion import MIN_HELD_OUT
from annotation.core.suggestions import earning
from annotation.core.suggestions.earning import Status
from annotation.core.suggestions.rejections import BOUNDARIES
from annotation.core.suggestions.trials import MIN_TELLING, TO_STAY, Trial
from annotation.core.suggestions.uptake import Uptake
from annotation.core.text import counted

OFF, NO_MODEL = "off", "no-model"  # what a kind's state can be, besides a `Status`
STATES = {
    Status.PROVEN.value: "Shown",
    Status.UNPROVEN.value: "Unproven",
    Status.HIDDEN.value: "Hidden",
    OFF: "Switched off",
    NO_MODEL: "No model",
}
MEASURES = {
    BOUNDARIES: "F1 at 0.5 s, in which a single event that is left uncut counts as one match",
    CAMERA: "the share of events whose whole set of moves is right",
}
KAPPA = (
    "Cohen's kappa, which is 1 for a model that is always right, and 0 for any guess that ignores the video"
)
SWITCHED_OFF = "Nothing is shown, because suggestions are switched off in the settings below."
ABOUT_ATTRIBUTES: dict[str, str] = {
    Status.PROVEN: "Suggestions are shown for {}, where they are clearly better than the commonest answer.",
    Status.UNPROVEN: "Suggestions are shown for {}, but are unproven until more held-out videos are scored.",
    Status.HIDDEN: "Suggestions are hidden for {}, where they do not clearly beat the commonest answer.",
    OFF: "Suggestions for {} are switched off in the settings below.",
    NO_MODEL: "No model suggests {}.",
}


@dataclass(frozen=True)
class Record:
    """One model's suggestions of one kind."""

    key: str
    model: str
    status: str
    leads: bool = False
    trial: Trial | None = None
    contest: Trial | None = None
    waiting: bool = False  # it is being run on the held-out videos, and its status is its predecessor's
    uptake: Uptake = Uptake()  # noqa: RUF009 (it is frozen)

    @property
    def videos(self) -> int:
        return self.trial.videos if self.trial else 0

    @property
    def scores(self) -> str:
        return _scores(self.key, self.trial) if self.trial else ""

    @property
    def test(self) -> str:
        if self.trial is None:
            return f"{self.model} has not been scored on any held-out video yet."
        trial, sureness = self.trial, earning.SURENESS[self.status]
        aim = {Status.PROVEN: "To stay", Status.HIDDEN: "To come back"}.get(
            Status(self.status), "To be proven"
        )
        said = (
            f"{self.model} is scored on {counted(trial.videos, 'held-out video')} ({self.scores}). In "
            f"{sureness:.0%} of random resamples of those videos, its gain is at least "
            f"{trial.least_gain(sureness):+z.2f}. {aim}, it needs {trial.margin:+.2f} there."
        )
        if contest := self.contest:
            shared = counted(contest.videos, "video")
            said += f" It shares {shared} with the other model ({_scores(self.key, contest)})."
        return said


@dataclass(frozen=True)
class KindReport:
    key: str
    label: str
    records: Sequence[Record]  # the usual model's first
    model: str | None  # that is shown
    switched_off: bool = False

    @property
    def kind(self) -> str:
        return {BOUNDARIES: "boundaries", CAMERA: "camera"}.get(self.key, "attribute")

    @property
    def record(self) -> Record | None:
        """The one that is shown, or else the usual one."""
        return next((one for one in self.records if one.model == self.model), next(iter(self.records), None))

    @property
    def state(self) -> str:
        if self.record is None:
            return OFF if self.switched_off else NO_MODEL
        is_untested = self.record.waiting and self.record.status == Status.PROVEN
        return Status.UNPROVEN.value if is_untested else str(self.record.status)

    @property
    def state_label(self) -> str:
        return STATES[self.state]

    @property
    def measure(self) -> str:
        return MEASURES.get(self.key, KAPPA)

    @property
    def uptake(self) -> Uptake:
        return sum((one.uptake for one in self.records), Uptake())

    @property
    def sentence(self) -> str:
        record = self.record
        if record is None:
            return SWITCHED_OFF if self.switched_off else "No model suggests this."
        others = (self._about_other(one, record) for one in self.records if one is not record)
        return " ".join([_verdict(record), *others])

    @property
    def uptake_sentence(self) -> str:
        return _uptake([self])

    def _about_other(self, other: Record, shown: Record) -> str:
        if other.status == Status.HIDDEN:
            too = "" if self.model else " too"
            return f"{other.model} is hidden{too}, as it does not clearly beat the trivial guess."
        if shown.leads and shown.contest and shown.contest.wins(TO_STAY):
            return f"It is also clearly better than the other model ({_scores(self.key, shown.contest)})."
        return f"{other.model} suggests this too, but is not known to be better."


@dataclass(frozen=True)
class Line:
    """What the Models page says about boundaries, the camera, or the attributes that are in one state."""

    title: str
    sentence: str
    kinds: Sequence[KindReport]

    @property
    def state(self) -> str:
        return self.kinds[0].state

    @property
    def uptake_sentence(self) -> str:
        return _uptake(self.kinds)


def summary(kinds: Sequence[KindReport]) -> list[Line]:
    attributes = [one for one in kinds if one.kind == "attribute"]
    lines = [Line(one.label, one.sentence, [one]) for one in kinds if one.kind != "attribute"]
    for state, sentence in ABOUT_ATTRIBUTES.items():
        if alike := [one for one in attributes if one.state == state]:
            every = "the attributes" if len(alike) == len(attributes) > 1 else ""
            lines.append(Line("Attributes", sentence.format(every or _listed(alike)), alike))
    return lines


def _verdict(record: Record) -> str:
    model, trial = record.model, record.trial
    if record.waiting and record.status == Status.HIDDEN:
        return f"{model} is hidden, as the version before it was, until it is scored on the held-out videos."
    if record.waiting:
        return f"{model} is shown, but is unproven until it has been scored on the held-out videos."
    if trial is None or record.status == Status.UNPROVEN:
        if trial and trial.videos >= MIN_HELD_OUT:
            lack = f"{MIN_TELLING} held-out videos with a rarer answer, and has {trial.telling}"
        else:
            has = f"has {trial.videos}" if trial else "none is scored yet"
            lack = f"{MIN_HELD_OUT} finished held-out videos, and {has}"
        return f"{model} is shown, but is unproven: a fair test needs {lack}."
    figures = f"than {trial.rival} ({_scores(record.key, trial, named=False)})"
    if record.status == Status.PROVEN:
        return f"{model} is shown, because it is clearly better {figures}."
    return f"{model} is hidden, because it is not clearly better {figures}."


def _scores(key: str, trial: Trial, named: bool = True) -> str:
    rival = f" for {trial.rival}" if named else ""
    if key == CAMERA:
        return f"right for {trial.score:.0%} of events, against {trial.rival_score:.0%}{rival}"
    measure = "F1" if key == BOUNDARIES else "kappa"
    return f"{measure} {trial.score:z.2f}, against {trial.rival_score:z.2f}{rival}"


def _uptake(kinds: Sequence[KindReport]) -> str:
    total = sum((one.uptake for one in kinds), Uptake())
    if not total.shown:
        return "No finished work has had these suggestions yet." if kinds[0].model else ""
    accepted, moved, rejected = (
        f"{n / total.shown:.0%}" for n in (total.accepted, total.moved, total.rejected)
    )
    middle = {BOUNDARIES: f", moved {moved}", CAMERA: f", changed {moved} in part,"}.get(kinds[0].key, "")
    shown = counted(total.shown, "suggestion")
    return f"Of {shown}, people accepted {accepted}{middle} and rejected {rejected}."


def _listed(kinds: Sequence[KindReport]) -> str:
    *rest, last = (f"“{one.label}”" for one in kinds)
    return f"{', '.join(rest)} and {last}" if rest else last
