from django.urls import reverse

from records.models import Purpose
from records.purposes import declare_purpose
from retention.consent import record_answer
from retention.restrictions import place_restriction
from tests.cast import days, exists

OFFERS = {"name": "Offers", "description": "Offers by mail", "basis": "consent"}


def test_declaring_says_first_how_many_records_would_leave_recall_or_come_back(scene):
    browser, new = scene.client("privacy_officer"), reverse("purposes:new")
    notes = {scene.write(purpose="offers"), scene.write(purpose="offers")}
    scene.write("C-2", purpose="offers", category="fact"), scene.write(None, purpose="offers", authority="system")
    asked = browser.post(new, OFFERS)
    assert "2 records would leave recall" in asked.text
    assert (Purpose.objects.count(), notes <= scene.recallable(purpose="offers")) == (0, True)

    saved = browser.post(new, OFFERS | {"previewed": asked.context["previewed"]}, follow=True)
    assert "Saved offers. 2 records left recall." in saved.text
    assert not notes & scene.recallable(purpose="offers")

    edit = reverse("purposes:edit", args=[Purpose.objects.get().id])
    with_the_old_preview = OFFERS | {"basis": "contract", "previewed": asked.context["previewed"]}
    assert "2 records would come back" in browser.post(edit, with_the_old_preview).text
    assert "declared already" in browser.post(new, OFFERS).text


def test_the_page_names_the_keys_that_may_write_general_too(scene):
    declare_purpose("offers", "consent", "Offers", actor=scene.system)
    declare_purpose("billing", "contract", "Invoices", actor=scene.system)
    wide = [scene.key("agent"), scene.key("source", purposes=["offers", "general"])]
    scene.key("reader"), scene.key("agent", purposes=["offers"]), scene.key("agent", purposes=["general"])
    (shown,) = scene.client().get(reverse("purposes:index")).context["evadable"]
    assert (shown.name, {key.id for key in shown.wide_keys}) == ("offers", {each.id for each in wide})


def test_a_no_says_what_it_forgets_and_an_old_one_changes_nothing(scene):
    purpose = declare_purpose("offers", "consent", "Offers", actor=scene.system)
    record_answer("C-1", "offers", True, "form", actor=scene.agent)
    note, browser = scene.write(purpose="offers"), scene.client("privacy_officer")
    url = reverse("customers:no", args=[note.customer_id, purpose.id])
    assert "This forgets 1 record at once" in browser.get(url).text
    old = browser.post(url, {"source": "A letter", "answered_at": days(-3).date()}, follow=True)
    assert ("a later answer stands" in old.text, exists(note)) == (True, True)
    today = browser.post(url, {"source": "A call", "answered_at": days(0).date()}, follow=True)
    assert ("deleted 1 record" in today.text, exists(note)) == (True, False)


def test_a_restricted_customers_pages_say_so_and_speak_of_no_hold(scene):
    note, browser = scene.write(), scene.client()
    scene.write("C-2"), place_restriction("C-1", "Contests the address", actor=scene.operator)
    assert "Contests the address" in browser.get(reverse("customers:detail", args=[note.customer_id])).text
    page = browser.get(reverse("records:detail", args=[note.id])).text
    assert "The customer is under a restriction." in page
    assert "Not while the customer is restricted" in page
    for wanted, listed in (("true", ["C-1"]), ("false", ["C-2"])):
        table = browser.get(reverse("customers:index"), {"restricted": wanted}).context["table"]
        assert [row.record.external_id for row in table.rows] == listed
