"""The download of refused rows, put right, gives what the first import would have stored."""

from datetime import UTC, datetime

from memory_admin.dashboard.imports.refused import refused_as_csv
from tests.records.importing.files import as_json, bring, stored


def download(result):
    return "".join(refused_as_csv(result.refusals))


def test_it_keeps_what_was_said_of_the_whole_file(cast):
    content = "text;date;confidence\nWants paper;25.03.2024;1\nWants a call;04.05.2024;sure\n"
    said = {"customer": "K-1", "category": "preference", "purpose": "billing", "authority": "staff"}
    refused = download(bring(cast, content, "desk.csv", **said))

    assert bring(cast, refused.replace('"sure"', "1"), "refused-rows.csv").counts == {"accepted": 1}
    first, mended = stored(cast)
    for name in ("customer", "category", "purpose", "authority", "authority_stated", "source_system", "source_ref"):
        assert getattr(mended, name) == getattr(first, name)
    assert mended.valid_from == datetime(2024, 5, 4, tzinfo=UTC)
    assert bring(cast, content.replace("sure", "1"), "desk.csv", **said).counts == {"duplicate": 2}


def test_a_json_files_text_that_looks_like_a_number_stays_text(cast):
    refused = download(bring(cast, as_json([{"customer": "", "key": "postcode", "value": "10115"}]), "a.json"))
    bring(cast, refused.replace('customer.","",', 'customer.","K-1",'))
    assert [each.value for each in stored(cast)] == ["10115"]


def test_a_last_day_stays_included(cast):
    memory = {"id": "m-1", "memory": "Is away", "user_id": "NULL", "expiration_date": "2044-06-30"}
    bring(cast, download(bring(cast, as_json([memory]), "all.json")).replace("NULL", "K-1"))
    assert [(each.valid_until, each.authority) for each in stored(cast)] == [
        (datetime(2044, 7, 1, tzinfo=UTC), "model")
    ]
