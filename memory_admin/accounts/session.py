"""Which of a signed-in user's workspaces a request is about."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from allauth.mfa.utils import is_mfa_enabled
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from memory_admin.accounts.actors import actor_for_member, actor_names
from memory_admin.accounts.middleware import Handler
from memory_admin.accounts.models import Membership, User
from memory_admin.addresses import WORKSPACE_PART, home_of, urls_of
from memory_admin.redirects import go_to, way_back
from records.actor import Actor
from records.models import Workspace


@dataclass
class Seat:
    """A user in the workspace that the address names, for the length of one request."""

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
        return actor_names(self.workspace)


def seat_of(request: HttpRequest) -> Seat | None:
    """None unless the address names a workspace, and the user is one of its members."""
    return vars(request).get("seat")


def seat_by_address(get_response: Handler) -> Handler:
    """Middleware. The address alone decides the workspace: nothing stands in for one that the user cannot open."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if named := WORKSPACE_PART.match(request.path_info):
            if not isinstance(request.user, User):
                return ask_to_sign_in(request, home_of(named["slug"]))
            memberships = Membership.objects.with_workspaces(request.user)
            membership = next((each for each in memberships if each.workspace.slug == named["slug"]), None)
            if not membership:
                return _offer_workspaces(request, memberships, status=404, is_shut_out=True)
            vars(request).update(seat=Seat(request.user, membership, memberships), urlconf=urls_of(named["slug"]))
        return get_response(request)

    return middleware


def lead_to_a_workspace(request: HttpRequest) -> HttpResponse:
    """Answers an address that names no workspace. Where it could mean more than one, the user chooses."""
    if not isinstance(request.user, User):
        return ask_to_sign_in(request, "/")
    memberships, rest = Membership.objects.with_workspaces(request.user), request.get_full_path()[1:]
    could_mean = Membership.objects if request.path == "/" else Membership.past_and_present
    if memberships and could_mean.filter(user=request.user).count() == 1:
        return redirect(memberships[0].home + rest, preserve_request=request.method == "POST")
    if not memberships:
        return _offer_workspaces(request, [], status=403)
    if request.method == "POST":
        return _offer_workspaces(request, memberships, status=409)
    return _offer_workspaces(request, memberships, status=200, rest=rest)


def ask_to_sign_in(request: HttpRequest, home: str) -> HttpResponse:
    is_page = request.method == "GET" and not request.headers.get("HX-Request")
    return go_to(request, redirect_to_login(request.get_full_path() if is_page else way_back(request, home)).url)


def _offer_workspaces(request: HttpRequest, memberships: list[Membership], status: int, **context: Any) -> HttpResponse:
    return render(request, "account/workspaces.html", {"memberships": memberships, **context}, status=status)
