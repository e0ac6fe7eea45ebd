from annotation.actions import demo, projects
from annotation.models import Job, Video
from tests.app.conftest import Team, run_jobs
from tests.app.steering.test_attention import blocked
from tests.app.triaging import pooled


def test_the_demo_calls_stalled_only_what_its_simulated_annotators_will_not_answer(db):
    demo.ensure_demo()
    team = Team(demo.NAME)
    visitor = team.add("Ana", "admin")
    Video.objects.filter(pk=pooled(team, held_out=True).pk).update(name="steady-sailing.mov")
    team.video("ball-in-the-park.mov")
    assert blocked(visitor) == []
    team.video("my-own.mp4")
    assert blocked(visitor) == [(0, True)]


def test_the_second_simulated_annotator_breaks_a_tie_with_the_visitor(db):
    demo.ensure_demo()
    Job.objects.all().delete()  # nothing is drawn
    team = Team(demo.NAME)
    visitor = team.add("Ana", "admin")
    projects.change_settings(visitor.member, skip_settled=True)
    team.project.refresh_from_db()
    video = team.video("ball-in-the-park.mov")
    work = visitor.claim()
    run_jobs()
    assert not visitor.send(work, boundaries=[10]).json()["complete"]
    run_jobs()
    item = video.items.get(kind="boundaries")
    assert (item.state, item.answered) == ("complete", 3)
