"""A reason is kept with its record, and only a label masks it."""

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
