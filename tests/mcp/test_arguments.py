"""Arguments as models send them. The MCP tools and the client's have to read them alike."""

import json
import random
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from django.db import transaction

from memory_admin.api.schema import json_schema_of
from memory_admin.mcp import guidance
from memory_admin.mcp.calls import admit_token
from memory_admin.mcp.tools import TOOLS
from memory_admin_client import MemoryTools
from records.errors import Problem
from records.models import Record
from tests.cast import days
from tests.client.in_process import client_of

FIELDS = {
    "floor": ({"type": "integer"}, 3),
    "lift": ({"type": "boolean"}, False),
    "days": ({"type": "array", "items": {"enum": ["mon", "tue"]}}, ["mon", "tue"]),
    "box": ({"type": "object", "properties": {"width": {"type": "number"}}}, {"width": 2.5}),
    "channel": ({"enum": ["sms", "none"]}, "none"),
}
LOOKS_LIKE_JSON = ["42", "true", "[1, 2]", '{"gate": "side"}', '"quoted"', "[]"]
NOTHING = [None, "", " ", "null", "NULL", "None", "undefined"]


@pytest.fixture(params=["mcp", "client"])
def tools_for(request):
    """Given a token, a function that makes a call and returns what the model reads, and whether it is an error."""

    def over_mcp(token, name, arguments):
        try:
            return TOOLS[name].call(admit_token(token.secret), arguments), False
        except Problem as problem:
            return guidance.refusal(problem), True

    def tools_for(token):
        if request.param == "client":
            return MemoryTools(client_of(token)).call
        return lambda name, arguments: over_mcp(token, name, arguments)

    return tools_for


@pytest.fixture
def call(api, tools_for):
    return tools_for(api.agent.token("C-1"))


def arguments_of(tool):
    return json_schema_of(TOOLS[tool].arguments)["properties"]


def sloppy(pick, tool, clean):
    sent = {}
    for name, schema in arguments_of(tool).items():
        part = clean.get(name)
        if name not in clean:
            forms = [None, "", "null"] if name == "value" else NOTHING + ["[]", [], [""]] * (name == "derived_from")
        elif name == "value":
            forms = [json.dumps(part)] if isinstance(part, bool) or part not in LOOKS_LIKE_JSON else [part]
        elif schema.get("type") == "integer":
            forms = [str(part), f" {part} ", float(part), f"{part}.0"]
        elif schema.get("type") == "array":
            forms = [json.dumps(part), str(part), ", ".join(part)]
        elif "enum" in schema:
            forms = [part.upper(), f" {part.title()}"]
        elif schema.get("format") == "uuid" or name == "valid_until":
            forms = [f" {part} "]
        else:
            forms = [int(part) if part.isdecimal() else part]
        sent[name] = pick.choice(forms)
    return sent


def test_a_sloppy_call_gives_the_result_of_the_clean_one(api, call, time_machine):
    time_machine.move_to(days(0), tick=False)
    for key, (schema, _) in FIELDS.items():
        api.operator.put(f"/fields/{key}", {"schema": schema, "consequence": "low"})
    notes = [api.agent.write(authority="model", text=f"Has {number} dogs")["id"] for number in (42, 2, 3)]
    earlier = api.agent.write(authority="model", valid_from=days(-9))["id"]
    floor = api.agent.write(authority="model", key="floor", value=1)["id"]
    end = days(3).date().isoformat()
    clean_calls = {
        "save_memory": [
            *({"key": key, "value": value, "category": "preference"} for key, (_, value) in FIELDS.items()),
            *({"text": text} for text in LOOKS_LIKE_JSON),
            {"key": "7", "value": "[1, 2]"},
            {"text": "Ring twice", "category": "instruction", "valid_until": end},
            {"text": "Has no dogs", "replaces": notes[0]},
            {"text": "Has dogs", "category": "summary", "derived_from": notes[:2]},
        ],
        "search_memory": [{}, {"limit": 2}, {"query": "42"}, {"key": "floor", "category": "observation"}],
        "outdate_memory": [{"id": earlier, "by": notes[1]}],
        "correct_memory": [
            {"id": notes[1], "text": "Has a cat", "reason": "Misheard"},
            {"id": notes[1], "valid_until": end},
            {"id": floor, "value": 2},
        ],
        "forget_memory": [{"id": notes[2]}],
        "request_erasure": [{}, {"regime": "ccpa"}],
    }
    assert clean_calls.keys() == TOOLS.keys()

    def outcome(tool, arguments):
        with transaction.atomic():
            text, is_error = call(tool, arguments)
            columns = (
                "category",
                "key",
                "text",
                "value",
                "state",
                "valid_until",
                "note",
                "hidden_at",
                "input_links__input",
            )
            stored = sorted(map(str, Record.objects.values_list(*columns)))
            transaction.set_rollback(True)
        return re.sub(r"(as|is|Request) [0-9a-f-]{36}", "ID", text), is_error, stored

    pick = random.Random(15)
    for tool, calls in clean_calls.items():
        assert {name for each in calls for name in each} == arguments_of(tool).keys()
        for clean in calls:
            expected = outcome(tool, clean)
            assert not expected[1], expected[0]
            for sent in (sloppy(pick, tool, clean) for _ in range(3)):
                assert outcome(tool, sent) == expected, sent


