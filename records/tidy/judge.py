"""The job that shows the chat model each new note beside its nearest older records. It only ever proposes pairs."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from threading import Lock

from django.conf import settings
from django.core.cache import cache
from django.db.models import Min, Q
from django.db.models.functions import Length
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.db.waiting import Busy
from records.extraction import chat_model
from records.extraction.prompt import FINAL, OUTAGES, ExtractionFailed
from records.jobs import resuming_task
from records.models import Comparison, Judge, Pair, Record, RecordQuerySet, Workspace
from records.recall.access_log import note_shown
from records.recall.nearest import scope_of
from records.tidy import pairs, prompt
from records.tidy.switch import judge_of
from records.visibility import recallable
from records.vocabulary import Category, Verdict
from records.writing.outdate import age_order, scope_key
from records.writing.related import related

ROUTE = "judge"  # in the access log
NEW_FOR = timedelta(days=30)
MOST_OLDER, LONGEST_TEXT = 5, 2000
RETRY_AFTER = (timedelta(hours=1), timedelta(hours=8))
PAUSE_AFTER_OUTAGE = timedelta(minutes=15)
_NEVER_READ = {"unreachable", "rate_limited"}  # so they do not count against the note
_SECONDS_A_RUN = 50
_READ_ALL_EVERY, _SLOW_COMMIT = timedelta(hours=1), timedelta(minutes=1)
_running = Lock()  # a slow model gets one of a worker's threads, and no more


@resuming_task("records.judge")
def judge_new_notes() -> None:
    """Workspaces take turns, until none has work or the next run is near."""
    if not chat_model.is_configured() or not _running.acquire(blocking=False):
        return
    try:
        end = time.monotonic() + _SECONDS_A_RUN
        workspaces = [each.workspace for each in Judge.objects.filter(is_on=True).select_related("workspace")]
        while workspaces and time.monotonic() < end:
            workspaces = [each for each in workspaces if _take_turn(each)]
    finally:
        _running.release()


def _take_turn(workspace: Workspace) -> bool:
    try:
        return _judge_next(workspace)
    except Busy:
        return False


def _judge_next(workspace: Workspace) -> bool:
    """Whether there was work. The model is asked outside the lock, so everything is checked again under it."""
    new = _next_due(workspace) if _may_ask(judge_of(workspace)) else None
    if new is None:
        return False
    actor, nearest = Actor.system(workspace), _nearest_older(new)
    with change(actor) as tx:
        judge = judge_of(tx.workspace)
        if not _may_ask(judge):
            return False
        if not (_due(workspace).filter(pk=new.pk).exists() and _unchanged(tx, [new])):
            return True
        older = _unchanged(tx, nearest)
        lease = tx.now + timedelta(seconds=2 * settings.EXTRACTION_TIMEOUT + 60)
        Comparison.objects.update_or_create(record=new, defaults={"retry_at": lease if older else None})
        if not older:
            return True
        judge.spent, judge.paused_until = judge.spent + 1, lease
        judge.save()
    note_shown(ROUTE, scope_of(new), [new, *older], actor)
    verdicts, failure = {}, None
    try:
        verdicts = _ask(new, older, workspace)
    except ExtractionFailed as failed:
        failure = failed
    with change(actor) as tx:
        _note_outcome(tx, new, failure)
        if judge_of(tx.workspace).is_on and _unchanged(tx, [new]):
            pairs.propose(tx, new, {each: verdicts[each] for each in _unchanged(tx, list(verdicts))})
    return True


def _may_ask(judge: Judge) -> bool:
    is_paused = judge.paused_until is not None and judge.paused_until > timezone.now()
    return judge.is_on and judge.spent < judge.daily_budget and not is_paused


def _sendable(now: datetime) -> RecordQuerySet:
    records = Record.objects.filter(recallable(now)).exclude(category=Category.TASK_STATE)
    return records.alias(length=Length("text")).filter(length__lte=LONGEST_TEXT)


def _due(workspace: Workspace) -> RecordQuerySet:
    """Newest first, so that a budget that is too small goes to what was just said."""
    now = timezone.now()
    notes = _sendable(now).filter(workspace=workspace, customer__isnull=False, key="", value__isnull=True)
    untried = Q(comparison=None) | Q(comparison__retry_at__lte=now)
    return notes.filter(untried, created_at__gte=now - NEW_FOR).select_related("customer").order_by("-created_at")


def _next_due(workspace: Workspace) -> Record | None:
    """Once all notes were read and none was due, only those written since are read, for an hour or until a retry."""
    now, due = timezone.now(), _due(workspace)
    if since := cache.get(_idle_key(workspace)):
        return due.filter(created_at__gte=since).first()
    if (new := due.first()) is None:
        retries = Comparison.objects.filter(retry_at__gt=now).aggregate(first=Min("retry_at"))
        rest = min((retries["first"] or now + _READ_ALL_EVERY) - now, _READ_ALL_EVERY)
        cache.set(_idle_key(workspace), now - _SLOW_COMMIT, rest.total_seconds())
    return new


def _idle_key(workspace: Workspace) -> str:
    return f"judge-idle:{workspace.id}"


def _nearest_older(new: Record) -> list[Record]:
    """Not what it was made from, nor one that a person has had, or has, before them together with it."""
    known = {
        *Pair.objects.filter(newer=new).values_list("older", flat=True),
        *new.input_links.values_list("input", flat=True),
        *new.derived_links.values_list("derived__replaces", flat=True),  # an outdating that went to review
    }
    return [
        each
        for each in related(new.text, scope_of(new), 4 * MOST_OLDER, without=[new.id], before=new.valid_from)
        if scope_key(each) == scope_key(new) and age_order(each) < age_order(new) and each.id not in known
    ]


def _unchanged(tx: Change, records: Sequence[Record]) -> list[Record]:
    """The first few that an agent could still be given, in the same words and for the same customer."""
    stored = set(_sendable(tx.now).filter(pk__in=[each.pk for each in records]).values_list("id", "customer", "text"))
    return [each for each in records if (each.id, each.customer_id, each.text) in stored][:MOST_OLDER]


def _ask(new: Record, older: Sequence[Record], workspace: Workspace) -> dict[Record, Verdict]:
    notes = [prompt.Note(each.valid_from.astimezone(workspace.zone).date(), each.text) for each in (new, *older)]
    entries = chat_model.ask_for_list("verdicts", prompt.REPLY_SCHEMA, prompt.question(notes[0], notes[1:]))
    return {older[index]: verdict for index, verdict in prompt.verdicts_in(entries, len(older)).items()}


def _note_outcome(tx: Change, new: Record, failure: ExtractionFailed | None) -> None:
    code = failure.code if failure else ""
    pause = max(PAUSE_AFTER_OUTAGE, timedelta(seconds=failure.retry_after if failure else 0))
    paused_until = tx.now + pause if code in OUTAGES else None
    if failure:
        cache.delete(_idle_key(tx.workspace))
    Judge.objects.filter(workspace=tx.workspace).update(error=code, paused_until=paused_until)
    if not (comparison := Comparison.objects.filter(record=new).first()):  # the note was deleted meanwhile
        return
    if code in _NEVER_READ:
        comparison.retry_at = paused_until
    elif code and code not in FINAL and comparison.failures < len(RETRY_AFTER):
        comparison.retry_at = tx.now + RETRY_AFTER[comparison.failures]
        comparison.failures += 1
    else:
        comparison.retry_at = None
    comparison.save()
