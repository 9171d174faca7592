"""Who may call what: roles, tokens and the rate limit."""

import re
import uuid
from datetime import UTC, datetime

import pytest

from memory_admin.api import admission, urls
from records.credentials import revoke_key
from records.models import ApiKey, Token
from tests.api.caller import Caller, ids, record
from tests.api.routes import operations
from tests.cast import days

ROLES = ("reader", "agent", "source", "operator", "auditor", "privacy", "token", "read-only token")
# Whom each route admits. Any route that is not here is for operators alone, so a new one starts out closed.
ADMITS = {
    "POST /records": "agent source operator token",
    "POST /records/batch": "agent source operator token",
    "GET /records/{id}": "reader agent source operator token read-only",
    "POST /records/{id}/outdate": "agent operator token",
    "POST /records/{id}/correct": "agent source operator token",
    "POST /records/{id}/forget": "agent operator token",
    "POST /recall": "reader agent operator token read-only",
    "POST /profile": "reader agent operator token read-only",
    "GET /runs": "reader agent operator token read-only",
    "POST /runs/outcome": "agent source operator token",
    "POST /tokens": "agent",
    "POST /tokens/{id}/revoke": " ".join(ROLES),
    "PUT /customers": "agent source operator",
    "PUT /customers/batch": "agent source operator",
    "GET /fields": "reader agent source operator",
    "GET /fields/{key}": "reader agent source operator",
    "GET /purposes": "reader agent source operator",
    "GET /purposes/{name}": "reader agent source operator",
    "GET /consents": "agent source operator token",
    "PUT /consents": "agent source operator token",
    "POST /customers/merge": "agent source operator",
    "POST /cases/close": "agent source operator",
    "POST /cases/reopen": "agent source operator",
    "POST /sources/publish": "source operator",
    "POST /sources/withdraw": "source operator",
    "POST /extractions": "agent",
    "GET /extractions/{id}": "agent",
    "POST /erasures": "agent source operator privacy token",
    "GET /erasures/{id}": "agent source operator privacy token",
    "GET /erasures/{id}/receipt": "agent source operator privacy token",
    "GET /erasures": "operator privacy",
    "POST /erasures/find": "operator privacy",
    "POST /erasures/{id}/verify": "operator privacy",
    "GET /erasures/{id}/preview": "operator privacy",
    "POST /erasures/{id}/approve": "operator privacy",
    "GET /access-requests": "operator privacy",
    "POST /access-requests": "operator privacy",
    "GET /access-requests/{id}": "operator privacy",
    "POST /access-requests/{id}/verify": "operator privacy",
    "GET /audit": "operator auditor",
    "GET /audit/verify": "operator auditor",
    "GET /receipt-key": " ".join(ROLES),
}
PUBLIC = {"GET /receipt-key"}


def call(caller, operation):
    method, path = operation.split()
    return caller.send(method, re.sub(r"{\w+}", str(uuid.uuid4()), path))


@pytest.mark.parametrize("role", ROLES)
def test_each_route_admits_its_roles_and_no_other(api, role):
    caller = api.agent.token(read_only=role != "token") if "token" in role else api.key(role)
    assert ADMITS.keys() <= operations().keys()
    admitted = {operation for operation in operations() if call(caller, operation).status_code != 403}
    assert admitted == {each for each in operations() if role.split()[0] in ADMITS.get(each, "operator").split()}


def test_no_route_answers_without_a_credential(db):
    assert {each for each in operations() if call(Caller("mak_unknown"), each).status_code != 401} == PUBLIC


def test_the_schema_has_every_route():
    described = {re.sub(r"{\w+}", "*", operation.split()[1]) for operation in operations()}
    served = {"/" + re.sub(r"<[\w:]+>", "*", str(each.pattern)) for each in urls.urlpatterns}
    assert served - described == {"/schema", "/docs", "/"}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ", "Basic YTpi", "Bearer mat_", "Bearer ключ"])
def test_a_bad_authorization_header_is_a_401(api, header):
    response = api.agent.send("POST", "/recall", {"customer": "C-1"}, {"Authorization": header})
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")
    assert response["Content-Type"] == "application/problem+json"
    assert response.json()["code"] == "unauthenticated"


def test_a_signed_in_browser_is_not_a_credential(api, client, django_user_model):
    client.force_login(django_user_model.objects.create(email="ann@northwind.example"))
    assert client.get("/api/v1/records").status_code == 401


