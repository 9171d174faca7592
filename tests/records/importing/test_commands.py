"""The commands, in this process."""

import csv
import json

import pytest
from django.core.management import CommandError, call_command

from memory_admin.management import exporting
from memory_admin.management.commands import import_records, load_workspace
from memory_admin.setup import create_workspace
from records.models import Record
from records.recall.profile import read_profile
from tests.records.importing.files import as_bytes, notes, stored

MIXED = "customer,category,text\nK-2,gossip,=1+1\nK-1,observation,Has a dog\nk-1,fact,Gold\n,observation,Whose?\n"


@pytest.fixture
def run(workspace, monkeypatch, capsys, tmp_path):
    """Returns the exit status, standard output and standard error."""
    monkeypatch.chdir(tmp_path)
    for command in (exporting, import_records, load_workspace):
        monkeypatch.setattr(command, "prepare_to_start", lambda: None)  # it would close the test's connection

    def run(command, *arguments, content=None, workspace="northwind"):
        if content is not None:
            (tmp_path / arguments[0]).write_bytes(as_bytes(content))
        status, error = 0, ""
        try:
            call_command(command, *arguments, "--workspace", workspace)
        except SystemExit as exit:
            status = exit.code
        except CommandError as refusal:
            status, error = refusal.returncode, str(refusal)
        printed = capsys.readouterr()
        return status, printed.out, printed.err + error

    return run


def test_json_has_the_counts_and_exits_0_when_nothing_is_refused(run):
    status, out, err = run("import_records", "a.csv", "--json", content=notes(3))
    assert (status, err) == (0, "")
    assert json.loads(out) == {"accepted": 3, "review": 0, "duplicate": 0, "refused": 0, "errors": []}


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
def test_refused_rows_are_errors_in_the_order_of_the_file(run, cast, dry_run):
    status, out, _ = run("import_records", "a.csv", "--json", *dry_run, content=MIXED)
    report = json.loads(out)
    assert (status, report["accepted"], report["review"], report["refused"]) == (1, 1, 1, 2)
    assert [(each["row"], each["message"][:8]) for each in report["errors"]] == [(2, "category"), (5, "customer")]
    assert len(stored(cast)) == (0 if dry_run else 2)
    if dry_run:
        assert (report["due_at_next_sweep"], report["ids_differing_by_case"]) == (0, [["K-1", "k-1"]])


@pytest.mark.parametrize(
    ("arguments", "more", "message"),
    [
        (["a.csv"], {"content": "customer,text,date\nK-1,Gate,04/05/2024\n"}, "--date-order"),
        (["absent.csv"], {}, "cannot be opened"),
        (["."], {}, "a folder"),
        (["a.csv"], {"content": notes(1), "workspace": "nowhere"}, "no workspace"),
        (["a.csv", "--column", "text"], {"content": notes(1)}, "NAME=FIELD"),
        (["a.csv", "--column", "text=prose"], {"content": notes(1)}, "must be one of"),
        (["a.csv", "--encoding", "klingon"], {"content": notes(1)}, "encoding"),
        (["a.csv", "--refused", "a.csv"], {"content": notes(1)}, "File exists"),
    ],
)
def test_a_refusal_of_the_whole_file_is_an_error_without_a_row(run, cast, arguments, more, message):
    status, out, _ = run("import_records", *arguments, "--json", **more)
    (error,) = json.loads(out)["errors"]
    assert (status, error["row"], stored(cast)) == (1, None, [])
    assert message in error["message"]
    assert run("import_records", *arguments, **more) == (1, "", error["message"])


def test_a_dry_run_shows_how_the_file_is_read(run):
    content = "Kunde;Notiz;Datum\nK-1;Frau Jäger öffnet später;04.05.2024\nk-1;Klingel \x1b[2J;\n".encode("cp1252")
    matches = ["--column", "Kunde=customer", "--column", "Notiz=text", "--column", "Datum=valid_from"]
    _, out, _ = run(
        "import_records",
        "a.csv",
        "--dry-run",
        "--date-order",
        "dmy",
        "--encoding",
        "windows-1252",
        *matches,
        content=content,
    )
    for said in (
        "windows-1252, dates with the day first",
        "Notiz -> text",
        "Frau Jäger",
        "case, and stay",
        "next sweep",
    ):
        assert said in out
    assert "\x1b" not in out


