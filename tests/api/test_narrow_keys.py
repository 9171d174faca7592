"""What an auditor's key and a privacy key get from every route that the URL conf has."""

import re
from itertools import product

import pytest
from django.apps import apps
from django.urls import get_resolver

from memory_admin.api.base import ApiView
from records.errors import Invalid
from records.models import Record
from retention.access.requests import open_access_request, reject_access_request
from retention.erasure.intake import open_erasure, reject_erasure
from tests.api.caller import record
from tests.erasing import EMAIL, NAME, describe, uncompacted, verified  # noqa: F401
from tests.retention.transfer.lived_in import live_in

CUSTOMER, SECRET = "kunde-77", "zxsecretq"  # both would pass for an audit event's codes


def api_routes(patterns, prefix=""):
    for each in patterns:
        if hasattr(each, "url_patterns"):
            yield from api_routes(each.url_patterns, prefix + str(each.pattern))
        elif issubclass(view := getattr(each.callback, "view_class", object), ApiView):
            path = (prefix + str(each.pattern)).removeprefix("api/v1")
            yield from ((method, path, route) for method, route in view.routes().items())


def plant(scene):
    live_in(scene)
    describe(scene, CUSTOMER, name="Odile Fern", emails=["odile@post.example"], phones=[])
    scene.write(CUSTOMER, text=SECRET, key=SECRET, case=SECRET, purpose=SECRET, source_ref=SECRET)
    scene.write(CUSTOMER, text=f"{SECRET} by a system", authority="system")
    scene.write(CUSTOMER, text=f"{SECRET} lives with {NAME}, {EMAIL}")
    verified(scene)
    reject_erasure(open_erasure([CUSTOMER], "gdpr", actor=scene.operator).id, SECRET, actor=scene.operator)
    reject_access_request(open_access_request(CUSTOMER, "gdpr", actor=scene.operator).id, SECRET, actor=scene.operator)
    open_access_request(CUSTOMER, "gdpr", identity_verified=True, actor=scene.operator)


def walk(caller):
    """Calls each route with ids from every table, and inputs that reach the planted customer, until it is refused."""
    models = [model for label in ("records", "retention") for model in apps.get_app_config(label).get_models()]
    newest = {"Record": 3, "ErasureRequest": 4, "AccessRequest": 3}  # all that were planted
    rows = (model.objects.order_by("-pk")[: newest.get(model.__name__, 1)] for model in models)
    ids = sorted({str(row.pk) for each in rows for row in each if not isinstance(row.pk, int)})
    inputs = [
        *({}, {"customer": CUSTOMER}, {"after": 0, "limit": 200}, {"limit": 200}, record(CUSTOMER)),
        *({name: term} for name in ("q", "term") for term in (EMAIL, CUSTOMER, "Odile", SECRET)),
        *({name: who, "regime": "gdpr"} for name, who in (("customer", CUSTOMER), ("contact", EMAIL))),
    ]
    routes = sorted(api_routes(get_resolver().url_patterns), key=lambda each: each[0] != "GET")
    assert len(routes) > 70
    replies = {}
    for method, path, route in routes:
        shape = route.body or route.query
        fitting = [each for each in inputs if each.keys() <= (shape.model_fields.keys() if shape else set())]
        for id_, sent in product(ids if "<uuid" in path else [""], fitting):
            url = re.sub(r"<[\w:]+>", "delivery", re.sub(r"<uuid:\w+>", id_, path))
            query = "&".join(f"{name}={value}" for name, value in sent.items()) if route.query else ""
            response = caller.send(method, f"{url}?{query}", sent if route.body else None)
            assert response.status_code < 500, (method, url, sent)
            replies.setdefault(f"{method} {path}", []).append(response)
            if response.status_code == 403:
                break
    return replies


def leaks(replies, words):
    return {(name, word) for name, got in replies.items() for word in words if any(word in each.text for each in got)}


def answered(replies):
    return {name for name, got in replies.items() if any(each.status_code < 300 for each in got)}


def test_an_auditor_gets_no_content_and_no_customer_and_a_privacy_key_no_memory(scene, api, uncompacted):  # noqa: F811
    plant(scene)
    memories = {SECRET, "courier", *(text[:12] for text in Record.objects.values_list("text", flat=True))}
    people = {CUSTOMER, "Odile", "odile@", NAME, EMAIL, '"C-1"', '"C-2"'}
    shown = "".join(api.operator.send("GET", f"/{each}?limit=200").text for each in ("records", "customers"))
    assert all(word in shown for word in (SECRET, "courier", *people))

    audited = walk(api.key("auditor"))
    assert answered(audited) == {"GET /audit", "GET /audit/verify", "GET /receipt-key"}
    assert leaks(audited, memories | people) == set()

    handled = walk(api.key("privacy"))
    assert answered(handled) >= {"GET /erasures/<uuid:id>/preview", "POST /erasures/find", "GET /access-requests"}
    assert leaks(handled, memories) == set()


@pytest.mark.parametrize("role", ["auditor", "privacy"])
def test_a_key_that_reaches_no_record_takes_no_purposes(cast, role):
    with pytest.raises(Invalid, match="purposes"):
        cast.key(role, purposes=["support"])
