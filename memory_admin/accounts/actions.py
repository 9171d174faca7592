"""Changes to a workspace's team."""

from collections.abc import Sequence
from uuid import UUID

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db.models import Q, QuerySet

from memory_admin.accounts.models import Invitation, Membership, User
from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Forbidden, Invalid, NotFound
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import ActorKind, Workspace
from records.permissions import LIMITABLE_ROLES, ROLE_PERMISSIONS, MemberRole, Permission
from records.purpose_spelling import spelling_in_use
from records.validation import check_choice, clean_name
from records.vocabulary import GENERAL_PURPOSE
from retention.access.portal_links import revoke_links_made_by


def add_member(workspace: Workspace, email: str, role: str, password: str | None = None, name: str = "") -> Membership:
    """For commands run on the server. Safe to repeat; a password or name that is given replaces the user's."""
    email = clean_email(email)
    check_choice("role", role, MemberRole.values)
    with change(Actor.system(workspace)) as tx:
        user, is_new = User.objects.get_or_create(email=email)
        if is_new or (password and not user.check_password(password)):
            user.set_password(password or None)
        user.name = clean_name("name", name, required=False, limit=150) or user.name
        user.save()
        EmailAddress.objects.get_or_create(user=user, email=email, defaults={"verified": True, "primary": True})
        membership = Membership.objects.filter(workspace=workspace, user=user, role=role).first()
        if not membership:
            tx.audit("member.added", user=user.id, role=role)
            # No backup has a new account, so there is nothing for the ledger to put right.
            membership = (_seat if is_new else set_membership)(tx, user, role)
    return membership


def change_role(user_id: UUID, role: str, purposes: Sequence[str] = (), *, actor: Actor) -> Membership:
    """Sets the member's purposes too. With none, they have every purpose."""
    check_choice("role", role, MemberRole.values)
    with change(actor) as tx:
        require_administrator(tx)
        membership = get_member(tx.workspace, user_id)
        purposes = clean_purposes(tx.workspace, role, purposes)
        if (membership.role, membership.purposes) == (role, purposes):
            return membership
        _keep_an_administrator(membership)
        tx.audit("member.role_changed", user=user_id, was=membership.role, role=role, purposes=len(purposes))
        return set_membership(tx, membership.user, role, purposes)


def remove_member(user_id: UUID, *, actor: Actor) -> Membership:
    with change(actor) as tx:
        require_administrator(tx)
        membership = get_member(tx.workspace, user_id)
        _keep_an_administrator(membership)
        tx.audit("member.removed", user=user_id)
        return set_membership(tx, membership.user, membership.role, has_left=True)


def set_membership(
    tx: Change, user: User, role: str, purposes: Sequence[str] = (), *, has_left: bool = False
) -> Membership:
    limits = [tx.workspace.stand_in(each) for each in purposes]
    tx.ledger("membership", user=user.id, role=role, purposes=limits, has_left=has_left)
    return _seat(tx, user, role, purposes, has_left=has_left)


@replays("membership")
def _set_membership_again(tx: Change, step: Step) -> None:
    if user := User.objects.filter(id=step.data["user"]).first():
        # A purpose that the backup does not know stays a stand-in, which opens nothing.
        limits = step.data.get("purposes", [])
        known = _purposes_known(tx.workspace, user) if limits else set()
        _seat(
            tx,
            user,
            step.data["role"],
            sorted(tx.workspace.name_behind(each, known) for each in limits),
            has_left=step.data["has_left"],
        )


def _purposes_known(workspace: Workspace, user: User) -> set[str]:
    own = Membership.past_and_present.filter(workspace=workspace, user=user).values_list("purposes", flat=True)
    in_use = workspace.records.order_by().values_list("purpose", flat=True).distinct()
    return {GENERAL_PURPOSE, *in_use, *workspace.purposes.values_list("name", flat=True)}.union(*own)


def _seat(tx: Change, user: User, role: str, purposes: Sequence[str] = (), *, has_left: bool = False) -> Membership:
    """Also ends each link that the user made and could no longer make, and any invitation to their own address."""
    membership, _ = Membership.past_and_present.update_or_create(
        workspace=tx.workspace,
        user=user,
        defaults={"role": role, "purposes": list(purposes), "left_at": tx.now if has_left else None},
    )
    rights = frozenset() if has_left else ROLE_PERMISSIONS[role]
    void = Q(email=user.email) if Permission.ADMINISTER in rights else Q(email=user.email) | Q(made_by=user)
    for invitation_id in end_invitations(tx, Invitation.objects.filter(void)):
        tx.audit("invitation.withdrawn", invitation=invitation_id)
    if Permission.ADMINISTER not in rights:
        user.end_reset_links()  # for good: a role or an invitation that comes later does not revive them
    if Permission.HANDLE_REQUESTS not in rights:
        revoke_links_made_by(tx, user.id)
    return membership


def end_invitations(tx: Change, invitations: QuerySet[Invitation]) -> list[UUID]:
    if ids := list(invitations.filter(workspace=tx.workspace).values_list("id", flat=True)):
        Invitation.objects.filter(id__in=ids).delete()
        tx.ledger("invitations_ended", invitations=ids)
    return ids


@replays("invitations_ended")
def _end_invitations_again(tx: Change, step: Step) -> None:
    end_invitations(tx, Invitation.objects.filter(id__in=step.data["invitations"]))


def require_administrator(tx: Change) -> None:
    """Looks again under the lock: a request that waited for it may come from someone who was removed meanwhile."""
    tx.actor.require(Permission.ADMINISTER)
    administrators = Membership.objects.filter(workspace=tx.workspace, role=MemberRole.ADMINISTRATOR)
    if tx.actor.kind == ActorKind.USER and not administrators.filter(user=tx.actor.id).exists():
        raise Forbidden("You are no longer an administrator of this workspace.")


def get_member(workspace: Workspace, user_id: UUID) -> Membership:
    if membership := Membership.objects.filter(workspace=workspace, user=user_id).select_related("user").first():
        return membership
    raise NotFound("There is no such member.")


def _keep_an_administrator(leaving: Membership) -> None:
    administrators = Membership.objects.filter(workspace=leaving.workspace_id, role=MemberRole.ADMINISTRATOR)
    if leaving.role == MemberRole.ADMINISTRATOR and not administrators.exclude(pk=leaving.pk).exists():
        raise Conflict("A workspace needs an administrator. Give someone else that role first.")


def clean_purposes(workspace: Workspace, role: str, purposes: Sequence[str]) -> list[str]:
    if purposes and role not in LIMITABLE_ROLES:
        raise Invalid.at("purposes", "can limit only a viewer or a reviewer. The other roles need every purpose.")
    return sorted({spelling_in_use(workspace, clean_name("purposes", each)) for each in purposes})


def clean_email(email: str) -> str:
    email = clean_name("email", email, limit=254).lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid.at("email", "is not an e-mail address.") from None
    return email
