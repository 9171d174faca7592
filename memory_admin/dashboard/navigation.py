"""What the frame around every page shows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.counts import count_up_to
from records.models import Workspace
from records.permissions import Permission
from records.review.queue import candidates


@dataclass(frozen=True)
class Link:
    label: str
    view_name: str
    icon: str = ""
    areas: tuple[str, ...] = ()  # the namespaces or view names under it, beside its own
    permission: Permission = Permission.INSPECT
    count: Callable[[Workspace], int] | None = None


def _waiting_for_review(workspace: Workspace) -> int:
    return count_up_to(candidates(workspace))


SECTIONS = [
    Link("Overview", "overview:index", "home"),
    Link("Review", "review:index", "inbox", count=_waiting_for_review),
    Link("Records", "records:index", "database"),
    Link("Customers", "customers:index", "users"),
    Link("Runs", "runs:index", "timeline"),
    Link("Quarantine", "quarantine:index", "biohazard"),
    Link("Requests", "requests:index", "user-x"),
    Link("Purposes", "purposes:index", "scale"),
    Link("Legal holds", "holds:index", "gavel"),
    Link("Retention", "retention:index", "hourglass"),
    Link("Audit", "audit:index", "list-check"),
    Link("Settings", "settings:index", "settings", areas=("connectors", "imports")),
]
SETTINGS = [
    Link("Write policy", "settings:index"),
    Link("Review", "settings:review", permission=Permission.MANAGE_POLICIES),
    Link("Sensitive data", "settings:sensitive", permission=Permission.MANAGE_POLICIES),
    Link("Fields", "settings:fields", areas=("settings:field_new", "settings:field")),
    Link("Judge", "settings:judge", permission=Permission.ADMINISTER),
    Link("Keys", "settings:keys", areas=("settings:key_new", "settings:key"), permission=Permission.ADMINISTER),
    Link("Team", "settings:team", areas=("settings:invite", "settings:member", "settings:member_reset_password")),
    Link("Connectors", "connectors:index", areas=("connectors",)),
    Link("Import", "imports:index", areas=("imports",), permission=Permission.IMPORT),
    Link("Workspace", "settings:workspace", permission=Permission.ADMINISTER),
]


def frame(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Templates ask `{% if can.review %}`, with any permission's name in lower case."""
    seat = seat_of(request)
    if not seat:
        return {}
    match = request.resolver_match
    here = {match.namespace, match.view_name} if match else set()

    def shown(links: list[Link], own_area: Callable[[Link], str]) -> list[dict[str, Any]]:
        return [
            {
                "link": link,
                "is_current": bool(here & {own_area(link), *link.areas}),
                "count": link.count(seat.workspace) if link.count else None,
            }
            for link in links
            if seat.actor.can(link.permission)
        ]

    return {
        "seat": seat,
        "workspace": seat.workspace,
        "can": {permission.name.lower(): True for permission in seat.actor.permissions},
        "sections": lambda: shown(SECTIONS, lambda link: link.view_name.partition(":")[0]),
        "settings_tabs": lambda: shown(SETTINGS, lambda link: link.view_name),
    }
