"""Turns a finished conversation into memories, and deletes its words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from threading import BoundedSemaphore
from typing import Any
from uuid import UUID

from celery import shared_task
from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from records import validation
from records.actor import Actor, InRun
from records.change import Change, change
from records.customers.cases import closing_of
from records.customers.details import open_customer
from records.errors import Conflict, Gone, Invalid, NotFound, Refused, TooLarge
from records.extraction import chat_model, prompt
from records.extraction.conversation import Message, spoken
from records.extraction.known import as_shown, known_to, outdate_named
from records.extraction.prompt import ExtractionFailed
from records.jobs import enqueue, resuming_task
from records.models import ApiKey, Customer, Record, Transcript, Workspace
from records.models.transcript import ExtractionStatus, asking_if_held
from records.permissions import Permission
from records.purposes import check_permitted
from records.tracing import start_run
from records.vocabulary import Authority, Consequence, Outcome
from records.writing.draft import Draft
from records.writing.labels import refused_in
from records.writing.reasons import explain
from records.writing.screening import find_secret
from records.writing.write import Written, write_records

EXTRACT_TASK = "records.extract"
MAX_ATTEMPTS = 5  # not counting those that met an outage
LONGEST_OUTAGE = timedelta(days=6)  # which leaves a day to read the outcome, before a sweep deletes it
WAIT_SECONDS = (30, 120, 480, 1920, 3600)
CLOCKS_DIFFER_BY = timedelta(minutes=5)
RECORDS_A_TRANSCRIPT_MAY_FILL = 4  # its limit is this many times a record's
COUNTS = (*Outcome.values, "outdated", "unsupported", "malformed", "withheld_messages")

RESUME_TASK = "records.resume_extractions"
_AT_ONCE = 100
# A slow model must not take all of a worker's threads, and keep an erasure waiting.
turns = BoundedSemaphore(2)


def hand_in(
    customer: str,
    messages: Sequence[Mapping[str, Any]],
    *,
    source_system: str,
    source_ref: str,
    purpose: str = "",
    case: str = "",
    said_at: datetime | None = None,
    actor: Actor,
) -> Transcript:
    actor.require(Permission.EXTRACT)
    if not chat_model.is_configured():
        raise Conflict(
            "No model is configured for extraction. The deployer sets MEMORY_ADMIN_EXTRACTION_URL and "
            "MEMORY_ADMIN_EXTRACTION_MODEL; until then, write records yourself.",
            code="extraction_not_configured",
        )
    names = {
        "source_system": validation.clean_name("source.system", source_system),
        "source_ref": validation.clean_name("source.ref", source_ref, limit=validation.MAX_KEY_LENGTH),
        "purpose": actor.purpose_to_write(validation.clean_name("purpose", purpose, required=False)),
        "case": validation.clean_name("case", case, required=False),
    }
    actor.require_system(names["source_system"])
    prose, identifiers = [names["source_system"], names["purpose"]], [names["source_ref"], names["case"]]
    if secret := find_secret(prose, identifiers):
        raise Refused(explain(secret), code=secret)
    if said_at and said_at > timezone.now() + CLOCKS_DIFFER_BY:
        raise Invalid.at("said_at", "must not lie in the future.")
    said = spoken(messages)
    kept = _storable(said, actor.workspace)
    with change(actor) as tx:
        owner = open_customer(tx, actor.customer_named(customer))
        check_permitted(tx.workspace, owner, names["purpose"])
        if said_at and owner.not_before and said_at < owner.not_before:
            raise Gone("This customer was erased since this was said.", code="predates_erasure", field="said_at")
        if closing_of(owner, names["case"]).exists():
            raise Conflict("This case is closed. Reopen it, or leave it out.", code="case_closed", field="case")
        transcript = Transcript.objects.create(
            workspace=tx.workspace,
            customer=owner,
            key_id=actor.id,
            run_id=start_run(actor, tx.now),
            messages=kept,
            counts=dict.fromkeys(COUNTS, 0) | {"withheld_messages": len(said) - len(kept)},
            said_at=said_at and min(said_at, tx.now),
            created_at=tx.now,
            next_attempt_at=tx.now,
            **names,
        )
        tx.audit("transcript.received", customer=owner.id, transcript=transcript.id, messages=len(kept))
        enqueue(EXTRACT_TASK, transcript.id)
    return transcript


def get_extraction(transcript_id: UUID | str, *, actor: Actor) -> Transcript:
    actor.require(Permission.EXTRACT)
    own = Transcript.objects.filter(workspace=actor.workspace, key_id=actor.id).defer("messages")
    if transcript := own.filter(pk=transcript_id).first():
        return transcript
    raise NotFound("This key has no such extraction. Its outcome is kept for a week.")


def due_transcripts() -> QuerySet[Transcript]:
    return Transcript.objects.filter(status=ExtractionStatus.WAITING, next_attempt_at__lte=timezone.now())


def extract(transcript_id: UUID | str) -> None:
    """One attempt. The model is asked outside the workspace's lock, so everything is checked again under it."""
    lease = timezone.now() + timedelta(seconds=2 * settings.EXTRACTION_TIMEOUT + 60)
    claimed = due_transcripts().filter(pk=transcript_id).update(attempts=F("attempts") + 1, next_attempt_at=lease)
    asked_about = _waiting(transcript_id) if claimed else None
    if not asked_about:
        return
    reply: list[Any] | ExtractionFailed
    shown: list[UUID] = []
    try:
        reply, shown = _ask(asked_about)
    except ExtractionFailed as failure:
        reply = failure
    with change(Actor.system(asked_about.workspace)) as tx:
        transcript = _waiting(transcript_id)
        if not transcript or transcript.attempts != asked_about.attempts:
            return
        try:
            if isinstance(reply, ExtractionFailed):
                raise reply
            if transcript.messages != asked_about.messages:  # redacted meanwhile, and the reply may quote what went
                raise ExtractionFailed("interrupted")
            if asked_about.first_customer and transcript.customer != asked_about.customer:  # it saw another's records
                raise ExtractionFailed("interrupted")
            _write_memories(transcript, reply, shown, _author(transcript))
            _finish(tx, transcript, ExtractionStatus.COMPLETED)
        except ExtractionFailed as failure:
            _retry_or_give_up(tx, transcript, failure)


