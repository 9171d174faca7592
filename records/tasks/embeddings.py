from celery import shared_task

from records.actions.embed import take_a_turn
from records.jobs import RESUMERS
from records.search.index import EMBED_TASK


@shared_task(name=EMBED_TASK)
def embed() -> None:
    take_a_turn()


RESUMERS.append(EMBED_TASK)
