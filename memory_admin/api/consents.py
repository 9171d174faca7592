"""Declared purposes, and customers' answers to them."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.forgetting import ForgottenReply
from memory_admin.api.inputs import Body, Boolean, CustomerId, Key, Name, Text, Time
from memory_admin.api.shapes import Read, Reply, about, optional
from records.actor import Actor
from records.customers.restored import claim
from records.errors import Forbidden, NotFound
from records.models import ActorKind, Purpose
from records.permissions import Permission
from records.purposes import declare_purpose, find_purpose, purposes_of, remove_purpose, require_declared_purposes
from records.validation import clean_name
from records.vocabulary import Basis
from retention.consent import answers_of, record_answer

MANAGE = Permission.MANAGE_PURPOSES


class PurposeDeclaration(Body):
    basis: Basis
    description: Text = about("What the records are used for, in words for customers.")
    withheld: Boolean = optional("Keeps its records off the customer's page and out of their copy.")


class PurposeReply(Reply):
    name: str
    basis: Basis
    description: str
    withheld: bool


class PurposeRules(Body):
    must_be_declared: Boolean


class PurposeRulesReply(Reply):
    must_be_declared: bool = about("A customer's records of an undeclared purpose are neither stored nor recalled.")


class NewConsent(Body):
    customer: CustomerId = optional("A token may leave it out.")
    purpose: Name
    given: Boolean = about("False withdraws a consent, or objects to a legitimate interest.")
    source: Key = about("Where the customer said so, such as a form and its version.")
    answered_at: Time = optional("By default now. The answer with the latest date stands.")


class ConsentQuery(paging.PageQuery):
    customer: Name = optional("Only an operator or a token may leave it out.")
    purpose: Name = optional()
    stands: Boolean = optional("True leaves out the earlier answers.")


class ConsentReply(Reply):
    id: UUID
    customer: Annotated[str, Read("customer.external_id")]
    purpose: Annotated[str, Read("purpose.name")]
    given: bool
    stands: bool = about("Whether this is the answer that counts.")
    source: str
    answered_at: datetime
    recorded_at: datetime
    recorded_by: Annotated[ActorKind, Read("recorded_by_kind")]
    from_merge: Annotated[bool, Read(lambda consent: consent.merged_from is not None)]


class RecordedConsentReply(ConsentReply):
    forgotten: ForgottenReply = about("What a no took out of use.")


def _readable_by(actor: Actor) -> QuerySet[Purpose]:
    actor.require(Permission.LOOK_UP)
    if actor.token_id:
        raise Forbidden("A token may not read purposes. Use the key.")
    return purposes_of(actor)


class Purposes(ApiView):
    @route("List declared purposes", query=paging.PageQuery, replies={200: paging.page_of(PurposeReply)})
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, _readable_by(self.actor))


class OnePurpose(ApiView):
    @route("Read a purpose", replies={200: PurposeReply})
    def get(self, name: str) -> object:
        readable = _readable_by(self.actor)
        purpose = find_purpose(self.actor.workspace, clean_name("name", name))
        if purpose and readable.contains(purpose):
            return purpose
        raise NotFound("No purpose of that name is declared.")

    @route("Declare a purpose", body=PurposeDeclaration, replies={200: PurposeReply}, needs=MANAGE)
    def put(self, name: str, body: Fields) -> object:
        """Replaces the whole declaration. Records that now lack a consent leave recall, and are not deleted."""
        return declare_purpose(name, **body, actor=self.actor)

    @route("Remove a purpose", replies={204: None}, needs=MANAGE)
    def delete(self, name: str) -> None:
        """It becomes an undeclared one. A purpose for which customers have answered stays."""
        remove_purpose(name, actor=self.actor)


class Rules(ApiView):
    @route("Read whether purposes must be declared", replies={200: PurposeRulesReply}, needs=MANAGE)
    def get(self) -> Fields:
        return {"must_be_declared": self.actor.workspace.require_declared_purposes}

    @route("Say whether purposes must be declared", body=PurposeRules, replies={200: PurposeRulesReply}, needs=MANAGE)
    def put(self, body: Fields) -> Fields:
        require_declared_purposes(body["must_be_declared"], actor=self.actor)
        return body


class Consents(ApiView):
    @route(
        "List customers' answers",
        query=ConsentQuery,
        replies={200: paging.page_of(ConsentReply)},
        needs=Permission.RECORD_CONSENT,
    )
    def get(self, query: Fields) -> Fields:
        """The history, the latest answer first."""
        answers = answers_of(self.actor)
        if "customer" in query or not self.actor.can(Permission.INSPECT):
            named = self.actor.customer_named(query.get("customer"))
            answers = answers.filter(customer__external_id=claim(self.actor.workspace, named))
        if "purpose" in query:
            answers = answers.filter(purpose=find_purpose(self.actor.workspace, query["purpose"]))
        if "stands" in query:
            answers = answers.filter(stands=query["stands"])
        return paging.page(self.request, query, answers, "answered_at")

    @route(
        "Record a yes or a no", body=NewConsent, replies={200: RecordedConsentReply}, needs=Permission.RECORD_CONSENT
    )
    def put(self, body: Fields) -> Fields:
        """A no stops the use and forgets the purpose's records. A token can only say no, which hides them first."""
        done = record_answer(body.pop("customer", None), **body, actor=self.actor)
        counts = {name: len(getattr(done.forgetting, name)) for name in ("deleted", "hidden", "held")}
        return RecordedConsentReply.of(done.consent, forgotten=counts | {"delete_after": done.forgetting.delete_after})


urlpatterns = [
    path("purposes", Purposes.as_view()),
    path("purposes/<path:name>", OnePurpose.as_view()),
    path("purpose-rules", Rules.as_view()),
    path("consents", Consents.as_view()),
]
