"""Takes a file's rows through the write policy, a chunk at a time, for real or as a dry run.

A dry run makes the same writes and rolls each chunk back, so it holds the lock no longer than an import does. For a
later chunk not to need what an earlier one wrote, it takes the rows that can repeat or replace each other together.
"""

import os
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import PurePath
from typing import IO, Any
from uuid import UUID

from django.conf import settings

from records.actor import Actor
from records.change import change
from records.db.batches import Turns, chunks, room_for_large_batches
from records.errors import Forbidden, Invalid, Problem, TooLarge
from records.importing.readers.dates import ORDERS, DateOrder
from records.importing.readers.drafts import Drafter
from records.importing.readers.options import Options
from records.importing.readers.reading import Layout, Row, Watch, read_rows
from records.importing.readers.refusals import Refusal, cells_of, storable
from records.importing.readers.spool import Spool
from records.importing.second_process import prepared_meanwhile
from records.models import Customer, ErasedCustomer, Field, Record, Workspace
from records.permissions import Permission
from records.remembering import Results
from records.validation import clean_name
from records.vocabulary import Authority, Outcome, Status
from records.writing.ahead import worked_out
from records.writing.draft import Draft
from records.writing.propose import authorise
from records.writing.screening import find_secret
from records.writing.write import Written, check_room, ready_to_write

CHUNK_ROWS = 1000
ROWS_FOR_A_SECOND_PROCESS = 15_000  # for fewer, starting it takes about as long as it saves
CASE_GROUPS_SHOWN = 100
# Refusals that a changed row could pass. Any other is of content that must not be kept, here or in a download.
MENDABLE_CODES = {
    "policy_refuse",
    "owned_field",
    "unknown_schema_version",
    "case_closed",
    "too_many_records",
    "system_needs_administrator",
}

CountDue = Callable[[Workspace, list[UUID]], int]
_Prepared = tuple[dict[int, Draft], Results]  # a chunk's drafts by their places, and what screening made of them


@dataclass
class Chunk:
    counts: Counter[str] = field(default_factory=Counter)  # by outcome
    refusals: list[Refusal] = field(default_factory=list)
    due_at_next_sweep: int = 0


@dataclass(frozen=True)
class StagedFile:
    """A file that was read to its end, and has no fault as a whole."""

    actor: Actor
    spool: Spool
    drafter: Drafter
    layout: Layout
    rows_total: int

    def findings(self) -> dict[str, Any]:
        stored = Customer.objects.filter(workspace=self.actor.workspace).values_list("external_id", flat=True)
        return {
            "format": self.layout.description,
            "encoding": self.layout.encoding,
            "date_order": ORDERS.get(self.drafter.date_order, ""),
            "columns": {storable(name): target for name, target in self.layout.columns.items()},
            "left_out": [storable(name) for name in self.layout.left_out],
            "ids_differing_by_case": self.spool.ids_differing_by_case(stored.iterator(), CASE_GROUPS_SHOWN),
        }


@contextmanager
def stage_file(
    file: IO[bytes],
    name: str,
    options: Options,
    *,
    actor: Actor,
    watch: Watch = iter,
) -> Iterator[StagedFile]:
    """Reads the whole file, or raises the `Problem` that refuses it. `watch` sees the rows go by."""
    actor.require(Permission.IMPORT)
    layout, date_order = Layout(), DateOrder(options.date_order)
    schemas = Field.objects.filter(workspace=actor.workspace).values_list("key", "schema")
    with closing(Spool()) as spool, room_for_large_batches():
        with closing(read_rows(file, name, options, layout, watch)) as rows:
            rows_total = spool.fill(watch(rows), date_order)
        drafter = Drafter(
            file_name=tidy_file_name(name),
            options=options,
            date_order=date_order.settle(),
            zone=actor.workspace.zone,
            text_keys={key for key, schema in schemas if isinstance(schema, dict) and schema.get("type") == "string"},
        )
        yield StagedFile(replace(actor, authorities=frozenset(Authority.values)), spool, drafter, layout, rows_total)


def tidy_file_name(name: str) -> str:
    return " ".join(storable(PurePath(name).name).split())[-255:] or "file"


def import_rows(
    staged: StagedFile,
    import_id: UUID,
    save: Callable[[Chunk], None],
    *,
    started_at: datetime | None = None,
    skip: int = 0,
) -> Iterator[Chunk]:
    """Yields each chunk once it is committed. `save` is called in its transaction, so that the two agree."""
    turns = Turns()
    with closing(_chunks_to_import(staged, import_id, skip)) as parts:
        for part, prepared in parts:
            drafts, known = prepared or ({}, None)
            drafts_or_problems = _drafts(staged, part, import_id, drafts)
            ready = ready_to_write(drafts_or_problems, actor=staged.actor, handed_in=started_at, known=known)
            with ready as write, turns.next(), change(staged.actor) as tx:
                save(chunk := _tally(staged, part, write(tx)))
            yield chunk


def rehearse_rows(staged: StagedFile, import_id: UUID, report: Callable[[Chunk], None], count_due: CountDue) -> None:
    room, turns = _Room(staged.actor.workspace), Turns()
    for again, part in _self_contained_chunks(staged.spool):
        ready = ready_to_write(_drafts(staged, again + part, import_id, {}), actor=staged.actor)
        room.look_up()
        with suppress(_RollBack), ready as write, turns.next(), change(staged.actor) as tx:
            results = [room.admit(result) for result in write(tx)[len(again) :]]
            chunk = _tally(staged, part, results)
            stored = [each.record.id for each in results if isinstance(each, Written) and _is_new(each)]
            chunk.due_at_next_sweep = count_due(tx.workspace, stored)
            raise _RollBack
        report(chunk)


