from datetime import timedelta

import pytest
from django.utils import timezone

from memory_admin.demo.clock import at, play
from memory_admin.demo.company import Company
from memory_admin.demo.consents import contested_record, offers
from memory_admin.demo.notes import free_text, untidy_notes
from records.models import Consent, Customer, Record
from records.tidy.pairs import waiting
from tests.installation import Installation


@pytest.mark.process
def test_the_demo_leaves_a_home_that_is_not_its_own(tmp_path):
    (tmp_path / "memory.sqlite3").write_text("real")
    refusal = Installation(tmp_path).run(
        "demo", "--reset", "--port", 0, check=False, MEMORY_ADMIN_DEMO_HOME=str(tmp_path)
    )
    assert "is in use" in refusal.stderr
    assert (tmp_path / "memory.sqlite3").read_text() == "real"


def test_stories_are_stored_in_order_and_in_the_past(cast):
    today, written = timezone.now(), []

    def story(*days):
        for ago in days:
            yield ago
            written.append(cast.write(f"C-{ago}").customer)

    play([story(30, 2), story(10)], today)
    assert [round((today - each.created_at) / timedelta(days=1)) for each in written] == [30, 10, 2]
    assert timezone.now() > today


def test_the_stories_of_free_text_end_with_questions_for_a_reviewer(db):
    with at(timezone.now() - timedelta(days=60)):
        company = Company("a password for the demo")
    play([free_text(company), untidy_notes(company)], timezone.now())
    assert [each.verdict for each in waiting(company.workspace)] == ["same", "outdated", "outdated"]
    records = Record.objects.all()
    assert sorted(each.reasons[0] for each in records.with_status("candidate")) == ["forgotten_before", "outdating"]
    assert ["Ghent" in each.text for each in records.with_status("superseded")] == [True]
    assert records.filter(text__contains="invoices").count() == 3


def test_the_stories_of_consent_end_with_a_withdrawal_an_objection_and_a_restriction(db):
    with at(timezone.now() - timedelta(days=120)):
        company = Company("a password for the demo")
    play([offers(company), contested_record(company)], timezone.now())
    refused = Consent.objects.filter(stands=True, given=False).values_list("customer__external_id", "purpose__name")
    assert set(refused) == {("C-4002", "marketing"), ("C-4003", "research")}
    assert [Record.objects.filter(purpose=each).count() for each in ("marketing", "research", "fraud")] == [2, 2, 1]
    assert Customer.objects.exclude(paused_at=None).get().records.count() == 2
