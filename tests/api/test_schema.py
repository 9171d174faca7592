"""The OpenAPI schema: valid, and true of the routes that it describes."""

import os
from collections import Counter
from contextlib import contextmanager

import jsonschema
import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.api.caller import record
from tests.api.routes import document, operations

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


def test_the_schema_is_valid_and_each_route_has_a_summary():
    schemathesis.openapi.from_dict(document()).validate()
    assert all(described["summary"] for described in operations().values())


def test_the_replies_that_show_only_part_of_a_record_fit_the_schema(api):
    def call(caller, operation, body=None, id=""):
        method, path = operation.split()
        response = caller.send(method, path.format(id=id), body)
        described = operations()[operation]["responses"][str(response.status_code)]["content"]["application/json"]
        jsonschema.validate(response.json(), described["schema"] | {"components": document()["components"]})
        return response.json()

    for caller in (api.agent, api.agent.token()):
        for category in ("observation", "fact"):
            written = call(caller, "POST /records", record(category=category))
            call(caller, "GET /records/{id}", id=written["id"])
        note = caller.write(key="gate", value=caller.secret[-4:])
        call(caller, "POST /records/{id}/correct", {"value": 2}, note["id"])
        call(caller, "POST /records/batch", {"records": [record(), record(category="fact"), {}]})
        assert call(caller, "POST /recall", {"customer": "C-1"})["records"]
    call(api.agent, "PUT /customers", {"customer": "C-1", "name": ""})


def test_the_reference_page_needs_no_key(client):
    page = client.get("/api/v1/docs")
    assert page.status_code == 200
    assert 'data-schema="/api/v1/schema"' in page.text


@contextmanager
def keeping_the_connection():
    """As Django's own test client does, for the sake of the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    try:
        yield
    finally:
        for signal in (request_started, request_finished):
            signal.connect(close_old_connections)


def things_that_exist(api):
    """By the first part of a path, so that generated requests get past the 404."""
    operator, source = api.operator, {"system": "crm", "ref": "r-1"}
    operator.put("/fields/language", {"schema": {}, "consequence": "low"})
    records = [api.agent.write(category=each) for each in ("observation", "fact", "observation", "fact")]
    records += [api.source.write(authority="system", source=source | {"version": "1"}) for _ in range(2)]
    api.source.post("/sources/publish", source | {"version": "2"})
    api.agent.write("C-2", source={"system": "mail", "ref": "m-1"})
    made = {
        "records": records,
        "tokens": [api.agent.post("/tokens", {"customer": "C-1"}, 201)],
        "erasures": [operator.post("/erasures", {"customer": "C-2", "regime": "gdpr"}, 201)],
        "holds": [operator.post("/holds", {"customer": "C-2", "reason": "A dispute"}, 201)],
        "policies": [operator.post("/policies", {"name": "Old notes", "max_age_days": 900}, 201)],
        "quarantines": [operator.post("/quarantines", {"source_system": "mail"}, 201)],
    }
    return {kind: [each["id"] for each in things] for kind, things in made.items()}


@pytest.mark.parametrize("mode", GenerationMode, ids=lambda mode: mode.value)
def test_generated_requests_get_no_500_and_only_the_described_replies(api, mode):
    """For a longer run, set FUZZ_EXAMPLES to the number of requests for each route."""
    known, statuses = things_that_exist(api), Counter()

    def fuzz(operation):
        kind = operation.path.split("/")[3]
        caller = api.agent if kind in ("tokens", "extractions") else api.operator

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode), st.integers(0, 5))
        def send(case, choice):
            if kind in known and "id" in case.path_parameters:
                case.path_parameters["id"] = known[kind][choice % len(known[kind])]
            if isinstance(case.body, dict) and choice % 3 == 0:
                usable = {"customer": "C-1", "authority": "staff"}
                case.body |= {name: usable[name] for name in usable.keys() & case.body.keys()}
            response = case.call(headers={"Authorization": f"Bearer {caller.secret}"})
            statuses[response.status_code] += 1
            case.validate_response(response, checks=CHECKS)

        send()

    with keeping_the_connection():
        schema = schemathesis.openapi.from_wsgi("/api/v1/schema", get_wsgi_application())
        schema.config.generation.update(with_security_parameters=False)
        for result in schema.get_all_operations():
            operation = result.ok()
            if mode == GenerationMode.POSITIVE or operation.body or operation.query:
                fuzz(operation)
    print(dict(statuses))
    assert 401 not in statuses
    assert statuses[200 if mode == GenerationMode.POSITIVE else 400] > 30
