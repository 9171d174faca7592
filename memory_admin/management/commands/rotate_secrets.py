import os
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from filelock import FileLock

from memory_admin.home import SECRET_NAMES, create_secret, given_secret, rename_durably, waiting_secret
from memory_admin.management.base import ProductCommand
from memory_admin.rotation import Secrets, rotate
from memory_admin.startup import check_schema, check_secrets_are_noted, check_strength
from records.models import SecretCheck
from retention.backups import replay_ledger


class Command(ProductCommand):
    help = (
        "Replaces both secrets, as after a leak. Everyone is signed out, and links to customers' pages and reset links "
        "end. Earlier receipts still verify, and second factors still work. If it is interrupted, run it again."
    )
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        check_schema()
        with FileLock(settings.HOME / "rotation.lock"):
            new = Secrets(*(self.successor(name) for name in SECRET_NAMES))
            check_strength(new)
            if not new.are_noted:  # or else an interrupted run got this far
                check_secrets_are_noted()
                replay_ledger()
                if new.any_is_retired() or set(vars(new).values()) & set(vars(Secrets.in_use()).values()):
                    raise CommandError("A new secret is one that was used before. Make another.")
                rotate(new)
            for name in SECRET_NAMES:
                if not given_secret(name) and (waiting := waiting_secret(settings.HOME, name)).exists():
                    rename_durably(waiting, settings.HOME / name)
        self.stdout.write("The secrets are replaced.")
        for name in filter(given_secret, SECRET_NAMES):
            self.stdout.write(f"Give MEMORY_ADMIN_{name.upper()} its new value on every host.")
        self.stdout.write("Restart every process, and take a new backup.")

    def successor(self, name: str) -> str:
        """It is kept somewhere before the database hears of it, so that no interruption can lose it."""
        if given_secret(name):
            variable = f"MEMORY_ADMIN_NEW_{name.upper()}"
            if not os.environ.get(variable):
                raise CommandError(
                    f"The {name} comes from the environment, so nothing was changed. Make a new one with "
                    f"`openssl rand -hex 32`, keep it safe, and run this again with it in {variable}."
                )
            return os.environ[variable]
        waiting = waiting_secret(settings.HOME, name)
        if waiting.exists():
            return waiting.read_text().strip()
        if self.is_half_finished(name):
            return getattr(settings, name.upper())
        return create_secret(settings.HOME, waiting.name)

    def is_half_finished(self, name: str) -> bool:
        """Whether the database has this secret already, and the other one is yet to be put in its place."""
        noted = dict(SecretCheck.objects.values_list("name", "digest"))
        in_use = Secrets.in_use()
        return in_use.digests[name] == noted.get(name) and not in_use.are_noted
