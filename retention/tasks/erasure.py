from celery import shared_task

from records.jobs import RESUMERS
from retention.actions.erasure.approval import TASK
from retention.actions.erasure.job import run_erasures

RESUMERS.append(TASK)


@shared_task(name=TASK)
def resume_erasures() -> None:
    run_erasures()
