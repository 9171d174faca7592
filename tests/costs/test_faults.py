"""Odd input that is refused or served, and is never the server's failure."""

from datetime import datetime

import pytest

from records.models import Record


def declare(api, schema, status=200):
    return api.operator.put("/fields/code", {"schema": schema, "consequence": "low"}, status)


@pytest.mark.parametrize("offset", ["-16:00", "+23:59", "+05:30:15.5"])
def test_any_offset_means_its_instant(api, offset):
    time = f"2020-01-01T00:00:00{offset}"
    api.agent.write(key="gate", valid_from="2019-01-01")
    note = api.agent.write(key="gate", valid_from=time)
    assert Record.objects.get(pk=note["id"]).valid_from == datetime.fromisoformat(time)
    assert [each["id"] for each in api.agent.recall(as_of=time)] == [note["id"]]


@pytest.mark.parametrize(
    ("schema", "value", "status"),
    [
        ({"multipleOf": 0.5}, 10**400, 201),
        ({"multipleOf": 0.3}, 10**400, 400),
        ({"multipleOf": 10**400}, 1.5, 400),
        (
            {"$schema": "https://json-schema.org/draft/2020-12/schema", "items": {"$ref": "#"}, "multipleOf": 0.5},
            [10**400],
            201,
        ),
        ({"format": "regex"}, "a{99999999999}", 400),
        ({"format": "regex"}, "(" * 5000, 400),
        ({"$ref": "#/title", "title": "no schema"}, 1, 400),
        ({"$ref": "#/allOf/x", "allOf": [{}]}, 1, 400),
        ({"$ref": "#/default", "default": {"type": "nothing"}}, 1, 400),
        ({"$ref": "#/default", "default": {"pattern": "("}}, "a", 400),
        ({"$ref": "http://["}, 1, 400),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_value_is_judged_whatever_the_schema(api, schema, value, status):
    declare(api, schema)
    api.agent.write(key="code", value=value, status=status)


@pytest.mark.parametrize(
    "pattern", ["a{99999999999}", "(" * 2000 + ")" * 2000, "((a{999}){999}){999}", "(?au)a"], ids=len
)
def test_a_pattern_that_cannot_be_run_is_refused(api, pattern):
    for schema in ({"pattern": pattern}, {"patternProperties": {pattern: {}}}):
        assert declare(api, schema, 400)["field"] == "schema"
