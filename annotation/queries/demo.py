"""Which of the demo's work items its simulated annotators answer."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.adapters.demo import read_script
from annotation.models import Assignment, Item, Kind


def awaiting_simulation(project_id: int) -> QuerySet[Item]:
    """The items that the simulated annotators will answer as soon as a person opens them."""
    names = list(read_script()["videos"])
    # Elsewhere in triage, their keep would take the clip off the visitor's screen.
    kinds = Q(kind__in=[Kind.BOUNDARIES, Kind.QUESTIONS]) | Q(kind=Kind.TRIAGE, video__media__held_out=True)
    scripted = Q(video__parent=None, video__name__in=names) | Q(video__parent__name__in=names)
    answers = Assignment.objects.filter(item=OuterRef("pk"), state=Assignment.State.SUBMITTED)
    simulated, human = (Exists(answers.filter(user__simulated=which)) for which in (True, False))
    is_tied = Q(human, project__skip_settled=True, slots=3, missing=1)  # the second of them is asked last
    return Item.objects.filter(kinds, scripted, ~simulated | is_tied, project=project_id)