def test_two_notes_with_the_key_null_are_both_kept(api, call):
    for text in "Has a dog", "Has a gate":
        call("save_memory", {"text": text, "key": "null"})
    assert {(each["key"], each["text"]) for each in api.agent.recall()} == {(None, "Has a dog"), (None, "Has a gate")}


def test_text_that_looks_like_json_stays_text(api, call):
    api.operator.put("/fields/code", {"schema": {"type": "string"}, "consequence": "low"})
    for words in LOOKS_LIKE_JSON:
        for key in "code", "undeclared":
            call("save_memory", {"key": key, "value": words})
            assert [each["value"] for each in api.agent.recall(key=key)] == [words]
    for words in (*LOOKS_LIKE_JSON, "null", "None"):
        call("save_memory", {"key": "note", "text": words})
        assert [(each["text"], each["value"]) for each in api.agent.recall(key="note")] == [(words, None)]


def test_digits_for_a_field_of_text_are_text(api, call):
    api.operator.put("/fields/postcode", {"schema": {"type": "string"}, "consequence": "low"})
    call("save_memory", {"key": "postcode", "value": 10115})
    assert [each["value"] for each in api.agent.recall()] == ["10115"]


@pytest.mark.parametrize("day", ["2031-12-31", "2031-03-30"])  # the second has 23 hours
def test_a_bare_end_date_includes_its_day_in_the_workspaces_zone(api, workspace, tools_for, time_machine, day):
    workspace.time_zone = "Europe/Berlin"
    workspace.save()
    morning = datetime.fromisoformat(day).replace(hour=9, tzinfo=ZoneInfo("Europe/Berlin"))
    time_machine.move_to(morning)
    call = tools_for(api.agent.token("C-1"))
    call("save_memory", {"text": "Ring twice", "valid_until": day})
    call("correct_memory", {"id": api.agent.write(authority="model")["id"], "valid_until": day})
    call("save_memory", {"text": "Is out", "valid_until": f"{day}T12:00"})
    midnight = morning.replace(hour=0) + timedelta(days=1)
    ends = sorted(datetime.fromisoformat(each["valid_until"]) for each in api.agent.recall() if each["valid_until"])
    assert ends == [morning.replace(hour=12), midnight, midnight]


def test_an_error_names_only_arguments_that_the_tool_has(api, call):
    api.operator.put("/fields/floor", {"schema": {"type": "integer"}, "consequence": "low"})
    id = api.agent.write(authority="model")["id"]
    for tool, arguments in [
        ("save_memory", {}),
        ("save_memory", {"text": "Is away", "valid_until": "2020-01-01"}),
        ("save_memory", {"text": "Is away", "valid_until": "9999-12-31"}),
        ("save_memory", {"text": "Ring twice", "category": "instruction"}),
        ("save_memory", {"text": "In short", "category": "summary"}),
        ("save_memory", {"key": "floor", "value": "NaN"}),
        ("save_memory", {"key": "floor", "value": "[" * 5000}),
        ("correct_memory", {"id": id}),
        ("correct_memory", {"id": id, "text": "null", "reason": "Wrong"}),
        ("correct_memory", {"id": id, "valid_until": "2020-01-01"}),
        ("search_memory", {"limit": "500"}),
        ("search_memory", {"limit": "many"}),
        ("forget_memory", {"id": "null"}),
    ]:
        text, is_error = call(tool, arguments)
        named = set(re.findall(r"^(\w+):|`(\w+)`", text))
        assert is_error, text
        assert set() < {"".join(each) for each in named} <= arguments_of(tool).keys(), text
