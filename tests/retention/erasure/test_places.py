"""Every text column is searched, and a person planted in all of them leaves no byte."""

import random

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection

from records.credentials import issue_token
from records.customers.cases import close_case
from records.db.deleted_bytes import TEXT_TYPES
from records.importing.jobs import upload_file
from records.models import ClosedCase, Field, Transcript
from records.models.columns import JSONText
from records.purposes import declare_purpose
from records.recall.answer import Question, recall
from records.recall.index import reindex_records
from records.review.quarantine import Criteria, open_quarantine
from records.tracing import in_run
from records.writing.fields import declare_field
from records.writing.sources import publish_source
from retention.access.forget_requests import ask_to_forget, decline
from retention.access.requests import open_access_request
from retention.access.withholding import withhold
from retention.bulk.rules import Fix
from retention.consent import record_answer
from retention.erasure.intake import open_erasure
from retention.erasure.places import EXCUSED, PLACES, RECORDS
from retention.expiry.policies import PolicyDraft, save_policy
from retention.holds import place_hold, release_hold
from retention.restrictions import lift_restriction, place_restriction
from tests.cast import days
from tests.retention.bulk.fixing import started
from tests.retention.erasure.dump import rows_holding, whole_database
from tests.retention.erasure.odile import ADDRESS, CERTAIN, DOUBTFUL, STRANGERS, WRAPPED, erase_ticking_all, meet

FORMS = [*(("", each, "") for each in (*CERTAIN, *DOUBTFUL)), *WRAPPED]
BRACKETS = [("", ""), ("<", ">"), ("«", "»"), ('"', '"'), ("[", "]"), ("**", "**"), ("?to=", "&x=1"), ("\t", "\n")]
TRACES = ("odile", "fernpost", "zotov", "зотов", "марин", "48201937", "91234567", "912 34 567", "брандвик")
SAFE_STRANGERS = [each for each in STRANGERS if not any(trace in each.lower() for trace in TRACES)]


def test_each_text_column_is_searched_or_excused():
    columns = {
        (model._meta.label, field.name)
        for label in ("records", "retention")
        for model in apps.get_app_config(label).get_models()
        for field in model._meta.concrete_fields
        if field.get_internal_type() in TEXT_TYPES and not field.choices
    }
    searched = {(place.model._meta.label, column) for place in PLACES for column in place.columns}
    excused = {(model, each) for group in EXCUSED.values() for model, names in group.items() for each in names.split()}
    assert columns - searched == excused


def fill_every_place(cast):
    """Gives each place a row that is not hers."""
    operator = cast.operator
    for _ in range(8):
        cast.write("C-2", key="k", value=random.random())
    recall(Question(customer="C-2", query="k"), actor=in_run(cast.agent, "C-2", "chat-1"))
    issue_token("C-2", purpose="general", actor=cast.agent), close_case("C-2", "done", actor=cast.agent)
    Transcript.objects.create(workspace=cast.workspace, customer=cast.customer("C-2"), next_attempt_at=days(1))
    release_hold(place_hold("Claim", customer="C-2", actor=operator).id, actor=operator)
    open_quarantine(Criteria(source_system="nowhere"), "Odd", actor=operator)
    started(cast, Fix("correct", "absent", "missing"))
    declare_field("size", {"type": "string"}, "low", actor=operator)
    save_policy(PolicyDraft(name="Short", purpose="none", max_age_days=9), actor=operator)
    publish_source("crm", "terms", "1", actor=cast.source)
    declare_purpose("offers", "consent", "Offers by mail", actor=operator)
    record_answer("C-2", "offers", True, "form", actor=operator)
    lift_restriction(place_restriction("C-2", "Contested", actor=operator).id, actor=operator)
    open_erasure(["C-2"], "gdpr", actor=operator)
    access, record = open_access_request("C-2", "gdpr", actor=operator), cast.customer("C-2").records.first()
    withhold(access.id, record.id, "Names another", actor=operator)
    ask_to_forget(record.id, "gdpr", actor=operator), decline(record.id, "Needed", actor=operator)


def shaped(field, text):
    if not isinstance(field, JSONText):
        return text
    return [text] if field.default is list else {"description": text}


def sentence(chance, limit):
    """A stranger's words around one form of her, and the same as it should be left."""
    while True:
        (before, form, after), (left, right) = chance.choice(FORMS), chance.choice(BRACKETS)
        start, end = f"{chance.choice(SAFE_STRANGERS)} and then {left}{before}", f"{after}{right} as {chance.random()}"
        if len(start + form + end) <= (limit or 1000):
            return start + form + end, f"{start}[redacted]{end}"


@pytest.mark.parametrize("seed", range(5))
def test_planted_in_every_column_and_file_she_leaves_no_byte_and_others_words_stay(cast, seed, settings, tmp_path):
    settings.STORAGES = settings.STORAGES | {
        "default": settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path}}
    }
    chance, expected = random.Random(seed), {}
    meet(cast), fill_every_place(cast)
    for place in PLACES:
        rows = place.rows(cast.workspace)
        assert rows.exists(), f"fill_every_place makes no {place.name}"
        for row in rows:
            for field in map(place.model._meta.get_field, place.columns):
                planted, left = sentence(chance, field.max_length)
                rows.filter(pk=row.pk).update(**{field.name: shaped(field, planted)})
                expected[place, row.pk, field.name] = shaped(field, left)
    reindex_records(list(RECORDS.rows(cast.workspace)))
    for form in [*chance.sample(CERTAIN, 3), *chance.sample(DOUBTFUL[:3] + DOUBTFUL[6:20], 3)]:
        upload_file(ContentFile(f'customer,text\nC-2,"we met {form} there"\n'.encode(), "a.csv"), actor=cast.operator)
    innocent = f"customer,text\nC-2,{chance.choice(SAFE_STRANGERS)}\n".encode()
    kept = upload_file(ContentFile(innocent, "b.csv"), actor=cast.operator)
    assert len({table for table, _ in rows_holding(whole_database(connection), *TRACES)}) > len(PLACES) / 2

    erase_ticking_all(cast)

    assert rows_holding(whole_database(connection), *TRACES) == []
    assert [each.read_bytes() for each in tmp_path.glob("imports/*")] == [innocent]
    assert default_storage.exists(kept.upload_name)
    now = {key: getattr(key[0].model.objects.get(pk=key[1]), key[2]) for key in expected}
    assert now == expected


def test_names_that_had_to_differ_still_do(cast):
    meet(cast), cast.write("C-2")
    for name in (ADDRESS, ADDRESS.upper()):
        close_case("C-2", name, actor=cast.agent), declare_field(name, {}, "low", actor=cast.operator)
    erase_ticking_all(cast)
    names = [*ClosedCase.objects.values_list("name", flat=True), *Field.objects.values_list("key", flat=True)]
    assert [each[:10] for each in names] == ["[redacted]"] * 4


def test_a_schema_that_a_cut_would_break_is_emptied(cast):
    meet(cast)
    declare_field("dial", {"type": "integer", "maximum": 91234567}, "low", actor=cast.operator)
    erase_ticking_all(cast)
    assert Field.objects.get().schema == {}
    assert cast.write("C-2", key="dial", value=5).value == 5
