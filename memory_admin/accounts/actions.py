"""Changes to a workspace's team."""

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from memory_admin.accounts.models import Membership, User
from records.actions.change import change
from records.actor import Actor
from records.errors import Invalid
from records.models import Workspace
from records.rules.inputs import check_choice, clean_name
from records.rules.permissions import MemberRole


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


def clean_email(email: str) -> str:
    email = clean_name("email", email, limit=254).lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Invalid.at("email", "is not an e-mail address.") from None
    return email
