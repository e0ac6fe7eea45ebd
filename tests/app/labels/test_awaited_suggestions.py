"""People are told that suggested answers are on their way only if they could be shown."""

from annotation.core.suggestions.earning import Status
from annotation.models import Job, Media, TrackRecord
from annotation.queries.labels.local_methods import local_methods
from tests.app.labelling import accepted, final, take


def test_nobody_is_told_to_expect_moves_that_are_hidden(team):
    video = final(team)
    Media.objects.update(held_out=False)
    work = take(team.ana, "questions", video)
    Job.objects.filter(kind=Job.Kind.SUGGEST_LOCALLY).update(state=Job.State.QUEUED)
    assert accepted(team.ana.send(work, "suggestion"))["pending"]
    for key, model in local_methods(team.project.pk).items():
        TrackRecord.objects.update_or_create(
            project=team.project, key=key, model=model, defaults={"status": Status.HIDDEN}
        )
    assert accepted(team.ana.send(work, "suggestion")) == {"pending": False, "model": None, "content": None}
