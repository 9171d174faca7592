"""Exports as the commands and the dashboard give them. They add what the lower layers do not know: the API's form of a
record, and the team."""

from collections.abc import Generator
from typing import IO
from uuid import UUID

from allauth.account.models import EmailAddress
from django.contrib.auth.hashers import make_password
from django.utils import timezone

from memory_admin.accounts.models import Membership, User
from memory_admin.api.representations import RecordReply, ready_to_show
from records.actor import Actor
from records.models import Workspace
from retention.transfer.export import BATCH_ROWS, export_records, export_workspace
from retention.transfer.lines import Line, encode
from retention.transfer.load import Loaded, load_workspace

RECORDS_FORMAT = 1


def record_lines(actor: Actor) -> Generator[bytes, None, None]:
    with export_records(actor=actor) as records:
        for record in ready_to_show(records).iterator(BATCH_ROWS):
            restricted = bool(record.customer and record.customer.is_restricted)
            more = {"stored_at": record.stored_at, "restricted": restricted}
            more["authority_assumed"] = record.has_assumed_authority and not record.verified
            yield encode({"format": RECORDS_FORMAT, **RecordReply.render(record), **more})


def workspace_lines(actor: Actor) -> Generator[bytes, None, None]:
    members = Membership.past_and_present.filter(workspace=actor.workspace).select_related("user").order_by("id")
    team = [
        {"id": each.user_id, "email": each.user.email, "name": each.user.name, "role": each.role} for each in members
    ]
    return export_workspace(team, actor=actor)


def load_export(file: IO[bytes], actor: Actor) -> Loaded:
    return load_workspace(file, _remember_member, actor=actor)


def _remember_member(workspace: Workspace, person: Line) -> UUID:
    """As a former member, so that the history names them. A file gives nobody access."""
    user, _ = User.objects.get_or_create(
        email=person["email"], defaults={"name": person["name"], "password": make_password(None)}
    )
    EmailAddress.objects.get_or_create(user=user, email=user.email, defaults={"verified": True, "primary": True})
    Membership.past_and_present.get_or_create(
        workspace=workspace, user=user, defaults={"role": person["role"], "left_at": timezone.now()}
    )
    return user.id
