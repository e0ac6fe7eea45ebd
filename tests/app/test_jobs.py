from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.actions import jobs, runner
from annotation.adapters import broker
from annotation.models import Job
from tests.app.conftest import run_jobs


def ago(seconds):
    return timezone.now() - timedelta(seconds=seconds)


@pytest.fixture
def sent(monkeypatch):
    ids = []
    monkeypatch.setattr(broker, "send", lambda job_id, queue: ids.append(job_id))
    return ids


def job(team, **fields):
    return Job.objects.create(
        project=team.project, kind="ingest", queue="media", subject_id=Job.objects.count(), **fields
    ).pk


def test_the_sweeper_sends_what_was_lost_and_not_what_is_only_waiting(team, sent):
    overtaken = job(team, sent_at=ago(900))
    job(team, state="running", sent_at=ago(800), heartbeat_at=ago(1))
    job(team, sent_at=ago(700))
    unsent = job(team)
    dead = job(team, state="running", attempts=1, sent_at=ago(850), heartbeat_at=ago(60))
    jobs.sweep(), jobs.sweep()
    assert sent == [overtaken, unsent, dead]


def test_a_quiet_queue_gets_its_old_messages_again(team, sent):
    lost = job(team, sent_at=ago(60))
    job(team, sent_at=ago(1))
    jobs.sweep()
    assert sent == [lost]


def test_a_job_that_keeps_killing_its_worker_is_given_up(team, sent):
    job(team, state="running", attempts=3, heartbeat_at=ago(60))
    jobs.sweep()
    assert (sent, Job.objects.get().state) == ([], "failed")


def test_a_failing_job_is_tried_three_times_then_shown_and_can_be_retried(team, monkeypatch):
    def full_disk(subject_id, on_progress):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setitem(runner.HANDLERS, "consensus", full_disk)
        video = team.labelled([50], [50], [50])
        runner.finish(Job.objects.get())
    assert (Job.objects.get().state, Job.objects.get().attempts) == ("failed", 3)
    assert "No space left on device" in team.lead.page("attention/")
    team.lead.page("attention/retry/", {})
    run_jobs()
    video.refresh_from_db()
    assert video.stage == "final"


def test_a_message_delivered_twice_runs_once(team, monkeypatch):
    runs = []
    monkeypatch.setitem(runner.HANDLERS, "ingest", lambda subject_id, on_progress: runs.append(subject_id))
    pk = job(team)
    runner.run(pk), runner.run(pk)
    assert len(runs) == 1
