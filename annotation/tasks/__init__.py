"""What Celery runs."""

from annotation.actions import jobs, runner, uploads
from annotation.config.celery import app


@app.task(name="longtake.run_job")
def run_job(job_id: int) -> None:
    runner.run(job_id)


@app.task(name="longtake.sweep")
def sweep() -> None:
    jobs.sweep()
    uploads.discard_abandoned()
