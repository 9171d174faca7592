import gc
import os
import shutil
import sys
from contextlib import ExitStack
from functools import cache
from importlib.util import find_spec

import pytest
from django.conf import settings
from django.core.cache import caches
from django.db import connection
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from memory_admin.celery import app as celery_app
from memory_admin.stack import with_room
from records import jobs
from records.db.noting import catch_up_on_notes
from records.ledger import files as ledger_files
from records.models import Workspace
from tests.api.caller import Callers
from tests.browser import CHROMIUM
from tests.cast import Cast
from tests.installation import Installation, scratch_database, scratch_redis
from tests.quick_migrations import rebuild_only_what_changes
from tests.scene import Scene
from tests.server import running_server

pytest.register_assert_rewrite("tests.promises")

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")

NEEDS = {
    "browser": (CHROMIUM, "Chromium is not on PATH"),
    "services": (
        os.environ.get("TEST_DATABASE_URL") and os.environ.get("TEST_REDIS_URL") and shutil.which("redis-server"),
        "TEST_DATABASE_URL and TEST_REDIS_URL are not set",
    ),
    "sqlite_only": ("DATABASE_URL" not in os.environ, "the suite runs on PostgreSQL"),
    "peers": (find_spec("mem0") and find_spec("fastembed"), "the peers and semantic extras are not installed"),
}


def pytest_cmdline_main(config):
    others = config.pluginmanager.subset_hook_caller("pytest_cmdline_main", [sys.modules[__name__]])
    return with_room(others, config=config)  # as the command does


def pytest_configure():
    gc.set_threshold(10_000)  # as the command does
    Installation.forks = True
    rebuild_only_what_changes()


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        marks = {mark.name for mark in item.iter_markers()}
        uses_database = "django_db" in marks or {"db", "transactional_db"} & set(item.fixturenames)
        if uses_database and not marks & {"process", "browser", "sqlite_only"}:
            item.add_marker(pytest.mark.each_database)
        for name, (is_there, reason) in NEEDS.items():
            if item.get_closest_marker(name) and not is_there:
                item.add_marker(pytest.mark.skip(reason=reason))
    yield
    # The long ones first, so that the workers finish together. Playwright's event loop must end before other tests.
    items.sort(key=lambda item: ("chromium" not in item.fixturenames, not item.get_closest_marker("process")))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """A note that a read put off is written before the database is emptied, and not into the next test's."""
    try:
        return (yield)
    finally:
        catch_up_on_notes()


def pytest_sessionfinish(session):
    """CI has everything, so there a skipped test is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def started_ledger():
    ledger_files.write_label()


@pytest.fixture
def own_ledger(settings, tmp_path):
    """For `verify_audit`, to which other tests' workspaces in the shared ledger are lost ones."""
    own = settings.STORAGES["ledger"] | {"OPTIONS": {"location": str(tmp_path / "ledger")}}
    settings.STORAGES = settings.STORAGES | {"ledger": own}
    ledger_files.write_label()


@pytest.fixture(autouse=True)
def nothing_cached():
    """Such as an earlier test's attempts to sign in, which would lock this one out."""
    caches["default"].clear()


@pytest.fixture(autouse=True)
def no_connectors_left_behind():
    yield
    settings.HOME.joinpath("connectors.toml").unlink(missing_ok=True)


@pytest.fixture
def workspace(db):
    return Workspace.objects.create(slug="northwind", name="Northwind")


@pytest.fixture
def cast(workspace):
    return Cast(workspace)


@pytest.fixture
def scene(workspace):
    return Scene(workspace)


@pytest.fixture
def outsider(db):
    """The cast of another workspace."""
    return Scene(Workspace.objects.create(slug="contoso", name="Contoso"))


@pytest.fixture
def api(cast):
    """The cast, calling the REST API: `api.agent.write(...)`, `api.operator.get(...)`."""
    return Callers(cast)


@pytest.fixture
def run_jobs(monkeypatch, db):
    """Holds back the jobs that are queued from here on. Calling it runs them in this process, and returns their names.

    Those with a countdown run only with `delayed=True`. Tests of the real queue use `install`.
    """
    celery_app.loader.import_default_modules()
    queued = []
    monkeypatch.setattr(jobs, "_send", lambda *job: queued.append(job))
    monkeypatch.setattr(jobs, "_send_for_many", lambda task: queued.append((task, [], None)))

    def run(delayed=False):
        ran, due = [], [job for job in queued if delayed and job[2]]
        queued[:] = [job for job in queued if job not in due]
        while True:
            while connection.run_on_commit:  # inside a test's transaction, nothing commits
                connection.run_on_commit.pop(0)[1]()
            due += [job for job in queued if not job[2]]
            queued[:] = [job for job in queued if job[2]]
            if not due:
                return ran
            name, arguments, _ = due.pop(0)
            celery_app.tasks[name](*arguments)
            ran.append(name)
            assert len(ran) < 1000, "the jobs keep queueing each other"

    return run


@pytest.fixture(scope="session")
def blank_installations(tmp_path_factory):
    """One for each database, made when first asked for. Copying it is several seconds faster than `init`."""
    with ExitStack() as stack:

        @cache
        def blank(postgres):
            database = {"DATABASE_URL": stack.enter_context(scratch_database())} if postgres else {}
            return Installation(tmp_path_factory.mktemp("blank"), **database).init()

        yield blank


@pytest.fixture
def install(tmp_path, blank_installations):
    """Makes initialised installations: `install(postgres=True, redis=True, MEMORY_ADMIN_X="...")`."""
    with ExitStack() as stack:
        made = []

        def make(*, postgres=False, redis=False, **settings):
            folder = tmp_path / f"installation-{len(made)}"
            # A test's second installation must not share the first one's ids and secrets.
            is_own = made or any(part in name for name in settings for part in ("LEDGER", "SECRET", "RECEIPT", "HOME"))
            blank = None if is_own else blank_installations(postgres)
            if blank:
                shutil.copytree(blank.folder, folder)
            folder.mkdir(exist_ok=True)
            if postgres:
                settings["DATABASE_URL"] = stack.enter_context(scratch_database(blank and blank.env["DATABASE_URL"]))
            if redis:
                settings["REDIS_URL"] = stack.enter_context(scratch_redis(folder))
            made.append(Installation(folder, **settings))
            stack.callback(made[-1].stop)
            return made[-1] if blank else made[-1].init()

        yield make


@pytest.fixture(scope="session")
def server(tmp_path_factory, blank_installations):
    """A running installation with callers. It is shared, so each test keeps to customers and fields of its own."""
    with running_server(tmp_path_factory.mktemp("server"), blank_installations(False)) as running:
        yield running
