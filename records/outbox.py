from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from records.change import Change
from records.jobs import enqueue
from records.models import Announcement


def announce(
    tx: Change, kind: str, records: Iterable[tuple[UUID, UUID | None]], *, at: datetime | None = None, **ids: UUID
) -> None:
    """Queues one webhook message for each customer. `records` are pairs of a record's and its customer's id."""
    by_customer = defaultdict(list)
    for record_id, customer_id in records:
        by_customer[customer_id].append(str(record_id))
    if not by_customer:
        return
    Announcement.objects.bulk_create(
        Announcement(
            workspace=tx.workspace,
            kind=kind,
            customer_id=customer_id,
            details={"record_ids": record_ids} | {name: str(each) for name, each in ids.items()},
            created_at=tx.now,
            due_at=at or tx.now,
        )
        for customer_id, record_ids in by_customer.items()
    )
    enqueue("retention.deliver_announcements")


def announce_about(tx: Change, kind: str, customer_id: UUID, **ids: UUID) -> None:
    """Queues a message about a customer, and none of their records."""
    details = {name: str(each) for name, each in ids.items()}
    Announcement.objects.create(
        workspace=tx.workspace, kind=kind, customer_id=customer_id, details=details, created_at=tx.now, due_at=tx.now
    )
    enqueue("retention.deliver_announcements")


def announce_to_all(tx: Change, kind: str, **details: object) -> None:
    """Queues a message about the whole workspace, in place of any of its kind that has not gone out."""
    Announcement.objects.filter(workspace=tx.workspace, kind=kind).delete()
    announce_one(tx, kind, **details)


def announce_one(tx: Change, kind: str, /, **details: object) -> None:
    """Queues a message that is no customer's, so that it still goes out after an erasure."""
    Announcement.objects.create(workspace=tx.workspace, kind=kind, details=details, created_at=tx.now, due_at=tx.now)
    enqueue("retention.deliver_announcements")
