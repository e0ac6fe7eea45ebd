"""The admin's page for a project's questions, and for the model that suggests answers to them."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.actions.labels import suggestions, taxonomy
from annotation.api.base import read
from annotation.api.labels import QuestionChangeSerializer, QuestionSerializer
from annotation.core.text import counted
from annotation.models import Membership, Role
from annotation.queries.labels.label_queries import question_for, questions_of
from annotation.queries.labels.suggestions import suggestion_counts
from annotation.views.common import admin_button, explaining, project_view, show
from annotation.views.serializer_forms import SerializerForm, Shown


class QuestionForm(SerializerForm):
    serializer = QuestionSerializer
    label = Shown("Question", "A few words, such as Vehicle. They cannot change later.")
    help = Shown(help_text="Annotators and the model read this.")
    options = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="One to a line. Leave it empty for yes or no.",
    )
    key = Shown("Field name in exports", "Such as has_vehicle. By default it follows the question.")
    backfill = Shown(
        "Also ask it of videos that are already labelled",
        "They then count as unfinished until it is answered. Otherwise they have null for it.",
    )

    def clean_options(self) -> list[str]:
        return str(self.cleaned_data["options"]).splitlines()


@project_view(Role.ADMIN, "GET POST")
def index(request: HttpRequest, admin: Membership) -> HttpResponse:
    form = QuestionForm(request.POST or None)
    if form.is_valid():
        with explaining(request, form):
            question = taxonomy.add_question(admin, **form.cleaned_data)
            messages.success(request, f"{question.label} is now asked. Exports call it {question.key}.")
            return redirect("settings-questions", admin.project.slug)
    return show(
        request,
        admin,
        "labels/question_settings.html",
        form=form,
        questions=questions_of(admin.project_id),
        model=settings.MODEL_NAME,
        pretrained=settings.PRETRAINED,
        counts=suggestion_counts(admin.project),
    )


@admin_button("settings-questions")
def change(request: HttpRequest, admin: Membership, key: str) -> str:
    question = question_for(admin, key)
    changes = read(QuestionChangeSerializer, request.POST, partial=True)
    taxonomy.change_question(admin, question, **changes)
    done = {None: "has its new help", True: "is retired, and its answers stay", False: "is asked again"}
    return f"{question.label} {done[changes.get('retired')]}."


@admin_button("settings-questions")
def suggest_again(request: HttpRequest, admin: Membership) -> str:
    count = suggestions.ask_again(admin)
    return f"{counted(count, 'suggestion')} will be made again. Those that someone has seen stay."