class _RollBack(Exception):
    pass


class _Room:
    """Applies the limit on a customer's active records across chunks that were rolled back."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.customer: str | None = ""
        self.added = 0
        self.stored: int | None = None

    def look_up(self) -> None:
        if self.added and self.stored is None:
            owner = {"customer": None} if self.customer is None else {"customer__external_id": self.customer}
            self.stored = Record.objects.filter(workspace=self.workspace, **owner).with_status(Status.ACTIVE).count()

    def admit(self, result: Written | Problem) -> Written | Problem:
        if isinstance(result, Problem) or result.outcome != Outcome.ACCEPTED or result.record.status != Status.ACTIVE:
            return result
        if result.draft.customer != self.customer:
            self.customer, self.added, self.stored = result.draft.customer, 0, None
        if result.record.replaces_id is None:
            try:
                check_room((self.stored or 0) + self.added)
            except TooLarge as problem:
                return problem
            self.added += 1
        return result


def _chunk_rows() -> int:
    return min(CHUNK_ROWS, settings.MAX_BATCH_RECORDS)


def _chunks_to_import(
    staged: StagedFile, import_id: UUID, skip: int
) -> Generator[tuple[list[Row], _Prepared | None], None, None]:
    parts = chunks(staged.spool.rows(skip), _chunk_rows())
    if staged.rows_total - skip < ROWS_FOR_A_SECOND_PROCESS or os.cpu_count() == 1:
        return ((part, None) for part in parts)
    return prepared_meanwhile(partial(_prepare, staged.drafter, staged.actor, import_id), parts)


def _prepare(drafter: Drafter, actor: Actor, import_id: UUID, rows: list[Row]) -> _Prepared:
    """It only saves time. The write makes every check, and finds the results of the dear ones here."""
    drafts = {}
    for position, row in enumerate(rows):
        with suppress(Problem):
            drafts[position] = authorise(drafter.draft(row.fields, import_id), actor)
    return drafts, worked_out(drafts.values(), actor.workspace)


def _self_contained_chunks(spool: Spool) -> Iterator[tuple[list[Row], list[Row]]]:
    """Whole families where they fit. A longer one is cut, and each part starts again from the row before it."""
    size, part = max(_chunk_rows() - 1, 1), list[Row]()
    again: list[Row] = []
    for family in spool.families(size):
        before: list[Row] = []
        while piece := list(islice(family, size)):
            if part and len(part) + len(piece) > size:
                yield again, part
                again, part = before, []
            part += piece
            before = piece[-1:]
    if part:
        yield again, part


def _drafts(staged: StagedFile, rows: Sequence[Row], import_id: UUID, made: dict[int, Draft]) -> list[Draft | Problem]:
    drafts: list[Draft | Problem] = []
    for position, row in enumerate(rows):
        try:
            draft = made.get(position) or staged.drafter.draft(row.fields, import_id)
            if draft.authority == Authority.SYSTEM and not staged.actor.can(Permission.ADMINISTER):
                raise Forbidden(
                    "authority: only an administrator can import as system.", code="system_needs_administrator"
                )
            drafts.append(draft)
        except Problem as problem:
            drafts.append(problem.with_traceback(None))
    return drafts


def _is_new(written: Written) -> bool:
    return written.outcome != Outcome.DUPLICATE


def _tally(staged: StagedFile, rows: Sequence[Row], results: Sequence[Written | Problem]) -> Chunk:
    chunk = Chunk(Counter(Outcome.REFUSED if isinstance(each, Problem) else each.outcome for each in results))
    refused = [
        (row, problem, cells_of(staged.drafter.standing_alone(row.fields)))
        for row, problem in zip(rows, results, strict=True)
        if isinstance(problem, Problem)
    ]
    erased = _erased_among(staged.actor.workspace, {cells.get("customer", "") for _, _, cells in refused})
    for row, problem, cells in refused:
        cause = storable(problem.detail)
        if find_secret([cause]):
            cause = "The row holds a card number or a credential where it does not belong."
        mendable = isinstance(problem, Invalid) or problem.code in MENDABLE_CODES
        if not mendable or cells.get("customer") in erased or _holds_a_secret(cells):
            cells = {}
        chunk.refusals.append(Refusal(row.number, cause, cells))
    return chunk


def _holds_a_secret(cells: dict[str, str]) -> bool:
    prose = (cell for name, cell in cells.items() if name not in ("customer", "case", "source_ref"))
    return bool(find_secret(prose, identifiers=cells.values()))


def _erased_among(workspace: Workspace, customers: set[str]) -> set[str]:
    by_fingerprint = {}
    for customer in customers:
        with suppress(Invalid):
            by_fingerprint[customer] = workspace.customer_fingerprint(clean_name("customer", customer))
    marks = ErasedCustomer.objects.filter(workspace=workspace, fingerprint__in=by_fingerprint.values())
    found = set(marks.values_list("fingerprint", flat=True))
    return {customer for customer, fingerprint in by_fingerprint.items() if fingerprint in found}
