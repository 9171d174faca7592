"""Holds a request to the customer that its header names, whatever else the credential could reach.

A route that names a customer is checked by that name. Any other is refused, unless it is listed here. Two more
headers make the request a part of one of that customer's runs.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote
from uuid import UUID

from django.http import HttpRequest

from memory_admin.api.inputs import Body, Query
from records.actor import Actor
from records.errors import Forbidden, Invalid, NotFound
from records.models import Token, Transcript
from records.tracing import in_run
from retention.models.erasure import RequestSubject
from retention.requests.identifiers import fingerprint_of

HEADER = "Memory-Admin-Customer"
RUN_HEADER, ARM_HEADER = "Memory-Admin-Run", "Memory-Admin-Baseline"
_ARMS = {None: None, "true": True, "false": False}


def _has_erasure(actor: Actor, request_id: UUID) -> bool:
    fingerprint = fingerprint_of(actor.workspace, RequestSubject.Kind.ID, actor.only_customer)
    return RequestSubject.objects.filter(request=request_id, fingerprint=fingerprint).exists()


def _has(model: Any) -> Callable[[Actor, UUID], bool]:
    return lambda actor, id: model.objects.filter(pk=id, customer__external_id=actor.only_customer).exists()


_IS_THE_CUSTOMERS = {
    "tokens/<uuid:id>/revoke": _has(Token),
    "extractions/<uuid:id>": _has(Transcript),
    "erasures/<uuid:id>": _has_erasure,
}
# The actions behind these keep to `Actor.only_customer` themselves, or concern no customer.
_SAFE = ("records/<uuid:id>", "records/batch", "fields", "purposes")


def bound(actor: Actor, request: HttpRequest) -> Actor:
    if HEADER in request.headers:
        customer = actor.customer_named(unquote(request.headers[HEADER]))
        actor = actor if actor.customer else replace(actor, only_customer=customer)  # a token is bound already
    if (arm := request.headers.get(ARM_HEADER)) not in _ARMS:
        raise Invalid.at(ARM_HEADER, "must be true or false.")
    return in_run(actor, None, unquote(request.headers.get(RUN_HEADER, "")), _ARMS[arm])


def keep_to_customer(
    actor: Actor, request: HttpRequest, arguments: dict[str, Any], shape: type[Body] | type[Query] | None
) -> None:
    """Raises, or fills in the `customer` that the arguments leave out."""
    assert request.resolver_match
    path = request.resolver_match.route.removeprefix("api/v1/")
    if shape and "customer" in shape.model_fields:
        sent = arguments["body" if "body" in arguments else "query"]
        for customer in sent.get("customers") or [sent.setdefault("customer", actor.only_customer)]:
            actor.customer_named(customer)
    elif path in _IS_THE_CUSTOMERS:
        if not _IS_THE_CUSTOMERS[path](actor, arguments["id"]):
            raise NotFound("This customer has nothing with that id.")
    elif path not in _SAFE and not path.startswith("records/<uuid:id>/"):
        raise Forbidden(
            "This call can reach other customers. Make it with a client that is not bound to one.",
            code="customer_not_allowed",
        )
