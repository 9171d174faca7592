"""Which notices a requester is owed, and how long their address is kept. They follow from the request's state."""

from datetime import datetime, timedelta
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import TextChoices

from records.actor import Actor
from records.change import Change, change
from records.contacts import bare_address
from records.db import deleted_bytes
from records.errors import Conflict, Invalid
from records.jobs import enqueue
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.permissions import Permission
from records.validation import check_choice, clean_name
from retention.models.erasure import AccessRequest, ErasureRequest, ErasureStatus
from retention.models.requester import Recipient

TASK = "memory_admin.send_notices"
RETRY_AFTER = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=7)

Request = ErasureRequest | AccessRequest


class Notice(TextChoices):
    RECEIVED = "received", "Receipt"
    EXTENDED = "extended", "Extension"
    REJECTED = "rejected", "Rejection"
    COMPLETED = "completed", "Completion"


LAST = (Notice.REJECTED, Notice.COMPLETED)


def notify(request: Request, address: str, language: str, *, actor: Actor) -> Recipient:
    """From now on the requester hears of each step. Of a request that is closed, they hear only the outcome."""
    actor.require(Permission.HANDLE_REQUESTS)
    if not settings.EMAIL_URL:
        raise Conflict("Mail is not set up. An administrator sets EMAIL_URL.", code="no_mail")
    check_choice("language", language, list(dict(settings.LANGUAGES)))
    address = bare_address(clean_name("address", address, limit=254))
    try:
        validate_email(address)
    except ValidationError:
        raise Invalid.at("address", "is not an e-mail address.") from None
    with change(actor) as tx:
        if old := recipient_of(request):
            if (old.address, old.language) == (address, language):
                return old
            _drop(tx, old, "replaced")
        recipient = Recipient.objects.create(
            workspace=tx.workspace, address=address, language=language, created_at=tx.now, **{request.KIND: request}
        )
        tx.audit("notice.address_set", request=request.id, language=language)
        enqueue(TASK)
    return recipient


def stop_notifying(request: Request, *, actor: Actor) -> None:
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        if recipient := recipient_of(request):
            _drop(tx, recipient, "stopped")


def recipient_of(request: Request) -> Recipient | None:
    return Recipient.objects.filter(**{request.KIND: request}).first()


def next_notice(recipient: Recipient) -> Notice | None:
    request = recipient.request
    if ended := _ended(request):
        return Notice.REJECTED if ended.status == ErasureStatus.REJECTED else Notice.COMPLETED
    owed = [Notice.RECEIVED, Notice.EXTENDED] if request.extended_at else [Notice.RECEIVED]
    return next((each for each in owed if each not in recipient.sent), None)


def claim(recipient: Recipient, now: datetime) -> bool:
    """Keeps two workers from sending the same notice, and spaces the tries after a failure."""
    unchanged = Recipient.objects.filter(id=recipient.id, retry_at=recipient.retry_at, sent=recipient.sent)
    if recipient.retry_at and recipient.retry_at > now:
        return False
    with change(Actor.system(recipient.workspace)):
        return bool(unchanged.update(retry_at=now + RETRY_AFTER))


def note_sent(recipient: Recipient, notice: Notice) -> None:
    with change(Actor.system(recipient.workspace)) as tx:
        tx.audit("notice.sent", request=recipient.request.id, notice=notice.value)
        recipient.sent, recipient.retry_at = [*recipient.sent, notice.value], None
        Recipient.objects.filter(id=recipient.id).update(sent=recipient.sent, retry_at=None)
        if notice in LAST:
            _drop(tx, recipient, "sent")


def give_up_if_late(recipient: Recipient, now: datetime) -> None:
    """An address that takes no mail must not be kept for ever."""
    ended = _ended(recipient.request)
    if ended and ended.closed_at and now >= max(ended.closed_at, recipient.created_at) + GIVE_UP_AFTER:
        with change(Actor.system(recipient.workspace)) as tx:
            _drop(tx, recipient, "undeliverable")


def purge_dropped(recipients: list[Recipient]) -> None:
    """An erased person's address outlives the erasure's purge of SQLite's files. If this fails, a sweep purges."""
    erased = {each.id for each in recipients if not (each.access and each.access.customer_id)}
    if erased and deleted_bytes.can_purge_now() and Recipient.objects.filter(id__in=erased).count() < len(erased):
        deleted_bytes.purge_deleted_bytes()


def _ended(request: Request) -> Request | None:
    """The request whose outcome is this one's, once there is an outcome."""
    work = request.carried_out_by if isinstance(request, ErasureRequest) else request
    return work if work.closed_at else None


def _drop(tx: Change, recipient: Recipient, cause: str) -> None:
    if Recipient.objects.filter(id=recipient.id).delete()[0]:
        tx.ledger("address_dropped", recipient=recipient.id)
        tx.audit("notice.address_deleted", request=recipient.request.id, cause=cause)


@replays("address_dropped")
def _drop_again(tx: Change, step: Step) -> None:
    Recipient.objects.filter(workspace=tx.workspace, id=UUID(step.data["recipient"])).delete()
