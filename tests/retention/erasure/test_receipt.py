import json
from datetime import date

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from records.errors import Invalid
from retention.erasure import signing
from tests.cast import days
from tests.erasing import EMAIL, PHONE, describe, erase


@pytest.fixture
def receipt(cast):
    cast.write()
    describe(cast)
    return erase(cast).receipt


def test_any_changed_byte_fails_verification(receipt):
    raw, key = json.dumps(receipt, indent=2).encode(), signing.public_key(settings.RECEIPT_KEY)
    assert signing.verify(raw, key) == receipt
    for position, byte in enumerate(raw):
        for other in (byte ^ 1, byte ^ 0x20):  # its neighbour, and its other case
            with pytest.raises(Invalid):
                signing.verify(raw[:position] + bytes([other]) + raw[position + 1 :], key)


def test_the_command_passes_only_what_the_trusted_key_signed(receipt, tmp_path, capsys):
    def verify(text, *options):
        (tmp_path / "receipt.json").write_text(text)
        call_command("verify_receipt", tmp_path / "receipt.json", *options)

    verify(json.dumps(receipt))
    assert "1 record erased" in capsys.readouterr().out
    facts = {name: part for name, part in receipt.items() if name != "signature"}
    forged = json.dumps(signing.sign(facts, "11" * 32))
    verify(forged, "--public-key", signing.public_key("11" * 32))
    for text, cause in (
        (forged, "another key"),
        (json.dumps(receipt | {"status": "held"}), "was changed"),
        (json.dumps(receipt | {"note": "added"}), "was changed"),
        ('{"status": "held", ' + json.dumps(receipt)[1:], "not a receipt"),
        (json.dumps(facts), "not a receipt"),
        ("[]", "not a receipt"),
        ("[" * 100_000, "not a receipt"),
        (" " * 2_000_000, "is over"),
    ):
        with pytest.raises(CommandError, match=cause):
            verify(text)
    with pytest.raises(CommandError, match="64 hex"):
        verify(json.dumps(receipt | {"public_key": "zz"}), "--public-key", "zz")


def test_the_published_key_verifies_a_receipt_without_our_code(receipt):
    key = load_pem_public_key(Client().get("/api/v1/receipt-key").json()["pem"].encode())
    signature = bytes.fromhex(receipt.pop("signature"))
    key.verify(signature, json.dumps(receipt, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode())


def test_it_names_nobody_and_is_found_by_id_address_or_number(receipt, api):
    assert not any(word in json.dumps(receipt).lower() for word in ('"c-1"', "dilnoza", "7946 0958"))
    for term in ("C-1", EMAIL.upper(), PHONE.replace("+44 ", "0"), receipt["id"][-8:].upper()):
        assert [each["id"] for each in api.operator.get(f"/erasures?q={term}")["results"]] == [receipt["id"]]
    assert api.operator.get("/erasures?q=C-2")["results"] == []


def test_it_says_what_remains(cast):
    cast.write()
    cast.workspace.backup_lifetime_days = 35
    cast.workspace.save(update_fields=["backup_lifetime_days"])
    receipt = erase(cast).receipt
    remains = {line["code"]: line for line in receipt["remains"]}
    of_postgresql = {"postgresql_dead_rows", "postgresql_log"} if connection.vendor == "postgresql" else set()
    assert set(remains) == {"no_outside_copies", "backups", "fingerprints"} | of_postgresql
    assert abs(date.fromisoformat(remains["backups"]["until"]) - days(35).date()).days <= 1
    assert receipt["outside_copies"] == {"declared": False, "copies": []}
    assert set(receipt["check"]["found"].values()) == {0}