def abandon_waiting(tx: Change, customer: Customer, purpose: str, error: str) -> None:
    """Ends these extractions, and deletes their words. An attempt that is under way then writes nothing."""
    for transcript in customer.transcripts.filter(status=ExtractionStatus.WAITING, purpose=purpose):
        _finish(tx, transcript, ExtractionStatus.FAILED, error)


def _storable(messages: Sequence[Message], workspace: Workspace) -> list[Message]:
    """A message with a secret, or of a kind that the workspace refuses, is neither stored nor shown to the model."""
    limit = RECORDS_A_TRANSCRIPT_MAY_FILL * settings.MAX_CONTENT_BYTES
    if sum(len(message["content"].encode()) for message in messages) > limit:
        raise TooLarge(f"messages: are over the limit of {limit:,} bytes. Send them in parts.", field="messages")
    chosen = workspace.sensitive_actions
    return [each for each in messages if not (find_secret([each["content"]]) or refused_in(each["content"], chosen))]


def _waiting(transcript_id: UUID | str) -> Transcript | None:
    waiting = Transcript.objects.filter(pk=transcript_id, status=ExtractionStatus.WAITING)
    return waiting.select_related("workspace", "customer").first()


def _author(transcript: Transcript) -> Actor:
    if transcript.customer.is_restricted:
        raise ExtractionFailed("customer_restricted")
    try:
        check_permitted(transcript.workspace, transcript.customer, transcript.purpose)
    except Refused as refusal:
        raise ExtractionFailed(refusal.code) from None
    if transcript.key_id is None:
        return Actor.system(transcript.workspace)
    key = ApiKey.objects.filter(pk=transcript.key_id, revoked_at=None).exclude(expires_at__lte=timezone.now()).first()
    if not key:
        raise ExtractionFailed("key_revoked")
    run = InRun.of(transcript.run, transcript.customer.external_id) if transcript.run else None
    return replace(Actor.for_key(key), run=run)


def _ask(transcript: Transcript) -> tuple[list[Any], list[UUID]]:
    """The model's memories, and the records that it was shown."""
    author = _author(transcript)
    if transcript.attempts - transcript.outages > MAX_ATTEMPTS:
        raise ExtractionFailed("interrupted")
    if not chat_model.is_configured():
        raise ExtractionFailed("not_configured")
    if not transcript.messages:
        return [], []
    fields = transcript.workspace.fields.order_by("key")
    declared = list(fields.exclude(consequence=Consequence.OWNED).values("key", "description", "schema"))
    owned = list(fields.filter(consequence=Consequence.OWNED).values_list("key", flat=True))
    today = (transcript.said_at or transcript.created_at).astimezone(transcript.workspace.zone)
    known = known_to(transcript, author)
    asked = prompt.prompt(transcript.messages, declared, owned, today, list(map(as_shown, known)))
    return chat_model.ask_for_memories(asked), [each.id for each in known]


