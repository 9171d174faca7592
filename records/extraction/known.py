"""The records that the model is shown with a conversation, and ending those that it calls outdated."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.change import change
from records.errors import Problem
from records.lookup import get_record_to_replace
from records.models import Record, Transcript
from records.recall.access_log import note_shown
from records.visibility import Scope, is_recallable
from records.vocabulary import Authority, State
from records.writing.outdate import outdate
from records.writing.related import related
from records.writing.write import check_replaceable, propose_to_replace

MOST_RECORDS, MOST_CHARACTERS = 30, 12_000


def known_to(transcript: Transcript, author: Actor) -> list[Record]:
    """Those that fit whole, of what its key could recall and was known when the conversation took place."""
    customer = transcript.customer.external_id
    scope = Scope(
        transcript.workspace_id, customer, transcript.purpose, transcript.case, timezone.now(), run=author.run
    )
    said = "\n".join(message["content"] for message in transcript.messages if message["role"] == "user")
    before = transcript.said_at or transcript.created_at
    known: list[Record] = []
    room = MOST_CHARACTERS
    for record in related(said[-MOST_CHARACTERS:], scope, MOST_RECORDS, before=before):
        if len(record.text) <= room:
            known.append(record)
            room -= len(record.text)
    note_shown("extraction", scope, known, author)
    return known


def as_shown(record: Record) -> dict[str, Any]:
    return {"id": str(record.id), "since": record.valid_from.date().isoformat(), "text": record.text}


def outdate_named(new: Record, named: Sequence[UUID], author: Actor) -> set[UUID]:
    """Returns those that have ended, or wait for a reviewer to end them. Any may have changed since it was shown."""
    done = set()
    for each in named:
        with suppress(Problem), change(author) as tx:
            old = get_record_to_replace(author, each)
            new.refresh_from_db()
            if new.id == old.replaced_by_id or new.replaces_id == old.id:  # under the same key
                done.add(each)
            elif new.state != State.CANDIDATE:
                outdate(each, new.id, actor=author, authority=Authority.MODEL.value)
                done.add(each)
            elif is_recallable(old, tx.now) and old.valid_from <= new.valid_from:
                check_replaceable(tx, new, old)
                if propose_to_replace(tx, new, old):
                    done.add(each)
    return done
