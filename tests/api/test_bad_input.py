"""Bad input gets a 4xx that names the field and the cause, and stores nothing."""

import json
import logging
import re

import pytest
from django.db import OperationalError

from memory_admin.api import records as routes
from records.models import AuditEvent, Customer, Field, Record
from tests.api.caller import record
from tests.api.routes import document, operations

KIB, MIB = 1024, 1024 * 1024


@pytest.fixture
def refused(api):
    """Sends a request, checks that it is a problem document and that nothing changed, and returns the document."""
    callers = {"agent": api.agent, "operator": api.operator, "source": api.source}

    def stored():
        return [model.objects.count() for model in (Record, Customer, Field, AuditEvent)]

    def send(body, status=400, path="/records", method="POST", by="agent", headers=None):
        before = stored()
        response = callers[by].send(method, path, body, headers)
        assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json"), (
            response.content
        )
        assert stored() == before
        assert response.json()["status"] == status
        return response.json()

    return send


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


def with_raw(name, raw):
    return json.dumps(record(**{name: "RAW"})).replace('"RAW"', raw).encode()


@pytest.mark.parametrize(("character", "cause"), [("\x00", "NUL"), ("\ud800", "lone surrogate")], ids=["nul", "half"])
def test_a_character_that_is_not_text_is_named_in_every_part_of_a_record(refused, character, cause):
    text, source = f"a{character}b", {"system": "chat", "ref": "m-1"}
    bodies = {name: record(**{name: text}) for name in ("customer", "text", "key", "case", "purpose")}
    bodies |= {"value": record(value=[{"deep": text}]), "metadata": record(metadata={text: 1})}
    bodies |= {
        f"source.{name}": record(source=source | {name: text}) for name in ("system", "ref", "version", "excerpt")
    }
    for field, body in bodies.items():
        problem = refused(body)
        assert problem["field"] == field
        assert cause in problem["detail"]


def body_of(described):
    reference = described["requestBody"]["content"]["application/json"]["schema"]["$ref"]
    return document()["components"]["schemas"][reference.rpartition("/")[2]]


def test_every_route_refuses_an_unknown_field_and_a_nul_in_any_field(refused):
    for name, described in operations().items():
        method, path = re.sub("{(id|record)}", "00000000-0000-4000-8000-000000000000", name).split()
        path = path.replace("{", "").replace("}", "")
        where = {"path": path, "method": method, "by": "agent" if path in ("/tokens", "/extractions") else "operator"}
        if method in ("POST", "PUT"):
            problem = refused({"colour": "red"}, **where)
            assert (problem["code"], problem["field"]) == ("unknown_field", "colour"), name
        for field in body_of(described).get("properties", {}) if "requestBody" in described else ():
            assert refused({field: "a\x00"}, **where)["field"] == field, name
        for parameter in described.get("parameters", ()):
            if parameter["in"] == "query":
                problem = refused(None, **where | {"path": f"{path}?{parameter['name']}=a%00"})
                assert problem["field"] == parameter["name"], name


@pytest.mark.parametrize(
    ("field", "raw", "cause"),
    [
        ("value", "NaN", "NaN"),
        ("value", '{"a": [-Infinity]}', "infinity"),
        ("value", "1e999", "infinity"),
        ("confidence", "NaN", "finite"),
        ("confidence", "1.5", "less than or equal to 1"),
        ("confidence", "true", "number"),
        ("confidence", "1" + "0" * 400, "finite"),
        ("text", "7", "string"),
        ("text", '"  "', "needs `text` or `value`"),
        ("customer", "7.5", "string"),
        ("customer", '" "', "empty"),
        ("customer", '"a\\nb"', "line break"),
        ("customer", json.dumps("c" * 256), "255"),
        ("category", '"mood"', "one of fact"),
        ("category", "null", "null"),
        ("category", "[]", "one of fact"),
        ("source", '"chat"', "object"),
        ("metadata", "[]", "object"),
        ("valid_from", '"yesterday"', "ISO 8601"),
        ("valid_from", "1700000000", "ISO 8601"),
        ("valid_from", '"0001-01-01T00:00:00+14:00"', "between the years"),
        ("valid_until", '"9999-12-31T23:59:59-12:00"', "between the years"),
        ("valid_until", '"2001-01-01"', "later than"),
        ("derived_from", '["7"]', "UUID"),
        ("replaces", "7", "UUID"),
        ("schema_version", "1.5", "whole number"),
        ("if_absent", '"yes"', "true or false"),
        pytest.param("value", "[" * 200_000 + "]" * 200_000, "nested more than 32", id="far too deep"),
        pytest.param("metadata", '{"a":' * 900 + "1" + "}" * 900, "nested more than 32", id="too deep"),
    ],
    ids=lambda part: part[:20],
)
def test_a_bad_part_is_named_with_its_cause(refused, field, raw, cause):
    for headers in ({}, {"Idempotency-Key": "k-1"}):
        problem = refused(with_raw(field, raw), headers=headers)
        assert problem["field"] == field
        assert problem["detail"].startswith(f"{field}: ")
        assert cause in problem["detail"]