def test_a_token_needs_no_customer_and_may_name_no_other(api):
    token = api.agent.token("C-1", purpose="support", case="t-1")
    written = token.post("/records", {name: part for name, part in record().items() if name != "customer"}, 201)
    assert (written["customer"], written["purpose"], written["case"]) == ("C-1", "support", "t-1")
    assert ids(token.post("/recall")["records"]) == {written["id"]}
    for part, other in (("customer", "C-2"), ("purpose", "sales"), ("case", "t-2")):
        for path, body in (("/recall", {}), ("/profile", {}), ("/records", record())):
            assert token.post(path, body | {part: other}, 403)["code"] == f"{part}_not_allowed"
    token.write(None, 403)
    token.post("/recall", {"as_of": days(-1)}, 403)
    api.agent.write("C-2")
    token.post("/erasures", {"customer": "C-2", "regime": "gdpr"}, 403)


def test_secrets_are_not_stored(api):
    secret = api.agent.token().secret
    assert not [
        each
        for each in (secret, api.agent.secret)
        if each[4:-4] in str([*Token.objects.values(), *ApiKey.objects.values()])
    ]


@pytest.mark.parametrize("by", ["itself", "its key", "an operator"])
def test_a_revoked_token_fails_at_its_next_call(api, by):
    issued = api.agent.post("/tokens", {"customer": "C-1", "case": "t-1"}, 201)
    token, sibling, path = Caller(issued["token"]), api.agent.token(), f"/tokens/{issued['id']}/revoke"
    state = {"category": "task_state", "key": "return"}
    first = token.write(**state, value={"step": 1})
    for stranger in (sibling, api.key("agent"), api.reader):
        stranger.post(path, status=404)
    {"itself": token, "its key": api.agent, "an operator": api.operator}[by].post(path)
    assert token.write(**state, value={"step": 2}, replaces=first["id"], status=401)["code"] == "credential_revoked"
    assert ids(api.agent.recall(case="t-1")) == {first["id"]}
    sibling.recall()


def test_a_token_ends_with_its_time_its_key_or_its_customers_restriction(api, cast, time_machine):
    time_machine.move_to(days(0), tick=False)
    brief, restricted, last = api.agent.token(ttl_seconds=60), api.agent.token("C-2"), api.agent.token()
    time_machine.shift(59)
    brief.post("/recall")
    time_machine.shift(1)
    assert brief.post("/recall", status=401)["code"] == "credential_expired"

    restricted.post("/recall")
    api.operator.post("/erasures", {"customer": "C-2", "regime": "gdpr", "identity_verified": True}, 201)
    restricted.post("/recall", status=401)
    assert api.agent.post("/tokens", {"customer": "C-2"}, 409)["code"] == "customer_restricted"

    last.post("/recall")
    revoke_key(cast.agent.id, actor=cast.system)
    for caller in (last, api.agent):
        assert caller.post("/recall", {"customer": "C-1"}, 401)["code"] == "credential_revoked"


def test_a_token_is_no_wider_than_its_key(api):
    support = api.key("agent", purposes=["support"])
    assert support.post("/tokens", {"customer": "C-1"}, 201)["purpose"] == "support"
    for purpose in ("sales", "general"):
        support.post("/tokens", {"customer": "C-1", "purpose": purpose}, 403)
    general = api.agent.write()
    for caller in (support, support.token()):
        assert ids(caller.recall()) == {general["id"]}
        caller.write(purpose="general", status=403)
        caller.post(f"/records/{general['id']}/forget", status=403)


def test_a_key_and_its_tokens_share_a_rate_limit_for_each_minute(api, settings, time_machine):
    time_machine.move_to(datetime(2030, 1, 1, 9, 0, 45, tzinfo=UTC), tick=False)
    settings.MAX_REQUESTS_PER_MINUTE = 3
    token = api.agent.token()
    token.recall()
    api.agent.recall()
    for caller in (api.agent, token):
        response = caller.send("POST", "/records", record())
        assert (response.status_code, response["Retry-After"]) == (429, "15")
        assert "limit of 3 requests a minute" in response.json()["detail"]
    assert api.reader.recall() == []
    time_machine.shift(15)
    api.agent.write()


def test_the_default_rate_limit_admits_the_six_thousandth_request(api, cast, time_machine):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    time_machine.move_to(now, tick=False)
    admission._own_counts.set(f"requests:{cast.reader.id}:{int(now.timestamp()) // 60}", 5999)
    api.reader.recall()
    assert "6,000" in api.reader.post("/recall", {"customer": "C-1"}, 429)["detail"]
