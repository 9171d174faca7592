"""Starts the command as a fork of a process that has its libraries loaded, which is most of a start's cost.

It is a real process with its own environment, and it loads the product afresh. The docs' snippets, MCP over stdio, the
benchmarks and `make drill` start a new interpreter.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import wait

from tests.quick_migrations import rebuild_only_what_changes

# None of these may read Django's settings as it loads.
LIBRARIES = """
    a2wsgi celery.app.base celery.apps.worker celery.backends.base celery.beat celery.bin.celery
    celery.concurrency.thread celery.worker.consumer cron_descriptor cryptography.hazmat.primitives.serialization
    django.contrib.admin django.contrib.auth.hashers django.core.management django.core.management.commands.migrate
    django.db.backends.postgresql.base django.db.backends.sqlite3.base django.db.migrations.executor django.db.models
    django.test environ fido2.server filelock httpx ijson jsonpatch jsonschema kombu.transport.redis numpy phonenumbers
    prometheus_client psycopg pydantic.main pydantic.types pytest rapidfuzz redis regex requests stdnum.iban uvicorn
    uvicorn.protocols.http.httptools_impl uvloop whitenoise yaml
"""
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload([__name__, *LIBRARIES.split()])
_reading_exit_codes = threading.Lock()  # each can be read once, and a start reads them all


class Forked:
    """As much of `subprocess.Popen` as the tests use. It leads a session, and appends its output to two files."""

    def __init__(self, script, arguments, env, folder, stdout, stderr):
        self.args = [str(script), *arguments]
        self.process = _context.Process(target=_run, args=(self.args, env, folder, stdout, stderr), daemon=True)
        with _reading_exit_codes:
            self.process.start()
        self.pid = self.process.pid

    def poll(self):
        with _reading_exit_codes:
            return self.process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if not wait([self.process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(argv, env, folder, stdout, stderr):
    from django.conf import settings
    from django.contrib.auth.hashers import PBKDF2PasswordHasher

    PBKDF2PasswordHasher.iterations = 1000  # the real number takes most of a second for each password
    if "migrate" not in argv:
        rebuild_only_what_changes()
    gc.freeze()
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate((stdout, stderr), start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666), number)
    assert not settings.configured, "one of LIBRARIES has read the settings"
    sys.argv = argv
    sys.path += filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    try:
        runpy.run_path(argv[0], run_name="__main__")
    except Exception:
        sys.excepthook(*sys.exc_info())  # as the interpreter would: the product sets its own
        sys.exit(1)
