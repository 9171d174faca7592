"""Turns a signed-in member, or a key or token, into an Actor."""

from typing import cast
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.functional import SimpleLazyObject

from memory_admin.accounts.models import Membership
from records.actor import Actor
from records.models import ApiKey, Workspace
from records.permissions import ROLE_PERMISSIONS, KeyRole, MemberRole, Permission

REVIEWING_ROLES = [role for role in MemberRole.values if Permission.REVIEW in ROLE_PERMISSIONS[role]]


def actor_for_secret(secret: str) -> Actor:
    """Raises `Unauthenticated` unless the secret is a live key or token."""
    from records.credentials import authenticate

    key, token = authenticate(secret)
    if token:
        return Actor.for_token(token)
    return Actor.for_key(key, is_only_reviewer=key.role == KeyRole.OPERATOR and _reviews_alone(key.workspace, key.id))


def actor_for_member(membership: Membership) -> Actor:
    alone = membership.role in REVIEWING_ROLES and _reviews_alone(membership.workspace, membership.user_id)
    return Actor.for_member(
        membership.workspace, membership.user_id, membership.role, purposes=membership.purposes, is_only_reviewer=alone
    )


def actor_names(workspace: Workspace) -> dict[UUID, str]:
    """What to call each member and key that the workspace has ever had."""
    members = Membership.past_and_present.filter(workspace=workspace)
    users = {pk: name or email for pk, name, email in members.values_list("user", "user__name", "user__email")}
    return users | dict(ApiKey.objects.filter(workspace=workspace).values_list("id", "name"))


def _reviews_alone(workspace: Workspace, own_id: UUID) -> bool:
    """Looked up when it is first tested, which takes a decision on one's own record."""
    return cast(bool, SimpleLazyObject(lambda: not _has_other_reviewer(workspace, own_id)))


def _has_other_reviewer(workspace: Workspace, own_id: UUID) -> bool:
    members = Membership.objects.filter(workspace=workspace, role__in=REVIEWING_ROLES, user__is_active=True)
    unexpired = Q(expires_at=None) | Q(expires_at__gt=timezone.now())
    keys = ApiKey.objects.filter(unexpired, workspace=workspace, role=KeyRole.OPERATOR, revoked_at=None)
    return members.exclude(user=own_id).exists() or keys.exclude(id=own_id).exists()