def _write_memories(transcript: Transcript, memories: list[Any], shown: list[UUID], author: Actor) -> None:
    counts = Counter(refused=len(memories[prompt.MAX_MEMORIES :]))
    declared_keys = set(transcript.workspace.fields.values_list("key", flat=True))
    drafts, named = [], []
    for memory in memories[: prompt.MAX_MEMORIES]:
        try:
            draft = _draft(transcript, memory, declared_keys)
        except (Invalid, TooLarge):
            counts["malformed"] += 1
            continue
        if prompt.is_quoted(draft.source_excerpt, transcript.messages):
            drafts.append(draft)
            named.append(prompt.outdated_by(memory, shown))
        else:
            counts["unsupported"] += 1
    size = settings.MAX_BATCH_RECORDS
    results = [
        each
        for at in range(0, len(drafts), size)
        for each in write_records(drafts[at : at + size], actor=author, handed_in=transcript.created_at)
    ]
    written = [result for result in results if isinstance(result, Written)]
    if transcript.first_customer:  # so that they go back with it, if the merge is undone
        new = [result.record.id for result in written if result.outcome != Outcome.DUPLICATE]
        Record.objects.filter(pk__in=new).update(first_customer=transcript.first_customer)
    counts.update(str(result.outcome) for result in written)
    counts["refused"] += len(results) - len(written)
    outdated: set[UUID] = set()
    for result, ids in zip(results, named, strict=True):
        if isinstance(result, Written):
            outdated |= outdate_named(result.record, ids, author)
    counts["outdated"] = len(outdated)
    transcript.counts |= counts
    transcript.record_ids = list(dict.fromkeys(str(result.record.id) for result in written))


def _draft(transcript: Transcript, memory: Any, declared_keys: set[str]) -> Draft:
    parts = prompt.draft_parts(memory, declared_keys, transcript.workspace.zone)
    return Draft(
        customer=transcript.customer.external_id,
        authority=Authority.MODEL,
        purpose=transcript.purpose,
        case=transcript.case,
        source_system=transcript.source_system,
        source_ref=transcript.source_ref,
        # From when it was said, so that a late job does not replace a value that came in since.
        valid_from=transcript.said_at or (transcript.created_at if parts["key"] else None),
        **parts,
    ).cleaned()


def _retry_or_give_up(tx: Change, transcript: Transcript, failure: ExtractionFailed) -> None:
    if failure.code in prompt.OUTAGES:
        transcript.outages += 1
        is_over = tx.now >= transcript.created_at + LONGEST_OUTAGE
    else:
        is_over = failure.code in prompt.FINAL or transcript.attempts - transcript.outages >= MAX_ATTEMPTS
    if is_over:
        _finish(tx, transcript, ExtractionStatus.FAILED, failure.code)
        return
    wait = max(WAIT_SECONDS[: transcript.attempts][-1], failure.retry_after)
    transcript.error, transcript.next_attempt_at = failure.code, tx.now + timedelta(seconds=wait)
    transcript.save(update_fields=["error", "next_attempt_at", "outages"])


def _finish(tx: Change, transcript: Transcript, status: ExtractionStatus, error: str = "") -> None:
    transcript.status, transcript.error, transcript.finished_at = status, error, tx.now
    if not any(answer for _, answer in asking_if_held.send(Transcript, transcript=transcript)):
        transcript.messages = []
        transcript.case = transcript.purpose = transcript.source_system = transcript.source_ref = ""
    transcript.save()
    tx.audit(
        f"extraction.{status}",
        customer=transcript.customer_id,
        transcript=transcript.id,
        counts=transcript.counts,
        error=error,
    )


@shared_task(name=EXTRACT_TASK)
def extract_memories(transcript_id: str) -> None:
    if not turns.acquire(blocking=False):
        return  # it stays due, and whoever has a turn queues it again
    try:
        extract(transcript_id)
    finally:
        turns.release()
    if following := due_transcripts().order_by("next_attempt_at").first():
        enqueue(EXTRACT_TASK, following.id)


@resuming_task(RESUME_TASK)
def resume_extractions() -> None:
    """Starts the retries that are due, and whatever a lost message or a killed worker left."""
    for transcript_id in due_transcripts().order_by("next_attempt_at").values_list("id", flat=True)[:_AT_ONCE]:
        enqueue(EXTRACT_TASK, transcript_id)
