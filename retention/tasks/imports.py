"""The dashboard's dry runs and imports. They run from here because a dry run asks what the next sweep would do."""

from uuid import UUID

from celery import shared_task

from records.actions.import_jobs import RUN_TASK, abandoned_jobs, run_job
from records.jobs import RESUMERS, enqueue
from retention.queries.imports import count_due

RESUME_TASK = "records.resume_imports"
RESUMERS.append(RESUME_TASK)


@shared_task(name=RUN_TASK)
def run_import(job_id: str) -> None:
    run_job(UUID(job_id), count_due)


@shared_task(name=RESUME_TASK)
def resume_imports() -> None:
    for job_id in abandoned_jobs():
        enqueue(RUN_TASK, job_id)
