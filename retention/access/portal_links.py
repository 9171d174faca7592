"""Signed, expiring links to a customer's own page."""

from datetime import timedelta
from uuid import UUID

from django.core.signing import BadSignature, Signer
from django.utils import timezone

from records.actor import Actor
from records.change import Change, change
from records.customers.details import check_open, erased_mark, get_customer
from records.customers.merged import check_not_merged
from records.errors import Invalid, NotFound
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.permissions import Permission
from records.validation import check_choice
from retention.models.erasure import UNDER_WAY, PortalLink
from retention.requests.lookup import for_ids
from retention.requests.regimes import NAMED_REGIMES, Regime

DEFAULT_HOURS, MAX_HOURS = 7 * 24, 30 * 24


def issue_link(
    customer_id: UUID, *, hours: int = DEFAULT_HOURS, regime: str = Regime.GDPR, actor: Actor
) -> tuple[PortalLink, str]:
    """The link and its secret. Not for an agent's key: the page shows what an agent must never get."""
    actor.require(Permission.HANDLE_REQUESTS)
    actor.require_every_purpose()
    check_choice("regime", regime, [value for value, _ in NAMED_REGIMES])
    if not 1 <= hours <= MAX_HOURS:
        raise Invalid.at("hours", f"must lie between 1 and {MAX_HOURS}.")
    with change(actor) as tx:
        customer = get_customer(actor, customer_id)
        check_open(None, erased_mark(tx.workspace, customer.external_id))
        check_not_merged(customer)
        expires_at = tx.now + timedelta(hours=hours)
        link = PortalLink.objects.create(
            customer=customer, regime=regime, created_by=actor.id, created_at=tx.now, expires_at=expires_at
        )
        tx.audit("link.issued", customer=customer.id, link=link.id, hours=hours)
    return link, secret_of(link.id)


def secret_of(link_id: UUID) -> str:
    return _signer().sign(link_id.hex)


def revoke_links(customer_id: UUID, *, actor: Actor) -> int:
    actor.require(Permission.HANDLE_REQUESTS)
    with change(actor) as tx:
        customer = get_customer(actor, customer_id)
        count, _ = customer.portal_links.filter(expires_at__gt=tx.now).delete()
        if count:
            tx.audit("link.revoked", customer=customer.id, links=count)
            tx.ledger("links_revoked", customer=customer.id)
    return count


@replays("links_revoked")
def _revoke_links_again(tx: Change, step: Step) -> None:
    PortalLink.objects.filter(customer__workspace=tx.workspace, customer=step.data["customer"]).delete()


def revoke_links_made_by(tx: Change, user_id: UUID) -> None:
    """For a member who loses the right to make them, and may have kept a copy."""
    made = PortalLink.objects.filter(customer__workspace=tx.workspace, created_by=user_id, expires_at__gt=tx.now)
    if count := made.delete()[0]:
        tx.audit("link.revoked", user=user_id, links=count)


def open_link(secret: str) -> PortalLink:
    """Changes nothing, since mail scanners open links too. Every way in which a link is dead looks the same."""
    try:
        live = PortalLink.objects.filter(id=_signer().unsign(secret), expires_at__gt=timezone.now())
        link = live.select_related("customer__workspace").get()
    except (BadSignature, PortalLink.DoesNotExist):
        raise NotFound("This link no longer works.") from None
    if for_ids(link.customer.workspace, [link.customer.external_id]).filter(status__in=UNDER_WAY).exists():
        raise NotFound("This link no longer works.")
    return link


def _signer() -> Signer:
    return Signer(salt="memory-admin.portal-link", sep=".")
