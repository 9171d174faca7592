from django.apps import AppConfig
from django.core import checks
from django.db.models.signals import post_migrate

from retention.storage import switch_statistics_off


class RetentionConfig(AppConfig):
    name = "retention"

    def ready(self) -> None:
        from retention.checks import check_file, check_workspaces

        checks.register(check_file, "connectors")
        checks.register(check_workspaces, checks.Tags.database)
        post_migrate.connect(switch_statistics_off, sender=self)
