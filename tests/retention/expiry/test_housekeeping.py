from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from records.credentials import issue_token
from records.customers.details import describe_customer
from records.models import Access, Customer, IdempotentReply, Token, Transcript
from records.models.transfer import ImportJob
from retention.forget import forget
from retention.holds import place_hold
from retention.models import SweepRun
from retention.models.erasure import PortalLink
from tests.retention.expiry.shortcuts import DAY, SECOND, add_policy, recalled, swept


def leave_things_behind(cast, api):
    api.agent.post("/cases/close", {"customer": "C-1", "case": "T-1"}, idempotency_key="once")
    recalled(cast.agent)
    issue_token("C-1", ttl_seconds=3600, actor=cast.agent)
    now, customer = timezone.now(), cast.customer()
    Transcript.objects.create(workspace=cast.workspace, customer=customer)
    PortalLink.objects.create(customer=customer, created_at=now, expires_at=now + 2 * DAY)


def test_each_leftover_goes_when_its_time_is_up(cast, api, clock):
    cast.write()
    leave_things_behind(cast, api)
    start = timezone.now()

    for age, models, kinds in [
        (DAY + timedelta(hours=1), [Token], ["tokens"]),
        (3 * DAY, [PortalLink], ["customer_links"]),
        (7 * DAY, [IdempotentReply, Transcript], ["idempotent_replies", "transcripts"]),
        (90 * DAY, [Access], ["access_logs"]),
    ]:
        clock.move_to(start + age - SECOND)
        assert swept(cast).cleared == {}
        clock.shift(SECOND)
        assert swept(cast).cleared == dict.fromkeys(kinds, 1)
        assert not any(model.objects.exists() for model in models)


def test_a_hold_keeps_the_customers_logs_and_transcripts_and_another_workspace_keeps_all(cast, api, outsider, clock):
    cast.write()
    leave_things_behind(cast, api)
    place_hold("A dispute", customer="C-1", actor=cast.operator)
    clock.shift(400 * DAY)

    assert swept(outsider).cleared == {}
    assert swept(cast).cleared.keys() == {"tokens", "customer_links", "idempotent_replies"}


def test_an_upload_that_nobody_imported_goes(cast, clock):
    job = ImportJob.objects.create(workspace=cast.workspace, author_kind="key", has_upload=True)
    default_storage.save(job.upload_name, ContentFile(b"customer,text"))
    assert (swept(cast).cleared, default_storage.exists(job.upload_name)) == ({}, True)
    clock.shift(DAY + SECOND)
    assert (swept(cast).cleared, default_storage.exists(job.upload_name)) == ({"import_files": 1}, False)


def test_a_customer_goes_with_their_last_record_and_may_come_back(cast, clock):
    add_policy(cast, authority="tool", max_age_days=1)
    cast.write("emptied")
    cast.write("remembered", authority="customer")
    for name in ("described", "held"):
        describe_customer(name, name="Zarina", actor=cast.agent)
    place_hold("A dispute", customer="held", actor=cast.operator)

    def left_after(days):
        clock.shift(days * DAY)
        swept(cast)
        return set(Customer.objects.values_list("external_id", flat=True))

    assert left_after(1) == {"remembered", "described", "held"}
    assert left_after(29) == {"remembered", "held"}
    assert [cast.write("emptied")] == recalled(cast.agent, "emptied")


def test_the_history_of_sweeps_is_kept_for_90_days(cast, clock):
    swept(cast)
    clock.shift(90 * DAY + SECOND)
    assert [swept(cast)] == list(SweepRun.objects.all())


@pytest.mark.parametrize(
    "text", ["Write to odile.b%40fernpost.example", "Call 020 7946 0958", "Mrs Brandvik came", "Сестра Марины Зотовой"]
)
def test_a_customer_stays_while_another_record_may_name_them(cast, clock, text):
    details = {"emails": ["odile.b@fernpost.example"], "phones": ["+44 20 7946 0958"], "aliases": ["Marina Zotova"]}
    describe_customer("C-1", name="Odile Brandvik", actor=cast.agent, **details)
    describe_customer("unnamed", name="Wendy Oyelaran", emails=["wendy@fernpost.example"], actor=cast.agent)
    mention = cast.write("C-2", authority="staff", text=text)
    clock.shift(31 * DAY)
    swept(cast)
    assert set(Customer.objects.values_list("external_id", flat=True)) == {"C-1", "C-2"}
    forget(mention.id, actor=cast.operator)
    swept(cast)
    assert not Customer.objects.filter(external_id="C-1").exists()