def test_a_missing_or_unknown_part_is_named_by_its_path(refused):
    assert refused(record(source={"system": "chat"}))["detail"] == "source.ref: is required."
    assert refused(record(source={"system": "chat", "ref": "1", "url": ""}))["field"] == "source.url"
    assert refused(record(verified=True))["code"] == "unknown_field"
    assert refused(record(**{"\ud800": 1}))["code"] == "unknown_field"
    assert refused(b'{"text": "a", "text": "b"}')["detail"] == "text: appears twice in one object."


@pytest.mark.parametrize(
    "raw", [b"{", b"\xff\xfe{}", b"null", b"[]", b'"a"', b'{"value":' + b"9" * 5000 + b"}"], ids=len
)
def test_a_body_that_is_not_a_json_object(refused, raw):
    assert refused(raw)["code"] in ("malformed_json", "invalid")


def test_wrong_media_type_method_path_and_query(api, refused):
    refused(b"text=a", 415, headers={"Content-Type": "application/x-www-form-urlencoded"})
    refused(None, 404, "/records/")
    refused(None, 404, "/records/not-a-uuid", "GET")
    refused(None, 405, "/recall", "PATCH")
    assert api.agent.send("GET", "/recall")["Allow"] == "POST"
    for query in ("colour=red", "status=new", "limit=0", "limit=201", "limit=1&limit=2", "cursor=x", "shared=1"):
        assert refused(None, 400, f"/records?{query}", "GET", "operator")["field"] == query.partition("=")[0]
    assert refused(None, 400, "/fields/a%00", "GET")["field"] == "key"
    assert api.agent.send("POST", "/recall", {"customer": "C-1"}, {"Accept": "text/html"}).json()["records"] == []


@pytest.mark.parametrize(
    "schema",
    [{"type": "colour"}, {"pattern": "("}, {"properties": {"a": 7}}, {"enum": [float("nan")]}, [], "string"],
    ids=str,
)
def test_a_bad_field_schema(refused, schema):
    assert refused({"schema": schema, "consequence": "low"}, 400, "/fields/a", "PUT", "operator")["field"] == "schema"


@pytest.mark.parametrize(
    ("field", "fits", "over", "far_over"),
    [
        ("text", "я " * 21_845 + "a", "я " * 21_845 + "ab", "a" * 7 * MIB),
        ("value", "a" * (64 * KIB - 2), "a" * (64 * KIB - 1), [0] * 900 * KIB),
    ],
    ids=["text", "value"],
)
def test_content_of_64_kib_fits(api, refused, field, fits, over, far_over):
    assert api.agent.write(**{field: fits})[field] == fits
    for content in (over, far_over):
        problem = refused(record(**{field: content}), 413)
        assert problem["field"] == field
        assert "65,536 bytes" in problem["detail"]


def test_a_body_of_too_many_parts_to_parse_is_told_the_limits(refused):
    assert "65,536 bytes" in refused(record(value=[0] * 2 * MIB), 413)["detail"]


def test_json_32_deep_fits(api, refused):
    assert api.agent.write(value=nested(32))["value"] == nested(32)
    assert refused(record(value=nested(33)))["code"] == "too_deep"


def test_a_request_of_8_mib_fits(api, refused):
    body = json.dumps(record()).encode()
    api.agent.post("/records", body.ljust(8 * MIB), 201)
    for size in (8 * MIB + 1, 40 * MIB):
        assert "8,388,608 bytes" in refused(body.ljust(size), 413)["detail"]


def test_a_batch_of_1000_fits(api, refused):
    results = api.agent.post("/records/batch", {"records": [record(f"C-{n % 7}") for n in range(1000)]})["results"]
    assert [each["status"] for each in results] == ["active"] * 1000
    for batch in ([record()] * 1001, [{}] * 500_000):
        assert "at most 1,000" in refused({"records": batch}, 413, "/records/batch")["detail"]


def test_a_customer_holds_a_limited_number_of_active_records(api, refused, settings):
    settings.MAX_ACTIVE_RECORDS = 5
    api.agent.write(key="step", value=1)
    results = api.agent.post("/records/batch", {"records": [record() for _ in range(50)]})["results"]
    assert [each["status"] for each in results] == ["active"] * 4 + [413] * 46
    assert "at most 5 active records" in refused(record(), 413)["detail"]
    api.agent.write(key="step", value=2)
    api.agent.write("C-2")


@pytest.mark.parametrize(("error", "status"), [(KeyError, 500), (OperationalError, 503)])
def test_a_failure_is_a_problem_and_its_words_stay_out_of_the_log(api, monkeypatch, caplog, error, status):
    def fail(drafts, actor):
        raise error(drafts[0].text)

    monkeypatch.setattr(routes, "ready_to_write", fail)
    with caplog.at_level(logging.DEBUG):
        response = api.agent.send("POST", "/records", record(text="Private words"))
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json")
    assert error.__name__ in caplog.text
    assert "Private words" not in caplog.text + response.content.decode()
