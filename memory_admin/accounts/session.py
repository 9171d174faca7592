"""Which of a signed-in user's workspaces a request is about."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID
from zoneinfo import ZoneInfo

from allauth.mfa.utils import is_mfa_enabled
from django.http import HttpRequest
from django.middleware.csrf import rotate_token

from memory_admin.accounts.actors import actor_for_member
from memory_admin.accounts.models import Membership, User
from records.actor import Actor
from records.models import ApiKey, Workspace

SESSION_KEY = "workspace"


@dataclass
class Seat:
    """A user in their current workspace, for the length of one request."""

    user: User
    membership: Membership
    memberships: list[Membership]

    @property
    def workspace(self) -> Workspace:
        return self.membership.workspace

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.user.time_zone) if self.user.time_zone else self.workspace.zone

    @property
    def lacks_second_factor(self) -> bool:
        return self.workspace.require_totp and not is_mfa_enabled(self.user, ["totp"])

    @cached_property
    def actor(self) -> Actor:
        return actor_for_member(self.membership)

    @cached_property
    def names(self) -> dict[UUID, str]:
        """What to call each member and key that the workspace has ever had."""
        members = Membership.past_and_present.filter(workspace=self.workspace)
        users = {pk: name or email for pk, name, email in members.values_list("user", "user__name", "user__email")}
        return users | dict(ApiKey.objects.filter(workspace=self.workspace).values_list("id", "name"))


def seat_of(request: HttpRequest) -> Seat | None:
    """None for a visitor who is signed out or belongs to no workspace."""
    if "seat" not in vars(request):
        vars(request)["seat"] = _find_seat(request)
    return vars(request)["seat"]


def _find_seat(request: HttpRequest) -> Seat | None:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return None
    memberships = list(user.memberships.select_related("workspace").order_by("id"))
    chosen = [each for each in memberships if str(each.workspace_id) == request.session.get(SESSION_KEY)]
    return Seat(user, (chosen or memberships)[0], memberships) if memberships else None


def switch_workspace(request: HttpRequest, workspace: Workspace) -> None:
    request.session[SESSION_KEY] = str(workspace.id)
    # A form left open in another tab would now change the wrong workspace. With a new token it is refused.
    rotate_token(request)
