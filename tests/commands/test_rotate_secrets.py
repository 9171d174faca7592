"""`rotate_secrets` in one process. `restart` reads the secrets again and does what a start does."""

import io
import json
import shutil

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from memory_admin import startup
from memory_admin.home import SECRET_NAMES, create_secret, read_secret
from memory_admin.management.commands import rotate_secrets
from records.errors import NotFound
from retention.access.portal_links import issue_link, open_link, secret_of
from retention.erasure import signing
from retention.models.erasure import ErasureRequest
from tests.accounts.shortcuts import ada, choose_password, code_for, is_in, opens, reset_link, signed_in, turn_on_totp
from tests.erasing import erase
from tests.retention.backups.conftest import after_the_backup, backend, ledger, uncompacted  # noqa: F401

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def restart(settings, tmp_path, monkeypatch, ledger, run_jobs, scene):
    settings.HOME = tmp_path / "home"
    settings.HOME.mkdir()
    monkeypatch.setattr(startup.connections, "close_all", lambda: None)
    for name in SECRET_NAMES:
        monkeypatch.delenv(f"MEMORY_ADMIN_{name.upper()}")
        create_secret(settings.HOME, name)

    def restart():
        run_jobs()
        for name in SECRET_NAMES:
            setattr(settings, name.upper(), read_secret(settings.HOME, name))
        startup.prepare_to_start()

    restart()
    return restart


@pytest.fixture
def verifies(tmp_path, scene):
    """By the command and on the page alike."""

    def verifies(receipt):
        (path := tmp_path / "receipt.json").write_text(json.dumps(receipt))
        with path.open("rb") as file:
            on_page = "signature is good" in scene.client().post(reverse("requests:check_receipt"), {"file": file}).text
        try:
            call_command("verify_receipt", path, stdout=io.StringIO())
        except CommandError:
            assert not on_page
        else:
            assert on_page
        return on_page

    return verifies


def rotate():
    call_command("rotate_secrets", stdout=(printed := io.StringIO()))
    return printed.getvalue()


def receipt_for(cast, customer):
    cast.write(customer=customer)
    return erase(cast, customer).receipt


def forged(receipt, key, **changes):
    facts = {name: part for name, part in receipt.items() if name != "signature"}
    return signing.sign(facts | changes, key)


def test_second_factors_still_work_and_what_the_old_secret_opened_is_shut(scene, settings, restart, tmp_path):
    user = ada(scene.workspace)
    codes, session = turn_on_totp(user), signed_in(user)
    link, (page, page_secret) = (
        reset_link(scene.client(), user),
        issue_link(scene.write().customer_id, actor=scene.actor()),
    )
    old = [settings.SECRET_KEY, settings.RECEIPT_KEY]
    printed = rotate()
    for _ in ("while a process still has the old secret", "after its restart"):
        assert (is_in(session), choose_password(link)) == (False, False)
        for secret in (page_secret, secret_of(page.id)):
            with pytest.raises(NotFound):
                open_link(secret)
        restart()
    assert (opens(), opens(code=code_for()), opens(code=codes[0])) == (False, True, True)
    everything = printed + "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert [each for each in old if each in everything] == []
    assert scene.workspace.audit_events.filter(action="secrets.rotated").count() == 1


def test_earlier_receipts_verify_and_a_retired_key_signs_no_new_one(cast, settings, restart, verifies):
    receipts, keys = [], []
    for customer in ("C-1", "C-2"):
        receipts.append(receipt_for(cast, customer))
        keys.append(settings.RECEIPT_KEY)
        rotate()
        restart()
    assert all(map(verifies, [*receipts, receipt_for(cast, "C-3")]))
    for changes in ({"status": "held"}, {"id": "none"}, {"workspace": []}):
        assert not verifies(forged(receipts[0], keys[0], **changes))
    assert not verifies(forged(receipts[0], keys[1]))
    assert set(Client().get("/api/v1/receipt-key").json()["retired"]) == set(map(signing.public_key, keys))

    ErasureRequest.objects.update(receipt={})  # as for an interim receipt, which only the ledger keeps
    assert verifies(receipts[0])


@pytest.mark.parametrize("given", [SECRET_NAMES, SECRET_NAMES[:1]])
def test_secrets_from_the_environment_are_replaced_by_given_ones(scene, settings, restart, monkeypatch, given):
    turn_on_totp(ada(scene.workspace))
    for name in given:
        monkeypatch.setenv(f"MEMORY_ADMIN_{name.upper()}", getattr(settings, name.upper()))
        (settings.HOME / name).unlink()
    for value, reason in (
        ("", "MEMORY_ADMIN_NEW_SECRET_KEY"),
        ("short", "64 hex|50 char"),
        (settings.SECRET_KEY, "used"),
    ):
        for name in given:
            monkeypatch.setenv(f"MEMORY_ADMIN_NEW_{name.upper()}", value)
        with pytest.raises(CommandError, match=reason):
            rotate()
        restart()
    new = dict(zip(given, ("12" * 32, "34" * 32), strict=False))
    for name, value in new.items():
        monkeypatch.setenv(f"MEMORY_ADMIN_NEW_{name.upper()}", value)
    assert "Give MEMORY_ADMIN_SECRET_KEY its new value" in rotate()
    with pytest.raises(CommandError, match="not the secret_key"):
        restart()
    rotate()
    for name, value in new.items():
        monkeypatch.setenv(f"MEMORY_ADMIN_{name.upper()}", value)
    restart()
    assert opens(code=code_for())
    assert [name for name in given if list(settings.HOME.glob(f"{name}*"))] == []


@pytest.mark.parametrize(
    ("step", "calls"), [("create_secret", 1), ("rotate", 0), ("rename_durably", 0), ("rename_durably", 1)]
)
def test_an_interrupted_rotation_is_finished_by_running_it_again(scene, settings, restart, monkeypatch, step, calls):
    turn_on_totp(ada(scene.workspace))
    old, real, left = {settings.SECRET_KEY, settings.RECEIPT_KEY}, getattr(rotate_secrets, step), iter(range(calls))

    def dying(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rotate_secrets, step, dying)
        with pytest.raises(KeyboardInterrupt):
            rotate()
    if step == "rename_durably":
        with pytest.raises(CommandError, match="was interrupted"):
            restart()
    else:
        restart()
    rotate()
    restart()
    assert not old & {settings.SECRET_KEY, settings.RECEIPT_KEY}
    assert opens(code=code_for())


@pytest.mark.parametrize("with_its_home", [False, True])
def test_a_backup_from_before_two_rotations(cast, scene, settings, restart, after_the_backup, verifies, with_its_home):
    user = ada(scene.workspace)
    turn_on_totp(user)
    session, receipts, leaked = signed_in(user), [receipt_for(cast, "C-1")], settings.RECEIPT_KEY
    backup = shutil.copytree(settings.HOME, settings.HOME.with_name("backup"))
    with after_the_backup():
        for customer in ("C-2", "C-3"):
            rotate()
            restart()
            receipts.append(receipt_for(cast, customer))
    if with_its_home:
        shutil.copytree(backup, settings.HOME, dirs_exist_ok=True)
        for _ in range(2):
            with pytest.raises(CommandError, match="may have leaked"):
                restart()
        rotate()
    restart()
    assert (is_in(session), opens(code=code_for())) == (False, True)
    assert all(map(verifies, receipts))
    assert not verifies(forged(receipts[0], leaked, status="held"))
