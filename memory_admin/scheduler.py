"""Beat's scheduler."""

import logging
from typing import Any

from django.db import InterfaceError, OperationalError
from django_celery_beat.schedulers import DatabaseScheduler
from kombu.exceptions import OperationalError as BrokerError

logger = logging.getLogger(__name__)

RETRY_SECONDS = 5


class PatientScheduler(DatabaseScheduler):
    """Outlasts an outage. Its parent dies if the database is down when it reloads, or Redis when it first sends."""

    must_reload = False

    def setup_schedule(self) -> None:
        super().setup_schedule()
        logger.info("Beat is running.")

    def tick(self, *args: Any, **kwargs: Any) -> float:
        try:
            return super().tick(*args, **kwargs)
        except (OperationalError, InterfaceError, BrokerError) as error:
            logger.warning("Beat waits for %s.", "Redis" if isinstance(error, BrokerError) else "the database")
            # The entry in hand has left the queue, and a change of the schedule may have gone unread.
            self.must_reload = True
            return RETRY_SECONDS

    def schedule_changed(self) -> bool:
        changed, self.must_reload = super().schedule_changed() or self.must_reload, False
        return changed
