"""Task state: expected versions, schema versions and migrations."""

import pytest

from tests.api.caller import at_once, record

STATE = {"category": "task_state", "key": "return", "case": "t-1"}
FIRST = {"type": "object", "required": ["step"], "properties": {"step": {"type": "string"}}}
SECOND = {"type": "object", "required": ["stage"], "properties": {"stage": {"enum": ["opened", "labelled"]}}}
RENAME = [{"op": "move", "from": "/step", "path": "/stage"}]


@pytest.fixture(autouse=True)
def _declared(api):
    declare(api, FIRST)


def declare(api, schema, status=200, **more):
    return api.operator.put("/fields/return", {"schema": schema, "consequence": "low"} | more, status)


def current(api, customer="C-1"):
    (state,) = api.agent.recall(customer, case="t-1", key="return")
    return state


def test_a_write_that_expects_a_replaced_version_is_a_conflict(api):
    first = api.agent.write(**STATE, value={"step": "opened"}, if_absent=True)
    second = api.agent.write(**STATE, value={"step": "labelled"}, replaces=first["id"])
    assert api.agent.write(**STATE, value={"step": "late"}, replaces=first["id"], status=409)["code"] == "not_current"
    assert api.agent.write(**STATE, value={"step": "anew"}, if_absent=True, status=409)["code"] == "already_exists"
    assert current(api)["id"] == second["id"]
    history = api.operator.get("/records?customer=C-1&case=t-1&key=return")["results"]
    assert [(each["value"]["step"], each["status"], each["replaces"]) for each in history] == [
        ("labelled", "active", first["id"]),
        ("opened", "superseded", None),
    ]


@pytest.mark.django_db(transaction=True)
def test_of_two_racing_writers_one_wins_and_the_other_gets_a_conflict(api):
    writers, expected = [api.agent.token(case="t-1") for _ in range(2)], {"if_absent": True}
    for turn in range(8):
        bodies = [record(**STATE, **expected, value={"step": f"{turn} by {name}"}) for name in "ab"]
        responses = at_once(
            *(
                lambda w=writer, b=body: w.send("POST", "/records", b)
                for writer, body in zip(writers, bodies, strict=True)
            )
        )
        won, lost = sorted(responses, key=lambda response: response.status_code)
        assert (won.status_code, lost.status_code) == (201, 409)
        assert current(api)["value"] == won.json()["value"]
        expected = {"replaces": won.json()["id"]}


def test_a_value_must_fit_the_schema_and_name_a_known_version(api):
    assert api.agent.write(**STATE, value={"step": 1}, status=400)["detail"].startswith("value['step']: does not fit")
    assert api.agent.write(**STATE, text="Opened", status=400)["field"] == "value"
    refusal = api.agent.write(**STATE, value={"step": "opened"}, schema_version=2, status=422)
    assert (refusal["code"], refusal["field"]) == ("unknown_schema_version", "schema_version")
    assert api.agent.write(**STATE, value={"step": "opened"})["schema_version"] == 1


def test_a_migration_moves_every_current_value(api):
    old = api.agent.write("C-1", **STATE, value={"step": "opened"})
    api.agent.write("C-2", **STATE, value={"step": "labelled"})
    assert declare(api, SECOND, migration=RENAME)["schema_version"] == 2
    assert declare(api, SECOND, migration=RENAME)["schema_version"] == 2
    assert [(each["value"], each["schema_version"]) for each in (current(api, "C-1"), current(api, "C-2"))] == [
        ({"stage": "opened"}, 2),
        ({"stage": "labelled"}, 2),
    ]
    api.agent.write(**STATE, value={"step": "labelled"}, schema_version=1, status=422)
    api.agent.write(**STATE, value={"stage": "labelled"}, replaces=old["id"], status=409)
    api.agent.write(**STATE, value={"stage": "labelled"}, schema_version=2, replaces=current(api)["id"])


@pytest.mark.parametrize(
    "migration",
    [
        None,
        RENAME,
        [{"op": "remove", "path": "/nothing"}],
        [{"op": "replace", "path": "", "value": None}],
        [{"op": "copy", "from": "", "path": f"/{number}"} for number in range(100)],
    ],
    ids=["none", "misfit", "missing path", "null", "doubling"],
)
def test_a_migration_that_fails_for_one_value_moves_none(api, migration):
    before = [
        api.agent.write(customer, **STATE, value={"step": step})["id"]
        for customer, step in (("C-1", "opened"), ("C-2", "lost"), ("C-3", "opened"))
    ]
    assert declare(api, SECOND, 409, migration=migration)["code"] == "migration_failed"
    assert [current(api, customer)["id"] for customer in ("C-1", "C-2", "C-3")] == before
    assert api.agent.get("/fields/return")["schema_version"] == 1


@pytest.mark.parametrize(
    "step",
    [
        {},
        {"op": "rename", "path": "/a"},
        {"op": "add", "path": "a", "value": 1},
        {"op": "move", "path": "/a"},
        {"op": []},
    ],
    ids=str,
)
def test_a_migration_that_is_no_json_patch_is_refused_even_with_nothing_to_move(api, step):
    assert declare(api, SECOND, 400, migration=[step])["field"] == "migration"
