"""Noticing that the database went back in time under a running process, as after a restore or a failover."""

import logging
import os
import threading
import time
from typing import NoReturn

from django.db import connections

from records.db.sqlite_files import file_identity
from records.ledger.entry import LedgerError, LedgerUnavailable
from retention.backups import replay_if_rolled_back

logger = logging.getLogger(__name__)

LOOK_SECONDS = 5


def watch_for_rollbacks() -> None:
    """In a thread of its own, since a queue may be busy or down, and `mcp` has none."""
    threading.Thread(target=_watch, args=[file_identity()], name="rollbacks", daemon=True).start()


def _watch(identity: int | None) -> None:
    while True:
        time.sleep(LOOK_SECONDS)
        if cause := look(identity):
            _stop(cause)


def look(identity: int | None) -> str | None:
    """Replays what the database lacks. Returns why the process cannot go on, if it cannot."""
    if file_identity() != identity:
        return "The database's file was replaced or removed while it was open. Start again."
    try:
        replay_if_rolled_back()
    except LedgerUnavailable:
        logger.warning("The ledger is not available, so a rollback of the database would not be noticed.")
    except LedgerError as error:
        return str(error)
    except Exception as error:  # the ledger's storage may be any library, and a message may quote content
        logger.warning("The database could not be compared with the ledger (%s).", type(error).__name__)
    finally:
        connections.close_all()
    return None


def _stop(cause: str) -> NoReturn:
    """At once: each further reply might hold what was erased. Changes and jobs are safe against a sudden end."""
    logger.critical("Stopping. %s", cause)
    os._exit(1)
