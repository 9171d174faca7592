"""Puts an operator key's read into the read log, by the ids in its reply. A new route needs no code for that."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

from django.db.models import Q

from records.actor import Actor
from records.db.dialect import id_list
from records.models import Customer, Record
from records.reads import log_read
from records.vocabulary import Way

_CONTENT = ("value", "metadata")  # ids in these are the writer's own


def log_reply(reply: Any, customer: str, actor: Actor) -> None:
    """`customer` is the id that the request named, if any."""
    ids = set(_ids_in(reply))
    if not ids and not customer:
        return
    records = Record.objects.filter(workspace=actor.workspace, id__in=id_list(ids)).values_list("id", "customer")
    customers = Customer.objects.filter(Q(id__in=id_list(ids)) | Q(external_id=customer), workspace=actor.workspace)
    log_read(Way.API, dict(records), customers.values_list("id", flat=True), actor=actor)


def _ids_in(part: Any) -> Iterator[UUID]:
    if isinstance(part, dict):
        if isinstance(part.get("id"), UUID):
            yield part["id"]
        part = [each for name, each in part.items() if name not in _CONTENT]
    if isinstance(part, list):
        for each in part:
            yield from _ids_in(each)