def test_an_import_says_what_it_guessed_and_what_it_did_not_match(run):
    content = "customer,text,Gültig bis\nK-1,Frau Jäger öffnet später,2024-05-04\n".encode("cp1252")
    _, out, err = run("import_records", "a.csv", content=content)
    assert "Left out: Gültig bis" in out
    assert "windows-1252 is a guess" in err
    assert "Frau Jäger" in err
    assert "column: Gültig bis" in err
    assert run("import_records", "a.csv", "--encoding", "cp1252")[2] == ""


def test_refused_rows_are_written_safely_and_can_be_put_right_and_imported(run, cast, tmp_path):
    run("import_records", "a.csv", "--refused", "refused.csv", content=MIXED)
    text = (tmp_path / "refused.csv").read_text("utf-8-sig")
    assert [(row["refused_row"], row["text"]) for row in csv.DictReader(text.splitlines())] == [
        ("2", "'=1+1"),
        ("5", "Whose?"),
    ]
    run("import_records", "mended.csv", content=text.replace('"gossip"', '"observation"'))
    assert (stored(cast)[-1].text, stored(cast)[-1].metadata) == ("=1+1", {})


def test_a_terminal_gets_a_progress_bar(run, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, out, err = run("import_records", "a.csv", "--json", content=notes(3))
    assert "Importing" in err
    assert "3/3" in err
    assert json.loads(out)["accepted"] == 3


def test_export_records_writes_json_lines_to_standard_output(run, cast):
    cast.write(text="=1+1 快递"), cast.write(category="fact")
    status, out, _ = run("export_records")
    first, second = map(json.loads, out.splitlines())
    assert (status, first["customer"], first["text"], second["status"]) == (0, "C-1", "=1+1 快递", "candidate")


def test_sensitive_labels_survive_an_export_and_come_from_a_column(run, cast):
    cast.write(sensitive=("health", "union"))
    copy = create_workspace("copy")
    table = "customer,text,sensitive\nC-2,Gave a number,National id; politics\nC-3,Likes tea,no\n"
    for name, content in {"records.jsonl": run("export_records")[1], "notes.csv": table}.items():
        assert run("import_records", name, content=content, workspace="copy")[0] == 0
    found = copy.records.order_by("customer__external_id").values_list("sensitive", flat=True)
    assert list(found) == [["health", "union"], ["politics", "national_id"], []]


def test_an_export_goes_to_a_private_file_that_loads_and_is_never_overwritten(run, cast, tmp_path):
    cast.write()
    assert run("export_workspace", "--output", "all.jsonl") == (0, "", "")
    assert (tmp_path / "all.jsonl").stat().st_mode & 0o777 == 0o600
    assert "File exists" in run("export_workspace", "--output", "all.jsonl")[2]
    copy = create_workspace("copy")
    status, out, _ = run("load_workspace", "all.jsonl", workspace="copy")
    assert (status, Record.objects.filter(workspace=copy).count()) == (0, 1)
    assert "1  record" in out


@pytest.mark.parametrize("release", ["this", "first"])
def test_an_export_of_records_states_no_authority_that_an_import_assumed(run, cast, release):
    source = "crm" if release == "this" else ""
    run("import_records", "a.csv", content=f"customer,text,source\nC-1,Pays late,{source}\n")
    cast.write(authority="staff", text="Has a side gate")
    lines = [json.loads(line) | {"customer": "C-2"} for line in run("export_records")[1].splitlines()]
    if release == "first":
        lines = [{name: part for name, part in line.items() if name != "authority_assumed"} for line in lines]
    run("import_records", "b.jsonl", content="\n".join(map(json.dumps, lines)))
    assert len(cast.recallable("C-2")) == 2
    assert [each.text for each in read_profile("C-2", actor=cast.agent).records] == ["Has a side gate"]
