"""What a fix in bulk would do. It takes no lock, since the job looks at each record again."""

from collections import Counter
from copy import copy
from dataclasses import astuple, dataclass, field
from uuid import UUID

from django.utils import timezone

from records.actor import Actor
from records.change import Change
from records.db.batches import chunks
from records.db.dialect import id_list
from records.errors import TooLarge
from records.lineage import descendants
from records.lookup import records_in_reach
from records.models import Record, RecordQuerySet
from records.vocabulary import Status
from retention.bulk.rules import Fix, as_seen, sort_out
from retention.models.bulk import BulkAction
from retention.reach import reach_of

MAX_RECORDS = 50_000
SAMPLES = 10
CHUNK = 500


@dataclass
class Preview:
    fix: Fix
    seen: dict[UUID, str] = field(default_factory=dict)  # the records to change, oldest first
    customers: set[UUID] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    derived: frozenset[UUID] = frozenset()  # they go stale; forgetting deletes them
    versions: frozenset[UUID] = frozenset()  # earlier ones, which forgetting deletes too
    held: frozenset[UUID] = frozenset()  # forgetting only hides these
    samples: list[tuple[Record, Record]] = field(default_factory=list)  # before and after
    digest: str = ""


def preview_fix(fix: Fix, records: RecordQuerySet, *, actor: Actor) -> Preview:
    """`records` is the selection or the filter."""
    found, workspace = Preview(fix.checked(actor)), actor.workspace
    ids = sorted((records & records_in_reach(actor)).order_by().values_list("id", flat=True)[: MAX_RECORDS + 1])
    if len(ids) > MAX_RECORDS:
        raise TooLarge(f"The filter has more than {MAX_RECORDS:,} records. Narrow it, such as by words or by date.")
    looking = Change(actor, workspace, timezone.now())
    wordings: dict[str, tuple[Record, Record]] = {}
    for chunk in chunks(ids, CHUNK):
        result = sort_out(looking, found.fix, with_customers(chunk))
        found.skipped += result.skipped
        for old, new in result.chosen.items():
            found.seen[old.id] = as_seen(workspace, old)
            found.customers.update(filter(None, [old.customer_id]))
            if len(wordings) < SAMPLES:
                wordings.setdefault(old.text, (old, old if new is old else _as_changed(old, new)))
    found.samples = list(wordings.values())
    for old, new in found.samples:  # so that a page masks and reveals the two together
        new.id, new.sensitive = old.id, old.sensitive
    _add_reach(found, actor)
    along = (sorted(each.hex for each in ids) for ids in (found.derived, found.versions, found.held))
    seen = [each.hex + mark for each, mark in found.seen.items()]
    found.digest = workspace.fingerprint("bulk", astuple(found.fix), seen, *along)
    return found


def with_customers(ids: list[UUID]) -> list[Record]:
    return list(Record.objects.filter(id__in=id_list(ids)).select_related("customer").order_by("id"))


def _as_changed(old: Record, new: Record) -> Record:
    """The new words under the old id and labels, so that both sides of a sample are masked and revealed together."""
    changed = copy(old)
    changed.text, changed.value, changed.source_excerpt = new.text, new.value, new.source_excerpt
    return changed


def _add_reach(found: Preview, actor: Actor) -> None:
    if found.fix.action == BulkAction.FORGET:
        reach = reach_of(actor.workspace, found.seen)
        found.versions, found.held = reach.versions, reach.held
        found.derived = reach.everything - reach.versions - set(found.seen)
    else:
        below = Record.objects.filter(id__in=id_list(descendants(found.seen))).with_status(Status.ACTIVE)
        found.derived = frozenset(below.values_list("id", flat=True))
