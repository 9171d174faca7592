"""A reason is kept with its record, and only a label masks it."""

import pytest

from tests.retention.bulk.fixing import finished, started

REASON = "She has epilepsy"


def labels_of(api, record):
    return api.operator.get(f"/records/{record['id']}")["sensitive"]


def test_the_reason_for_a_correction_labels_it(api):
    old = api.agent.write(text="Needs a ramp")

    new = api.operator.post(f"/records/{old['id']}/correct", {"text": "Needs a lift", "reason": REASON}, 201)

    assert labels_of(api, new) == ["health"]


def test_the_reason_for_a_rejection_labels_it(api):
    record = api.agent.write(text="Drives at night", authority="model", category="fact")

    api.operator.post(f"/records/{record['id']}/reject", {"reason": REASON})

    assert labels_of(api, record) == ["health"]


def test_the_reason_for_a_correction_in_bulk_labels_each_record(cast):
    cast.write(text="Lives in Elder Street")

    finished(started(cast, reason=REASON))

    assert [(each.note, each.sensitive) for each in cast.recallable()] == [(REASON, ["health"])]


@pytest.mark.parametrize(("reason", "code"), [("Paid by 4111 1111 1111 1111", "card_number"), (REASON, "sensitive")])
def test_a_reason_is_refused_for_what_a_record_would_be(api, reason, code):
    api.operator.put("/sensitive/health", {"action": "refuse"})
    old, waiting = api.agent.write(text="Needs a ramp"), api.agent.write(authority="model", category="fact")
    fix = {"records": [old["id"]], "action": "correct", "find": "ramp", "replace": "lift"}
    for path, body in {
        "/records/bulk": fix | {"digest": api.operator.post("/records/bulk/preview", fix)["digest"]},
        f"/records/{old['id']}/correct": {"text": "Needs a lift"},
        f"/records/{waiting['id']}/reject": {},
    }.items():
        refusal = api.operator.post(path, body | {"reason": reason}, 422)
        assert (refusal["code"], refusal["field"]) == (code, "reason")
