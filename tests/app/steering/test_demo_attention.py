from annotation.actions import demo
from annotation.models import Video
from tests.app.conftest import Team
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
