"""Changes to a workspace's team."""

from uuid import UUID

from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from memory_admin.accounts.links import password_reset_key
from memory_admin.accounts.models import Membership, User
from records.actor import Actor
from records.change import change
from records.errors import Conflict, Forbidden, Invalid, NotFound
from records.models import ActorKind, Workspace
from records.permissions import MemberRole, Permission
from records.validation import check_choice, clean_name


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
            membership, _ = Membership.past_and_present.update_or_create(
                workspace=workspace, user=user, defaults={"role": role, "left_at": None}
            )
            tx.audit("member.added", user=user.id, role=role)
    return membership


def change_role(user_id: UUID, role: str, *, actor: Actor) -> Membership:
    actor.require(Permission.ADMINISTER)
    check_choice("role", role, MemberRole.values)
    with change(actor) as tx:
        membership = get_member(tx.workspace, user_id)
        if membership.role != role:
            _keep_an_administrator(membership)
            tx.audit("member.role_changed", user=user_id, was=membership.role, role=role)
            membership.role = role
            membership.save(update_fields=["role"])
    return membership


def remove_member(user_id: UUID, *, actor: Actor) -> Membership:
    actor.require(Permission.ADMINISTER)
    with change(actor) as tx:
        membership = get_member(tx.workspace, user_id)
        _keep_an_administrator(membership)
        membership.left_at = tx.now
        membership.save(update_fields=["left_at"])
        tx.audit("member.removed", user=user_id)
    return membership


def issue_password_reset(user_id: UUID, *, actor: Actor) -> str:
    """The key of a link with which the member chooses a new password."""
    with change(actor) as tx:
        user = _answerable_for(user_id, actor)
        tx.audit("member.reset_link_made", user=user_id)
    return password_reset_key(user)


def reset_second_factor(user_id: UUID, *, actor: Actor) -> User:
    with change(actor) as tx:
        user = _answerable_for(user_id, actor)
        Authenticator.objects.filter(user=user).delete()
        tx.audit("member.two_step_reset", user=user_id)
    return user


def note_for_each_workspace(user: User, action: str) -> None:
    for membership in user.memberships.select_related("workspace"):
        with change(Actor.for_member(membership.workspace, user.id, membership.role)) as tx:
            tx.audit(action)


def get_member(workspace: Workspace, user_id: UUID) -> Membership:
    if membership := Membership.objects.filter(workspace=workspace, user=user_id).select_related("user").first():
        return membership
    raise NotFound("There is no such member.")


def _keep_an_administrator(leaving: Membership) -> None:
    administrators = Membership.objects.filter(workspace=leaving.workspace_id, role=MemberRole.ADMINISTRATOR)
    if leaving.role == MemberRole.ADMINISTRATOR and not administrators.exclude(pk=leaving.pk).exists():
        raise Conflict("A workspace needs an administrator. Give someone else that role first.")


def _answerable_for(user_id: UUID, actor: Actor) -> User:
    """One account opens all of a user's workspaces, so resetting it takes an administrator of each."""
    actor.require(Permission.ADMINISTER)
    user = get_member(actor.workspace, user_id).user
    if actor.kind == ActorKind.SYSTEM:
        return user
    if user.id == actor.id:
        raise Forbidden("Change your own sign-in under Your account.")
    administered = Membership.objects.filter(user=actor.id, role=MemberRole.ADMINISTRATOR).values("workspace")
    if user.memberships.exclude(workspace__in=administered).exists():
        raise Forbidden(
            "They also belong to a workspace that you do not administer. "
            "Whoever runs the server can help them with `memory-admin reset_sign_in`."
        )
    return user


def clean_email(email: str) -> str:
    email = clean_name("email", email, limit=254).lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid.at("email", "is not an e-mail address.") from None
    return email
