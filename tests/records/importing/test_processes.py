"""Real processes, on real databases."""

import json
import threading

import pytest

from tests.api.caller import Caller
from tests.installation import ROOT, scratch_database, wait_for
from tests.records.importing.files import notes
from tests.retention.transfer.test_export_and_load import rows_of
from tests.snippets import run_snippets

pytestmark = pytest.mark.process

WORKSPACE = ("--workspace", "northwind")
PRELUDE = f"""
import json, sys
sys.path.insert(0, {str(ROOT)!r})
from memory_admin.accounts.models import Membership
from records.models import Record, Workspace
from tests.scene import Scene
from tests.retention.transfer.lived_in import live_in, recalls
scene = Scene(Workspace.objects.get())
"""
ANSWERS = """
members = dict(Membership.past_and_present.values_list("user", "user__email"))
approver = members[Record.objects.get(text="Trade customer").decided_by]
print(json.dumps([approver, *recalls(scene.workspace)]))
"""


@pytest.mark.services
def test_the_documented_move_from_sqlite_to_postgresql_gives_the_same_recalls(install):
    installation = install()
    lived = installation.python(f"{PRELUDE}live_in(scene); print(scene.secrets[scene.agent.id]){ANSWERS}")
    secret, on_sqlite = lived.splitlines()
    assert len({json.dumps(each) for each in json.loads(on_sqlite)}) > 10

    with scratch_database() as url:
        printed = run_snippets(
            "docs/export.md", "sh", installation, under="From SQLite to PostgreSQL", NEW_DATABASE=url
        )
        assert "events verified" in printed
        installation.env["DATABASE_URL"] = url
        before = rows_of((installation.folder / "northwind.jsonl").read_bytes())
        after = rows_of(installation.run("export_workspace", *WORKSPACE).stdout.encode())
        check = f"from records.credentials import authenticate; assert authenticate({secret!r})"
        assert installation.python(PRELUDE + check + ANSWERS) == on_sqlite
        refused = installation.run("serve", "--port", installation.port, check=False, DATABASE_URL="")
        assert (refused.returncode, "loaded into another database" in refused.stderr) == (1, True)
        installation.serve(), installation.stop()
        assert not list(installation.home.glob("memory.sqlite3*"))
    links = [[(row["sequence"], row["digest"]) for row in each["audit_event"]] for each in (before, after)]
    assert links[1][: len(links[0])] == links[0]
    people = {"author_id", "decided_by", "opened_by", "actor_id"}  # found by address, with this database's ids
    looks = {row["id"]: row for row in after["read"]}
    after["read"] = [looks.pop(row["id"]) for row in before["read"]]
    assert {row["way"] for row in looks.values()} == {"export"}  # an export logs itself
    for kind in before.keys() - {"audit_event"}:
        for old, new in zip(before[kind], after[kind], strict=True):
            assert {name for name in old if old[name] != new[name]} <= people, kind


def test_a_killed_import_can_be_run_again_while_an_agent_writes(install):
    installation = install(MEMORY_ADMIN_MAX_BATCH_RECORDS="100")
    operator = Caller(installation.key("operator"), installation.url)
    installation.serve()
    (file := installation.folder / "notes.csv").write_text(notes(3000))
    killed = installation.start("import_records", file, *WORKSPACE)
    wait_for(lambda: operator.recall("C-1"), "the first chunk")
    installation.kill(killed)

    runs, writes = [], 0
    again = threading.Thread(target=lambda: runs.append(installation.run("import_records", file, *WORKSPACE, "--json")))
    again.start()
    while again.is_alive():
        writes += bool(operator.write("Other", authority="staff"))
        again.join(0.2)
    report = json.loads(runs[0].stdout)
    assert 0 < report["duplicate"] < 3000 == report["duplicate"] + report["accepted"]
    assert len(installation.run("export_records", *WORKSPACE).stdout.splitlines()) == 3000 + writes
