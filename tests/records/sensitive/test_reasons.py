"""A reason is kept with its record, and only a label masks it."""

import importlib
import inspect
import pkgutil
from unittest.mock import Mock

import pytest

import records
import retention
from records.errors import Problem
from records.review.quarantine import Criteria
from records.sensitive.choices import set_sensitive_actions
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


def actions_with_a_reason():
    for package in (records, retention):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for name, action in inspect.getmembers(importlib.import_module(found.name), inspect.isfunction):
                parameters = inspect.signature(action).parameters
                is_offered = action.__module__ == found.name and not name.startswith("_")
                if is_offered and "actor" in parameters and {"reason", "note"} & set(parameters):
                    yield action


@pytest.mark.parametrize("reason", ["Paid by 4111 1111 1111 1111", REASON])
def test_no_action_takes_such_a_reason(cast, reason):
    set_sensitive_actions({"health": "refuse"}, actor=cast.operator)
    cast.workspace.refresh_from_db()
    note = cast.write()
    given = {"reason": reason, "note": reason, "actor": cast.system, "customer": "C-1", "days": 1, "ids": [note.id]}
    given |= {"criteria": Criteria(source_system="chat"), "preview": Mock()}
    answers = {}
    for action in actions_with_a_reason():
        parameters = inspect.signature(action).parameters.values()
        wanted = [each.name for each in parameters if each.name in given or each.default is each.empty]
        try:
            answers[action.__name__] = action(**{name: given.get(name, note.id) for name in wanted})
        except Problem as problem:
            answers[action.__name__] = problem.field
    assert len(answers) > 10
    assert {name: answer for name, answer in answers.items() if answer not in ("reason", "note")} == {}
