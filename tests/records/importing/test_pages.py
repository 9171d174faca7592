"""The dashboard's import and export, without a browser."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from memory_admin.addresses import address_in
from records.models import AuditEvent
from records.models.transfer import ImportJob
from retention.transfer.lines import read_lines
from tests.records.importing.files import as_bytes, as_json, as_xlsx, imported, stored, uploaded

GERMAN = "Kunde;Notiz;Datum\nK-1;Frau Jäger öffnet später;04.05.2024\n;Wessen?;\n".encode("cp1252")


@pytest.fixture
def client(scene):
    return scene.client()


def url(name, job=None):
    return address_in("northwind", f"imports:{name}", *([job.id] if job else []))


def upload(client, content, name="notes.csv", **more):
    return client.post(url("new"), {"file": SimpleUploadedFile(name, as_bytes(content)), **more}, follow=True)


def submit(client, page, **choices):
    """Sends the matching form as it stands, with these columns or fields changed."""
    form = page.context["form"]
    data = {form.columns.get(each.name, each.name): (each.name, each.value() or "") for each in form}
    data = {name: choices.get(label, value) for label, (name, value) in data.items()}
    return client.post(
        page.request["PATH_INFO"], data | {"read_again": "1"} if "again" in choices else data, follow=True
    )


def test_from_upload_to_records(client, scene, run_jobs):
    page = upload(client, GERMAN)
    for said in ("No column holds the customer", "Frau Jäger öffnet später", "is a guess"):
        assert said in page.text
    assert "--column" not in page.text
    assert "both stand for text" in submit(client, page, Kunde="text", Notiz="text").text

    assert "Waiting for a worker" in submit(client, page, Kunde="customer", Notiz="text", Datum="valid_from").text
    job = ImportJob.objects.get()
    run_jobs()
    page = client.get(url("progress", job), follow=True)
    assert "Day and month cannot be told apart" in page.text

    submit(client, page, date_order="dmy", category="preference")
    run_jobs()
    page = client.get(url("detail", job))
    assert "Import 1 record<" in page.text
    assert "customer: is empty" in page.text
    assert stored(scene) == []

    client.post(url("start", job))
    run_jobs()
    (record,) = stored(scene)
    assert (record.text, record.category, record.valid_from.month) == ("Frau Jäger öffnet später", "preference", 5)
    assert f"{scene.url('quarantine:new')}?import_id={job.id}" in client.get(url("detail", job)).text


def test_another_encoding_or_sheet_is_read_again_without_starting_anything(client):
    def second_sheet(workbook):
        for row in (["customer", "note"], ["K-2", "On the second"]):
            (workbook["Two"] if "Two" in workbook else workbook.create_sheet("Two")).append(row)

    page = submit(client, upload(client, GERMAN), again=True, encoding="windows-1251", Kunde="customer")
    assert "Frau Jдger" in page.text
    assert page.context["form"].column_rows()[0][0].value() == "customer"
    page = upload(client, as_xlsx([["customer", "text"], ["K-1", "On the first"]], second_sheet), "two.xlsx")
    assert "Several sheets" in page.text
    assert "On the second" in submit(client, page, again=True, sheet="Two").text
    assert set(ImportJob.objects.values_list("state", flat=True)) == {"uploaded"}


def test_a_tools_export_needs_no_matching(client, run_jobs):
    items = [{"namespace": ["K-1", "notes"], "key": "a", "value": {"content": "Has a van"}}]
    page = submit(client, upload(client, as_json(items), "store.json"), again=True, namespace_label=1)
    assert "an export of LangGraph" in page.text
    assert page.context["preview"][0]["customer"] == "K-1"
    submit(client, page)
    run_jobs()
    assert ImportJob.objects.get().accepted == 1


@pytest.mark.parametrize("content", ['[{"\\ud800": "\\udc00", "a\\u0000": 1}]', "{", "\x00\x01\x02" * 50, "a,b\n"])
def test_an_unreadable_upload_is_explained(client, content):
    page = upload(client, content, "odd.json")
    assert page.context["fault"]
    assert submit(client, page).context["form"].errors


def test_an_empty_upload_is_refused(client):
    assert "is empty" in upload(client, "").text
    assert not ImportJob.objects.exists()


def test_an_upload_past_the_limit_is_refused_before_its_body_is_read(client, settings):
    settings.MAX_IMPORT_BYTES = 1000
    response = upload(client, "a" * 10_000)
    assert (response.status_code, response.wsgi_request._read_started) == (413, False)
    assert "over the limit of 1,000" in response.text
    assert "over the limit of 1,000" in upload(client, "a" * 1001).text
    assert not ImportJob.objects.exists()


def test_an_upload_needs_the_forms_token(scene):
    client = Client(enforce_csrf_checks=True)
    client.force_login(scene.member().user)
    assert upload(client, GERMAN).status_code == 403
    token = client.get(url("new")).context["csrf_token"]
    assert upload(client, GERMAN, csrfmiddlewaretoken=token).status_code == 200
    assert ImportJob.objects.count() == 1


def test_refused_rows_download_with_their_causes_and_no_live_formula(client, scene):
    job = imported(scene.operator, "customer,category,text\n@K-1,gossip,=1+1\n")
    (row,) = csv.DictReader(io.StringIO(client.get(url("refused", job)).getvalue().decode("utf-8-sig")))
    assert (row["refused_row"], row["customer"], row["text"]) == ("2", "'@K-1", "'=1+1")
    assert "gossip" in row["refused_because"]
    client.post(url("cancel", job))
    assert "gossip" not in client.get(url("detail", job)).text


def test_a_discarded_upload_cannot_be_started(client, scene):
    job = uploaded(scene.operator, GERMAN)
    assert "Nothing was stored" in client.post(url("cancel", job), follow=True).text
    assert client.get(url("match", job)).url == url("detail", job)
    assert "cannot do that now" in client.post(url("start", job), {"next": url("detail", job)}, follow=True).text


def test_both_exports_download_and_are_audited(client, scene):
    record = scene.write()
    assert json.loads(client.post(url("export_records")).getvalue())["id"] == str(record.id)
    assert "record" in [
        line["type"] for line in read_lines(io.BytesIO(client.post(url("export_workspace")).getvalue()))
    ]
    events = AuditEvent.objects.filter(action__endswith=".exported", actor_id=scene.member().user_id)
    assert events.count() == 2
