from django.apps import AppConfig
from django.db.models.signals import post_migrate

from retention.storage import switch_statistics_off


class RetentionConfig(AppConfig):
    name = "retention"

    def ready(self) -> None:
        post_migrate.connect(switch_statistics_off, sender=self)
