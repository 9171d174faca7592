"""Changes to how an account is opened: its password and its second factor.

The ledger holds no password and no secret, so a restore cannot bring the new one back. It voids the old one.
"""

import base64
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.contrib.auth.hashers import make_password

from memory_admin.accounts.actions import get_member
from memory_admin.accounts.links import password_reset_key
from memory_admin.accounts.models import Membership, User
from memory_admin.accounts.second_factors import encrypt
from records.actor import Actor
from records.audit.refusals import count_refusal
from records.change import Change, change
from records.errors import Forbidden
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import ActorKind
from records.permissions import MemberRole, Permission

PASSWORD_CHANGED = "member.password_changed"
PASSWORD_RESET = "member.password_reset"
PASSWORD_DROPPED = "member.password_dropped"
RESET_LINK_MADE = "member.reset_link_made"
TWO_STEP_ENABLED = "member.two_step_enabled"
TWO_STEP_DISABLED = "member.two_step_disabled"
TWO_STEP_RESET = "member.two_step_reset"
CODES_RENEWED = "member.recovery_codes_renewed"
CODE_USED = "member.recovery_code_used"


@contextmanager
def changing_account(user: User, action: str, *, by: Actor | None = None, **step: Any) -> Iterator[None]:
    """One change in all the user's workspaces, since one account opens them all. Without `by`, it is the user's own."""
    memberships = Membership.past_and_present.filter(user=user).select_related("workspace").order_by("workspace_id")
    invited_to = set(user.invitations().values_list("workspace", flat=True))
    with ExitStack() as stack:
        opened = [(each, stack.enter_context(change(_acting(each, by)))) for each in memberships]
        yield
        for membership, tx in opened:
            if not membership.left_at or membership.workspace_id in invited_to:
                tx.audit(action, user=user.id)
            # In former workspaces too. Each is replayed by itself, and each must end on the account's last change.
            if action in AFTER_A_RESTORE:
                tx.ledger("sign_in", user=user.id, action=action, **step)


def _acting(membership: Membership, by: Actor | None) -> Actor:
    if by is None:
        return Actor.for_member(membership.workspace, membership.user_id, membership.role)
    if by.kind == ActorKind.USER and by.id:
        return Actor.for_member(membership.workspace, by.id, MemberRole.ADMINISTRATOR)
    return Actor.system(membership.workspace)


def set_password(user: User, password: str, action: str) -> None:
    user.set_password(password)  # slow by design, so before the locks
    with changing_account(user, action):
        user.save(update_fields=["password"])


@contextmanager
def changing_second_factor(user: User, action: str, *, by: Actor | None = None) -> Iterator[None]:
    with changing_account(user, action, by=by):
        yield
        user.end_sessions()


def note_recovery_code_used(user: User, codes: Authenticator) -> None:
    with changing_account(user, CODE_USED, used_mask=codes.data["used_mask"]):
        pass


def note_account_event(user: User, action: str) -> None:
    with changing_account(user, action):
        pass


def note_failed_sign_in(email: str, code: str) -> None:
    """An address that is no member's concerns no workspace, and is kept nowhere."""
    for workspace, user in Membership.objects.filter(user__email__iexact=email).values_list("workspace", "user"):
        count_refusal(workspace, ActorKind.USER, user, code)


def issue_password_reset(user_id: UUID, *, actor: Actor) -> str:
    """The key of a link with which the member chooses a new password. Earlier links stop working."""
    user = _answerable_for(user_id, actor)
    with changing_account(user, RESET_LINK_MADE, by=actor):
        user.end_reset_links()
        return password_reset_key(user, maker=actor.id)


def reset_second_factor(user_id: UUID, *, actor: Actor) -> User:
    user = _answerable_for(user_id, actor)
    with changing_second_factor(user, TWO_STEP_RESET, by=actor):
        _answerable_for(user_id, actor)  # again, under the locks
        Authenticator.objects.filter(user=user).delete()
    return user


def _answerable_for(user_id: UUID, actor: Actor) -> User:
    actor.require(Permission.ADMINISTER)
    former = Membership.past_and_present.filter(workspace=actor.workspace, user=user_id).first()
    is_invited_back = former and former.user.invitations().filter(workspace=actor.workspace).exists()
    user = former.user if former and is_invited_back else get_member(actor.workspace, user_id).user
    if actor.kind == ActorKind.SYSTEM:
        return user
    if user.id == actor.id:
        raise Forbidden("Change your own sign-in under Your account.")
    if not user.is_administered_by(actor.id):
        raise Forbidden(
            "They also belong, or belonged, to a workspace that you do not administer. "
            "Whoever runs the server can help them with `memory-admin reset_sign_in`."
        )
    return user


@replays("sign_in")
def _void_what_was_replaced(tx: Change, step: Step) -> None:
    if user := User.objects.filter(id=step.data["user"]).first():
        AFTER_A_RESTORE[step.data["action"]](tx, user, step)
        user.end_sessions()


def _void_password(tx: Change, user: User, _: Step) -> None:
    user.password = make_password(None)
    user.save(update_fields=["password"])
    tx.audit("member.password_needs_reset", user=user.id)


def _lock_second_step(tx: Change, user: User, _: Step) -> None:
    """With a secret that nobody has. Without any factor, the password alone would open the account again."""
    Authenticator.objects.filter(user=user).delete()
    unknown = encrypt(base64.b32encode(secrets.token_bytes(20)).decode())
    Authenticator.objects.create(user=user, type=Authenticator.Type.TOTP, data={"secret": unknown})
    tx.audit("member.two_step_needs_reset", user=user.id)


def _drop_second_step(_: Change, user: User, __: Step) -> None:
    Authenticator.objects.filter(user=user).delete()


def _drop_recovery_codes(_: Change, user: User, __: Step) -> None:
    Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).delete()


def _use_codes_again(_: Change, user: User, step: Step) -> None:
    for codes in Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES):
        codes.data["used_mask"] |= step.data["used_mask"]
        codes.save(update_fields=["data"])


AFTER_A_RESTORE: dict[str, Callable[[Change, User, Step], None]] = {
    PASSWORD_CHANGED: _void_password,
    PASSWORD_RESET: _void_password,
    PASSWORD_DROPPED: _void_password,
    RESET_LINK_MADE: lambda _, user, __: user.end_reset_links(),
    TWO_STEP_ENABLED: _lock_second_step,
    TWO_STEP_DISABLED: _drop_second_step,
    TWO_STEP_RESET: _drop_second_step,
    CODES_RENEWED: _drop_recovery_codes,
    CODE_USED: _use_codes_again,
}
