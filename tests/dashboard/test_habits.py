"""Double clicks, reloads and old tabs, beyond what test_every_form.py asks of each form."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import timedelta
from threading import Event

import pytest
import time_machine
from django.db import OperationalError, connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from memory_admin.accounts import notes
from memory_admin.accounts.invitations import invite, withdraw_invitation
from memory_admin.accounts.models import SealedNote
from memory_admin.dashboard.settings import keys
from records import change
from records.db.waiting import Wait, waiting_at_most
from records.writing.fields import declare_field
from tests.accounts.shortcuts import EMAIL, PASSWORD, ada, code_for, is_in, signed_in
from tests.cast import days
from tests.dashboard.filling import form_on, forms_on
from tests.dashboard.reading import words
from tests.records.importing.files import checked
from tests.rows import stored_rows


def secrets_in(page):
    return set(re.findall(r"mak_\w{20,}", page.text))


def key_form(scene, browser):
    return form_on(browser.get(scene.url("settings:key_new"))).typed({"name": "CRM"})


def copy_of(browser):
    """The same browser, before a reply has changed its cookies."""
    twin = Client()
    twin.cookies = deepcopy(browser.cookies)
    return twin


@pytest.mark.django_db(transaction=True)
def test_two_copies_at_the_same_moment_make_one_key_and_both_lead_to_it(scene, monkeypatch):
    browser, second_waits = scene.client(), Event()
    form, create_key, go_on = key_form(scene, browser), keys.create_key, Wait.go_on

    def slow_create_key(*args, **kwargs):
        second_waits.wait(3)
        return create_key(*args, **kwargs)

    def send(twin):
        try:
            return secrets_in(form.send(twin, follow=True))
        finally:
            connection.close()

    monkeypatch.setattr(keys, "create_key", slow_create_key)
    monkeypatch.setattr(Wait, "go_on", lambda wait: (second_waits.set(), go_on(wait)))
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(send, [copy_of(browser), copy_of(browser)])
    assert (scene.workspace.keys.count(), len(first), first) == (1, 1, second)


def test_a_secret_is_shown_once_to_its_maker_and_is_stored_nowhere(scene):
    browser = scene.client()
    form = key_form(scene, browser)
    page = form.send(browser).url
    other_session = scene.client()
    other_session.cookies["result"] = browser.cookies["result"].value
    assert secrets_in(other_session.get(page)) == set()
    (secret,) = secrets_in(browser.get(page))
    assert secrets_in(browser.get(page)) == set()
    assert secret not in f"{browser.cookies}{list(SealedNote.objects.values())}"

    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        late = form.send(browser, follow=True)
    assert (secrets_in(late), "had been sent already" in words(late)) == (set(), True)
    assert scene.workspace.keys.count() == 1
    key_form(scene, browser).send(browser)
    assert scene.workspace.keys.count() == 2

    with time_machine.travel(days(2)):
        notes.discard_expired()
    assert not SealedNote.objects.exists()


def test_a_copy_of_a_form_whose_server_died_is_not_carried_out(scene, monkeypatch):
    browser = scene.client()
    form = key_form(scene, browser)
    with monkeypatch.context() as patch:
        patch.setattr(notes, "fill", lambda *note: None)
        form.send(browser)
    with waiting_at_most(0):
        assert form.send(browser).status_code == 409
    assert scene.workspace.keys.count() == 1


def test_a_form_that_met_an_outage_says_nothing_of_success_and_can_be_sent_again(scene, monkeypatch):
    def fail(*_):
        raise OperationalError

    browser = scene.client()
    browser.raise_request_exception = False
    form = form_on(browser.get(scene.url("settings:workspace"))).typed({"name": "Renamed"})
    with monkeypatch.context() as patch:
        patch.setattr(change, "_extending_chain", fail)
        assert form.send(browser).status_code == 503
    assert "Saved" not in words(browser.get(scene.url("settings:workspace")))
    assert "Saved" in words(form.send(browser, follow=True))


def test_a_double_click_signs_in_although_the_first_reply_is_dropped(scene):
    ada(scene.workspace)
    browser = Client()
    form = form_on(browser.get(reverse("account_login"))).typed({"login": EMAIL, "password": PASSWORD})
    form.send(copy_of(browser))
    form.send(browser)
    assert is_in(browser)


def test_the_two_step_secret_outlives_a_reload_and_is_not_offered_again_once_used(scene):
    browser, set_up = signed_in(ada(scene.workspace)), reverse("mfa_activate_totp")
    scanned = browser.get(set_up).context["form"].secret
    assert browser.get(set_up).context["form"].secret == scanned
    assert browser.post(set_up, {"code": code_for(scanned)}).status_code == 302
    browser.post(reverse("mfa_deactivate_totp"))
    assert browser.get(set_up).context["form"].secret != scanned


def test_a_conflict_names_what_changed_and_saving_again_keeps_both_changes(scene):
    browser = scene.client()
    form = form_on(browser.get(scene.url("settings:workspace"))).typed({"name": "Mine", "screened_terms": "a\r\nb"})
    form.typed({"name": "Theirs", "time_zone": "Asia/Dushanbe", "screened_terms": ""}).send(browser)
    conflict = form.send(browser)
    assert "Name is now “Theirs”. Saving replaces that with yours. Time zone is now “Asia/Dushanbe”." in words(conflict)
    form_on(conflict).send(browser)
    saved = scene.workspace
    saved.refresh_from_db()
    assert (saved.name, saved.time_zone, saved.screened_terms) == ("Mine", "Asia/Dushanbe", ["a", "b"])


@pytest.mark.parametrize("meanwhile", ["withdrawn", "lowered"])
def test_renew_in_an_old_tab_does_not_bring_an_invitation_back(scene, meanwhile):
    browser, invitation = scene.client(), invite(EMAIL, "administrator", actor=scene.actor())[0]
    renew = next(form for form in forms_on(browser.get(scene.url("settings:team"))) if "/invit" in form.action)
    if meanwhile == "withdrawn":
        withdraw_invitation(invitation.id, actor=scene.actor())
    else:
        invite(EMAIL, "viewer", actor=scene.actor())
    before = stored_rows()
    assert (renew.send(browser).status_code, stored_rows()) == (404, before)


@pytest.mark.parametrize("page", ["settings:field", "settings:member"])
def test_remove_in_an_old_tab_spares_what_was_changed_meanwhile(scene, page):
    browser, field = scene.client(), declare_field("size", {"type": "string"}, "low", actor=scene.actor())
    address = scene.url(page, field.id if page == "settings:field" else scene.member("viewer").user_id)

    def remove_button():
        return next(form for form in forms_on(browser.get(address)) if form.action.endswith("/remove/"))

    old = remove_button()
    form_on(browser.get(address)).typed({"consequence": "high", "role": "reviewer"}).send(browser)
    refused = old.send(browser, headers={"referer": address}, follow=True)
    assert browser.get(address).status_code == 200
    assert "changed after you opened it" in words(refused)
    remove_button().send(browser)
    assert browser.get(address).status_code == 404


def test_an_import_starts_only_from_the_dry_run_that_its_tab_showed(scene):
    browser, job = scene.client(), checked(scene.actor(), "customer,text\nC-1,Likes tea\n")

    def start_button():
        return next(
            form for form in forms_on(browser.get(scene.url("imports:detail", job.id))) if "start" in form.action
        )

    old = start_button()
    type(job).objects.update(options=job.options | {"purpose": "sales"})
    old.send(browser)
    job.refresh_from_db()
    assert job.state == "checked"
    start_button().send(browser)
    job.refresh_from_db()
    assert job.state == "importing"


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"text": "Away", "category": "instruction"}, "needs “Valid until”"),
        ({}, "A record needs “What to remember” or “Value”"),
    ],
)
def test_an_error_names_fields_by_their_labels(scene, typed, error):
    browser = scene.client()
    form = form_on(browser.get(scene.url("records:new"))).filled().typed({"about": "new", "customer": "C-9", **typed})
    assert error in words(form.send(browser))
