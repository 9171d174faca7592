"""Run inside an installation: one real worker after another, each killed at another point of the job."""

import os
import signal
from functools import wraps

import redis
from django.conf import settings
from django.core.management import call_command
from django.db import connections

from records.db import deleted_bytes
from records.ledger import files
from retention.connectors.sql import SqlTable
from retention.erasure import job, shredders

# Each worker dies when this call returns: its work is done, and neither noted nor committed.
POINTS = {
    "mentions": (job.IN_DATABASE, "mentions"),
    "ledger entry": (vars(files), "write"),
    "one of the stores": (shredders.Records, "delete"),
    "stores": (job.IN_DATABASE, "stores"),
    "outside copy": (SqlTable, "delete"),
    "check": (job.IN_DATABASE, "check"),
    "purge": (vars(deleted_bytes), "purge_deleted_bytes"),
    "receipt": (vars(job), "issue_receipt"),
}


def kill_one_at_each_point():
    """Prints each point with the signal that ended its worker."""
    import celery.apps.worker  # noqa: F401 (once, for all of them)

    for name, (holder, attribute) in POINTS.items():
        with redis.Redis.from_url(settings.REDIS_URL) as broker:
            broker.flushall()
        connections.close_all()
        if not (child := os.fork()):
            try:
                _work_until(holder, attribute, name)
            finally:
                os._exit(1)
        print(name, -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


def _work_until(holder, attribute, name):
    is_dict = isinstance(holder, dict)
    work = holder[attribute] if is_dict else getattr(holder, attribute)

    @wraps(work)
    def work_and_die(*arguments, **options):
        work(*arguments, **options)
        if name != "ledger entry" or arguments[1].kind == "erasure":
            os.kill(os.getpid(), signal.SIGKILL)

    holder.__setitem__(attribute, work_and_die) if is_dict else setattr(holder, attribute, work_and_die)
    signal.alarm(60)  # a worker that never gets there ends too, and fails the test
    call_command("worker")
