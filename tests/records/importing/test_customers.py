import io
import json

import pytest
from django.core.management import call_command

from memory_admin.management.commands import import_customers as command
from records.errors import Problem
from records.importing.customers import import_customers
from records.importing.readers.people import read_people
from records.models import Customer

ANN = {"name": "Ann Lee", "emails": ["ann@post.example"]}
NESTED = {"name": {"first_name": "Ann", "last_name": "Lee"}, "email": "ann@post.example", "address": {"zip": "1"}}
FORMS = {
    "plain.csv": "customer,name,email\n007,Ann Lee,ann@post.example\n",
    "crm.csv": "Exported;2030\n\nID;Customer no.;First name;Surname;E-mail 1;E-mail 2\n"
    "5;007;Ann;Lee;N/A;ann@post.example\n",
    "keyed.json": json.dumps({"007": NESTED}, indent=1),
    "one line.json": json.dumps({"007": NESTED}),
    "wrapped.json": json.dumps({"count": 1, "customers": [{"id": "007"} | NESTED]}),
    "lines.jsonl": json.dumps({"customer": "007", "phones": None} | ANN),
}


def read(text, name="people.csv", **options):
    return read_people(io.BytesIO(text.encode()), name, **options)


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_customer(name):
    assert [(each.customer, each.details) for each in read(FORMS[name], name).rows] == [("007", ANN)]


def test_a_cell_may_list_several():
    row = '1,"Lee, Ann <a@x.example>; b@x.example,c@x.example","030/1234567, +49 30 7654321",Annie|Ann L.'
    assert read(f"id,email,phone,aliases\n{row}").rows[0].details == {
        "emails": ["Lee, Ann <a@x.example>", "b@x.example", "c@x.example"],
        "phones": ["030/1234567", "+49 30 7654321"],
        "aliases": ["Annie", "Ann L."],
    }


@pytest.mark.parametrize(
    ("text", "said"), [("name,email\nAnn,a@x.example", "id"), ("id,zip\n1,2", "contact"), ("id,name\n", "no customers")]
)
def test_a_file_without_ids_or_details_is_refused(text, said):
    with pytest.raises(Problem, match=said):
        read(text)


def test_rows_are_joined_by_id_and_an_empty_cell_clears_nothing(cast):
    import_customers(read("id,name,phone\n1,Ann,+44 20 7946 0958"), actor=cast.operator)
    rows = [
        "1,,a@x.example,",
        "1,Ann,b@x.example,",
        "1,Bo,,",
        "2,Cy,,4.42079E+11",
        "3,Di,nothing,",
        ",Ed,,",
        "Total,,,",
    ]
    report = import_customers(read("\n".join(["id,name,email,phone", *rows])), actor=cast.operator)
    assert [each["row"] for each in report.errors] == [4, 5, 6, 7]
    assert list(Customer.objects.values_list("name", "emails", "phones")) == [
        ("Ann", ["a@x.example", "b@x.example"], ["+44 20 7946 0958"])
    ]


def test_the_command_rehearses_imports_and_repeats(cast, tmp_path, monkeypatch):
    monkeypatch.setattr(command, "prepare_to_start", lambda: None)  # it would close the test's connection
    (path := tmp_path / "people.csv").write_text("Kunde,name\n1,Ann\n2,Bo\n")

    def run(*more):
        options = ["--workspace=northwind", "--column=Kunde=customer", "--json", *more]
        call_command("import_customers", path, *options, stdout=(printed := io.StringIO()))
        counts = json.loads(printed.getvalue())
        return counts["created"], counts["unchanged"], Customer.objects.count()

    assert [run("--dry-run"), run(), run()] == [(2, 0, 0), (2, 0, 2), (0, 2, 2)]
    assert cast.workspace.audit_events.filter(action="customer.described").count() == 2
    path.write_text("Kunde,email\n1,nothing\n")
    with pytest.raises(SystemExit, match="1"):
        run()


def test_the_examples_are_what_is_stored(cast):
    people = read("id,email,phone\n1,a@x.example b@x.example,tel:+442079460701 / +442079460702")
    assert import_customers(people, actor=cast.operator, dry_run=True).sample == [
        {"customer": "1", "emails": ["a@x.example", "b@x.example"], "phones": ["+442079460701", "+442079460702"]}
    ]
