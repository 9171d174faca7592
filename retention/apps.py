from collections.abc import Callable

from django.apps import AppConfig
from django.core import checks
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate
from django.utils.module_loading import import_string

from records.db.deleted_bytes import switch_statistics_off
from records.db.privacy import keep_log_private
from records.db.triggers import restore_triggers


def _connector_check(name: str) -> Callable[..., list[checks.CheckMessage]]:
    """Every command loads this module, so the connectors and their drivers are loaded only when a check runs."""
    return lambda **options: import_string(f"retention.connectors.checks.{name}")(**options)


class RetentionConfig(AppConfig):
    name = "retention"

    def ready(self) -> None:
        checks.register(_connector_check("check_file"), "connectors")
        checks.register(_connector_check("check_workspaces"), checks.Tags.database)
        asking_if_held = import_string("records.models.transcript.asking_if_held")
        asking_if_held.connect(import_string("retention.holds.keeps_transcript"))
        post_migrate.connect(switch_statistics_off, sender=self)
        post_migrate.connect(restore_triggers, sender=self)
        connection_created.connect(keep_log_private)
