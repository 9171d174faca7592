"""What a new installation still lacks, in the order that leads to a first record."""

from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse

from records.models import Workspace
from retention.connectors.status import declared_copies
from retention.models import Policy


@dataclass(frozen=True)
class Step:
    title: str
    why: str
    is_done: bool
    url: str = ""
    button: str = ""


def steps_for(workspace: Workspace) -> list[Step]:
    newest_key = workspace.keys.filter(revoked_at=None).order_by("-created_at").first()
    return [
        Step(
            "Declare a few fields",
            "Values such as a language or a contact channel can then be accepted without a reviewer.",
            workspace.fields.exists(),
            reverse("settings:fields"),
            "Pick fields",
        ),
        Step(
            "Create a key for your first agent",
            "It comes with calls that you can paste.",
            newest_key is not None,
            reverse("settings:key_new"),
            "Create a key",
        ),
        Step(
            "Store a first record",
            "Run the key's first call, add a record by hand, or import a file.",
            workspace.records.exists(),
            *((reverse("settings:key", args=[newest_key.id]), "Show the call") if newest_key else ()),
        ),
        Step(
            "Decide how long memories stay",
            "Until there is a policy, no active record is ever deleted.",
            Policy.objects.filter(workspace=workspace).exists(),
            reverse("retention:index"),
            "Add a policy",
        ),
        Step(
            "Say how long backups are kept",
            "An erasure's receipt states when the last copy is gone.",
            workspace.backup_lifetime_days is not None,
            reverse("settings:workspace") + "#erasure",
            "Set it",
        ),
        Step(
            "List your other copies",
            "An erasure reaches the stores that are listed in connectors.toml on the server.",
            bool(declared_copies(workspace)),
            reverse("connectors:index"),
            "See how",
        ),
        Step(
            "Send mail",
            "Set EMAIL_URL on the server, for invitations, password resets and reminders of due dates.",
            bool(settings.EMAIL_URL),
        ),
    ]
