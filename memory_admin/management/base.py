from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import InterfaceError, OperationalError

from records.db.health import is_out_of_room
from records.db.waiting import Busy
from records.errors import Problem
from records.ledger.entry import LedgerError
from records.models import Workspace


class ProductCommand(BaseCommand):
    """Reports a `Problem` or an outage as a one-line error, and keeps Django's own options out of the help."""

    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color", "--skip-checks"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Problem as problem:
            raise CommandError(problem.detail) from None
        except Busy:
            raise CommandError("Another change has held the workspace for too long. Try again later.") from None
        except (OperationalError, InterfaceError) as error:  # its message may quote content
            raise CommandError(
                f"The database failed with {type(error).__name__}. Check that it runs and has room, and try again."
            ) from None
        except LedgerError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            if not is_out_of_room(error):
                raise
            raise CommandError("The disk is full. Make room, and run this again.") from None


def workspace_named(slug: str) -> Workspace:
    if workspace := Workspace.objects.filter(slug=slug).first():
        return workspace
    known = ", ".join(Workspace.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
    raise CommandError(f"There is no workspace {slug!r}. The workspaces are: {known}.")


def require_redis() -> None:
    if not settings.REDIS_URL:
        raise CommandError("Set REDIS_URL. Without Redis, `memory-admin serve` runs the jobs itself.")
