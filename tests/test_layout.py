"""What is stated in one place stays there."""

import re

from django.conf import settings

from tests.installation import ROOT

SOURCE = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text()
    for package in ("memory_admin", "records", "retention")
    for path in (ROOT / package).rglob("*.py")
    if "migrations" not in path.parts
}


def modules_with(pattern):
    return {module for module, text in SOURCE.items() if re.search(pattern, text, re.MULTILINE)}


def test_only_the_database_package_asks_which_database_it_is():
    asking = modules_with(r"\.vendor\b|is_postgresql")
    assert asking
    assert [module for module in asking if not module.startswith("records.db.")] == []


def test_only_holds_says_which_hold_is_in_force():
    assert modules_with(r"released_at=None") == {"retention.holds"}


def test_a_worker_and_a_replay_load_each_module_that_registers_something():
    assert modules_with(r"^@(shared_task|resuming_task|replays)\(") == set(settings.REGISTERING_MODULES)
