"""Who got a record, from the access log."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from records.models import Access, RecordQuerySet, Workspace

# The log has no index by record, which would slow every recall, so a look reads only this many of its newest entries.
ENTRIES_READ = 100_000


@dataclass
class Reader:
    """One key, or the tokens that it issued."""

    actor_kind: str
    actor_id: UUID | None
    first_at: datetime
    last_at: datetime
    times: int = 0
    purposes: list[str] = field(default_factory=list)  # the most recent first
    record_ids: set[str] = field(default_factory=set)
    customer_ids: set[UUID] = field(default_factory=set)


@dataclass(frozen=True)
class Readership:
    readers: list[Reader]  # the most recent first
    read_back_to: datetime | None = None  # set when older entries were left unread


def who_recalled(workspace: Workspace, records: RecordQuerySet) -> Readership:
    rows = list(records.order_by().values_list("id", "customer_id", "created_at"))
    if not rows:
        return Readership([])
    ids, customers, written = zip(*rows, strict=True)
    wanted = {each.hex for each in ids}
    log = Access.objects.filter(workspace=workspace, at__gte=min(written))
    if None not in customers:
        log = log.filter(customer_id__in=records.order_by().values("customer"))
    read_back_to = log.order_by("-at").values_list("at", flat=True)[ENTRIES_READ:].first()
    if read_back_to:
        log = log.filter(at__gt=read_back_to)
    if len(ids) == 1:
        log = log.filter(record_ids__contains=ids[0].hex)

    readers: dict[UUID | None, Reader] = {}
    entries = log.order_by("-at").values_list("actor_kind", "actor_id", "at", "purpose", "customer_id", "record_ids")
    for kind, actor_id, at, purpose, customer_id, record_ids in entries.iterator():
        if got := wanted.intersection(record_ids.split()):
            reader = readers.setdefault(actor_id, Reader(kind, actor_id, first_at=at, last_at=at))
            reader.first_at = at
            reader.times += 1
            if purpose not in reader.purposes:
                reader.purposes.append(purpose)
            reader.record_ids |= got
            if customer_id:
                reader.customer_ids.add(customer_id)
    return Readership(list(readers.values()), read_back_to)
