"""The forms that create a project and change its settings and guidelines."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from django import forms

from annotation.api import projects
from annotation.views.serializer_forms import SerializerForm, Shown


class SecondsField(forms.IntegerField):
    """Typed in seconds, with a point or a comma. Its value and its limits are in milliseconds."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def prepare_value(self, value: Any) -> Any:
        return f"{value / 1000:g}" if isinstance(value, int) else value

    def to_python(self, value: str | None) -> int:
        least, most = (Decimal(str(limit)) / 1000 for limit in (self.min_value, self.max_value))
        with suppress(ArithmeticError):
            seconds = Decimal((value or "").strip().lower().removesuffix("s").replace(",", "."))
            if least <= seconds <= most:
                return round(seconds * 1000)
        raise forms.ValidationError(f"Enter seconds between {least} and {most}, such as 0.5.")


class TeamSizeForm(SerializerForm):
    serializer = projects.TeamSizeSerializer
    annotators = Shown(
        "How many people will label?",
        "Each video goes to that many people, up to three. You can change this in Settings.",
        widget=forms.RadioSelect(choices=[(1, "Just me"), (2, "Two"), (3, "Three or more")]),
        initial=None,
    )


class NewProjectForm(TeamSizeForm):
    serializer = projects.NewProjectSerializer
    field_order = ["name"]
    name = Shown()


class SettingsForm(SerializerForm):
    serializer = projects.ProjectSerializer
    name = Shown()
    annotators = Shown(
        "Annotators for each video",
        "Applies to every unfinished video. One that has this many answers goes on to consensus.",
    )
    triage_annotators = Shown(
        "People who must all reject a video in triage",
        "One keep always sends a video on. Held-out videos get three answers whatever you choose.",
        required=False,
    )
    question_annotators = Shown(
        "People who answer each video's questions",
        "Leave it empty for as many as mark boundaries. Captions take one person, and a reviewer.",
    )
    voters = Shown(
        "People who vote on each item, or rate each generated video or response",
        "Leave it empty for as many as mark boundaries.",
    )
    tolerance_ms = Shown(
        "Tolerance δ, in seconds",
        "Marks this close agree. Results that already exist keep the δ they were made with.",
        form_class=SecondsField,
    )
    review_policy = Shown("Which boundaries go to review", widget=forms.RadioSelect)
    stop_early = Shown(
        "Close a video once a majority has called it single-event or difficult",
        "That saves an answer on most such videos. Held-out videos still get every answer.",
    )
    skip_settled = Shown(
        "Ask the last person only what the others left open",
        "It applies to boundaries and questions, whose majorities stay the same. Held-out videos still get "
        "every answer.",
    )
    caption_review_percent = Shown(
        "Share of captions to review, in percent",
        "Below 100, each person's work is drawn at random. Their share is higher while they are new, and "
        "when reviewers edit their captions. Held-out videos are always reviewed.",
        required=False,
    )
    hold_flagged = Shown(
        "Hold flagged videos until an admin has looked",
        "Otherwise those with shot changes, very short ones and near-duplicates come last in the queue.",
    )
    show_results = Shown(
        "Show the consensus to whoever gives a video's last answer",
        "Good for practice. It slows people down, and may sway them.",
    )


class GuidelinesForm(SerializerForm):
    serializer = projects.GuidelinesSerializer
    text = Shown("Guidelines, in Markdown", widget=forms.Textarea({"rows": 22}))
