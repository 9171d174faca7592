"""Creating an installation and its workspaces. Each step is safe to repeat."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.core.validators import validate_slug
from django.db import connection, transaction

from memory_admin.home import create_secret, missing_secrets
from memory_admin.startup import check_database_answers, check_secrets
from records.actor import Actor
from records.change import change
from records.ledger import files as ledger_files
from records.models import SecretCheck, Workspace
from retention.expiry.schedule import ensure_schedule

MAX_SLUG_LENGTH = 50


def create_installation() -> None:
    settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    check_database_answers()
    is_new = SecretCheck._meta.db_table not in connection.introspection.table_names() or not Workspace.objects.exists()
    for name in missing_secrets(settings.HOME):
        if not is_new:
            raise CommandError(f"The database is in use, but {settings.HOME / name} is missing. Put it back.")
        setattr(settings, name.upper(), create_secret(settings.HOME, name))
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    check_secrets()
    if is_new:  # for a database in use, an empty ledger would hide that the real one is lost
        ledger_files.create()


def check_slug(slug: str) -> None:
    try:
        validate_slug(slug if len(slug) <= MAX_SLUG_LENGTH else "")
    except ValidationError:
        raise CommandError(
            f"A workspace's slug has up to {MAX_SLUG_LENGTH} Latin letters, digits, hyphens and underscores."
        ) from None


@transaction.atomic
def create_workspace(slug: str, name: str = "") -> Workspace:
    default_name = slug.replace("-", " ").replace("_", " ").title()
    workspace, is_new = Workspace.objects.get_or_create(slug=slug, defaults={"name": name or default_name})
    if is_new:
        with change(Actor.system(workspace)) as tx:
            tx.audit("workspace.created")
    ensure_schedule(workspace)
    return workspace
