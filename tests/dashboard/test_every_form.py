"""What holds for every form that changes something. They are found on the pages, which cover the whole URL conf."""

from contextlib import contextmanager
from copy import deepcopy

from django.conf import settings
from django.db import connection
from django.urls import resolve

from memory_admin.accounts.actions import add_member
from memory_admin.addresses import WORKSPACE_PART
from tests.dashboard.filling import Control, Form, forms_on
from tests.dashboard.test_every_page import every_area, rolled_back
from tests.pages import area
from tests.rows import stored_rows

# Each download is a disclosure with an event of its own, and the review queue's script gets JSON.
NO_REDIRECT = {
    "imports:export_records",
    "imports:export_workspace",
    "portal:download",
    "review:decide",
    "review:decide_groups",
    "review:decide_pairs",
    "review:decide_spot_checks",
}
CHANGE_NOTHING = {"audit:verify", "records:mask", "requests:check_receipt"}
NEED_A_RESTORE = {"audit:confirm_restore", "retention:unpause"}
ABOUT_EVERY_WORKSPACE = {"settings:account"}
KNOWN_TO_EDIT = {  # only to show that the walk does find such forms
    *("settings:workspace", "settings:field", "settings:index", "settings:member", "settings:account"),
    *("retention:policy", "retention:defaults", "retention:schedule", "customers:edit"),
}
FIELDS_TRIED = 3


def effects():
    """The rows, and the jobs that wait for the commit."""
    return stored_rows() | {f"job {number}" for number in range(len(connection.run_on_commit))}


def route(address):
    return resolve(WORKSPACE_PART.sub("", address.partition("?")[0]))


def is_our_form(visit):
    view = getattr(route(visit.url).func, "view_class", object)
    return hasattr(view, "post") and view.__module__.startswith(("memory_admin.dashboard", "memory_admin.portal"))


class Walk:
    def __init__(self, scene, other):
        self.browser, self.other = scene.client(), other
        self.acted, self.found_stale = set(), set()

    @contextmanager
    def undone(self):
        cookies = deepcopy(self.browser.cookies)
        with rolled_back():
            yield
        self.browser.cookies = cookies

    def save(self, form, before):
        """Sends it, and confirms a preview if one follows. Returns what was sent last, its reply and the rows."""
        reply = form.send(self.browser)
        rows = effects()
        if rows == before and 'id="conflict"' not in reply.getvalue().decode(errors="replace"):
            for step in forms_on(reply):
                if step.action == form.action and step.button and step.button != form.button:
                    return step, step.send(self.browser), effects()
        return form, reply, rows

    def try_form(self, opened, example, page=None):
        """Changes one field after another, and then none, until the form acts."""
        name, form = route(opened.action).view_name, opened.typed(example).filled()
        if name in NO_REDIRECT or (name, *form.button) in self.acted:
            return
        before = effects()
        prefilled_first = sorted(opened.shown, key=lambda field: not any(opened.shown[field]))
        for field in [*prefilled_first[:FIELDS_TRIED], None]:
            mine, theirs = (form.typed({field: opened.controls[field].varied(n)}) if field else form for n in (1, 2))
            with self.undone():
                self.browser.get(self.other.url("account_change_password"))  # another tab
                sent, reply, after = self.save(mine, before)
                is_a_wrong_guess = any(row.startswith("records_refusaltally") for row in after - before)
                if after != before and not is_a_wrong_guess:
                    self.check_workspace(name, before ^ after)
                    self.check_repeat(name, sent, reply, after)
                    if field and opened.shown[field] != mine.shown[field] == self.shown_anew(page, form, field):
                        self.check_stale(name, opened, theirs, field)
                    self.acted |= {(name, *form.button), name}
                    return

    def check_workspace(self, name, changed):
        theirs = [row for row in changed if self.other.workspace.id.hex in row.replace("-", "")]
        assert not theirs or name in ABOUT_EVERY_WORKSPACE, f"{name} acted in another tab's workspace"

    def check_repeat(self, name, sent, reply, after):
        again = sent.send(self.browser)
        assert effects() == after, f"{name} acted twice"
        assert (reply.status_code, again.status_code) == (302, 302), f"{name} does not end in a redirect"
        assert again["Location"] == reply["Location"], name

    def shown_anew(self, page, form, field):
        """A form that opens with what it has saved is one that edits."""
        anew = (each for each in forms_on(self.browser.get(page)) if each.action == form.action)
        return next((each.shown.get(field) for each in anew), None)

    def check_stale(self, name, opened, old, field):
        after = effects()
        _, reply, rows = self.save(old, after)
        assert rows == after, f"{name} overwrote what changed after it was opened"
        assert "changed after you opened it" in reply.text, name
        kept = next(each for each in forms_on(reply) if each.action == old.action)
        assert kept.shown[field] == old.shown[field] or old.shown[field] == opened.shown[field], name
        self.found_stale.add(name)

    def try_page(self, visit, examples):
        page = self.browser.get(visit.url)
        for form in forms_on(page):
            if example := examples.get(route(form.action).view_name):
                self.try_form(form, example, page.wsgi_request.get_full_path())
            self.try_form(form, {}, page.wsgi_request.get_full_path())

    def try_example(self, visit):
        """For a form that no page offers in this scene."""
        if visit.name not in self.acted:
            sent = visit.post | {"csrfmiddlewaretoken": self.browser.cookies[settings.CSRF_COOKIE_NAME].value}
            controls = {name: Control("hidden", values=each) for name, each in sent.items()}
            self.try_form(Form(visit.url, controls, {}), {})


@every_area
def test_a_form_acts_once_in_its_own_workspace_and_not_when_stale(scene, outsider, name, monkeypatch):
    if name == "requests":
        monkeypatch.setattr(settings, "EMAIL_URL", "memorymail://")  # notices need mail
    visits = area(name).visits(scene)
    add_member(outsider.workspace, scene.member().user.email, "administrator")
    outsider.write()
    walk, examples = Walk(scene, outsider), {each.name: each.post for each in visits if each.post}
    for visit in visits:
        if visit.post is None and visit.is_page:
            walk.try_page(visit, examples)
    for visit in visits:
        if visit.post is not None:
            walk.try_example(visit)

    forms = {visit.name for visit in visits if is_our_form(visit)} - NO_REDIRECT - CHANGE_NOTHING - NEED_A_RESTORE
    assert forms - walk.acted == set(), "these never acted: give each a Visit whose `post` it accepts"
    assert forms & KNOWN_TO_EDIT <= walk.found_stale
