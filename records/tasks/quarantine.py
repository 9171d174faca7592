from celery import shared_task

from records.actions.quarantine import finish_marking
from records.actor import Actor
from records.jobs import RESUMERS
from records.models import Quarantine

RESUMERS.append("records.finish_quarantines")


@shared_task(name="records.finish_quarantines")
def finish_quarantines() -> None:
    """Takes over where a process stopped between two chunks."""
    for quarantine in Quarantine.objects.filter(marked_at=None).select_related("workspace"):
        finish_marking(quarantine.id, actor=Actor.system(quarantine.workspace))
