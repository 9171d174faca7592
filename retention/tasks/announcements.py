from celery import shared_task

from records.jobs import RESUMERS, enqueue
from retention.actions import announce

TASK = "retention.deliver_announcements"
RESUMERS.append(TASK)


@shared_task(name=TASK)
def deliver_announcements() -> None:
    if announce.deliver_announcements():
        enqueue(TASK)
