"""The only way into a workspace, apart from a command on the server."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from allauth.account.models import EmailAddress
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from memory_admin.accounts.actions import (
    clean_email,
    clean_purposes,
    end_invitations,
    require_administrator,
    set_membership,
)
from memory_admin.accounts.models import Invitation, Membership, User
from records.actor import Actor
from records.change import change
from records.errors import Conflict, Forbidden, NotFound
from records.models import ActorKind
from records.permissions import MemberRole
from records.validation import check_choice, clean_name


def invite(email: str, role: str, purposes: Sequence[str] = (), *, actor: Actor) -> tuple[Invitation, str]:
    """Returns the invitation and its link's secret. An earlier link for the address stops working."""
    email = clean_email(email)
    check_choice("role", role, MemberRole.values)
    secret = secrets.token_urlsafe(32)
    with change(actor) as tx:
        require_administrator(tx)
        if Membership.objects.filter(workspace=tx.workspace, user__email=email).exists():
            raise Conflict("email: is already on the team.", field="email")
        end_invitations(tx, Invitation.objects.filter(email=email))
        invitation = Invitation.objects.create(
            workspace=tx.workspace,
            email=email,
            role=role,
            purposes=clean_purposes(tx.workspace, role, purposes),
            digest=_digest(secret),
            made_by_id=actor.id if actor.kind == ActorKind.USER else None,
            created_at=tx.now,
            expires_at=tx.now + timedelta(days=settings.INVITATION_DAYS),
        )
        tx.audit("invitation.made", invitation=invitation.id, role=role)
    return invitation, secret


def renew_invitation(invitation_id: UUID, *, actor: Actor) -> tuple[Invitation, str]:
    with change(actor) as tx:
        require_administrator(tx)
        if earlier := tx.workspace.invitations.filter(id=invitation_id).first():
            return invite(earlier.email, earlier.role, earlier.purposes, actor=actor)
    raise NotFound("There is no such invitation.")


def withdraw_invitation(invitation_id: UUID, *, actor: Actor) -> None:
    with change(actor) as tx:
        require_administrator(tx)
        if not end_invitations(tx, Invitation.objects.filter(id=invitation_id)):
            raise NotFound("There is no such invitation.")
        tx.audit("invitation.withdrawn", invitation=invitation_id)


def open_invitation(secret: str) -> Invitation | None:
    still_open = Invitation.objects.filter(expires_at__gt=timezone.now())
    return still_open.filter(digest=_digest(secret)).select_related("workspace").first()


def accept(invitation: Invitation, user: User) -> None:
    if user.email != invitation.email:
        raise Forbidden("This invitation is for another address.")
    with change(Actor.for_member(invitation.workspace, user.id, invitation.role)) as tx:
        if not end_invitations(tx, Invitation.objects.filter(digest=invitation.digest)):
            raise Conflict("This invitation was used or withdrawn just now.")
        if not Membership.objects.filter(workspace=tx.workspace, user=user).exists():
            set_membership(tx, user, invitation.role, invitation.purposes)
            tx.audit("member.joined", invitation=invitation.id, role=invitation.role)


@transaction.atomic
def accept_as_new_user(invitation: Invitation, name: str, password: str) -> User:
    # Whoever made the link could have opened it too. As the address stays unverified, allauth drops this password
    # when the address's owner first comes through single sign-on.
    user = _create_user(invitation.email, clean_name("name", name), password, verified=False)
    accept(invitation, user)
    return user


@transaction.atomic
def admit_invited(email: str, name: str) -> User | None:
    """Makes the account of someone whom the identity provider vouches for, if they were invited."""
    invitations = list(
        Invitation.objects.filter(email=email.lower(), expires_at__gt=timezone.now()).order_by("workspace_id")
    )
    if not invitations:
        return None
    user = _create_user(email.lower(), " ".join(name.replace("\x00", "").split())[:150], None, verified=True)
    for invitation in invitations:
        accept(invitation, user)
    return user


def _create_user(email: str, name: str, password: str | None, *, verified: bool) -> User:
    user, is_new = User.objects.select_for_update().get_or_create(email=email)
    if not (is_new or user.is_unclaimed):
        raise Conflict("This address already has an account. Sign in, then open the link again.")
    user.name = name
    user.set_password(password)
    user.save()
    EmailAddress.objects.update_or_create(user=user, email=email, defaults={"verified": verified, "primary": True})
    return user


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
