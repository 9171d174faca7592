"""Erasure requests, from opening to the receipt."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers
from rest_framework.request import Request

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Done, Fields, changes, route
from memory_admin.api.wire import JsonRenderer
from records.actor import Actor
from records.errors import Invalid
from records.permissions import Permission
from retention.connectors.status import copies_of
from retention.erasure import intake, job, signing
from retention.erasure.approval import approve_erasure
from retention.erasure.mentions import DOUBTS, PLACES, Mention
from retention.erasure.people import find_person
from retention.erasure.preview import count_outside, preview_erasure
from retention.erasure.receipt import get_receipt
from retention.erasure.reinstate import reinstate
from retention.models.connector import CopyErasure
from retention.models.erasure import ErasureRequest, ErasureStatus, Step
from retention.requests.lookup import erasures_for, get_erasure, naming
from retention.requests.regimes import MAX_DAYS, Regime

HANDLE = Permission.HANDLE_REQUESTS


class RequestClock(strict.Body):
    regime = strict.Choice(Regime.values)
    days = strict.Integer(min_value=1, max_value=MAX_DAYS, required=False, help_text="For the regime `custom`.")
    received_at = strict.Time(required=False, help_text="When the person asked; now by default.")
    identity_verified = strict.Boolean(required=False, help_text="From an operator only.")


class NewErasure(RequestClock):
    customer = strict.Name(required=False)
    customers = strict.List(
        child=strict.Name(),
        required=False,
        allow_empty=False,
        max_length=intake.MAX_IDENTIFIERS,
        help_text="One person's several ids, instead of `customer`.",
    )
    contacts = strict.List(
        child=strict.Name(),
        required=False,
        max_length=intake.MAX_IDENTIFIERS,
        help_text="From an operator: the e-mail addresses and phone numbers that the person wrote in with.",
    )
    insist = strict.Boolean(required=False, help_text="From an operator: accept an id that matches no customer here.")


class ErasureApproval(strict.Body):
    digest = strict.Text(help_text="The preview's.")
    redact = strict.List(child=strict.Id(), required=False, max_length=None, help_text="Doubtful mentions to redact.")


class RequestRejection(strict.Body):
    reason = strict.Text()


class PersonSearch(strict.Body):
    term = strict.Name(help_text="An e-mail address, a phone number, a name or an id.")


class ErasureQuery(paging.PageQuery):
    status = strict.Choice(ErasureStatus.values, required=False)
    q = strict.Name(required=False, help_text="An id, e-mail address or phone number, also once it is erased.")


class ClockSerializer(serializers.Serializer):
    id = serializers.UUIDField()
    regime = serializers.ChoiceField(Regime.values)
    received_at = serializers.DateTimeField()
    due_on = serializers.DateField()
    extended_at = serializers.DateTimeField(allow_null=True)
    verified_at = serializers.DateTimeField(allow_null=True)
    closed_at = serializers.DateTimeField(allow_null=True)


class ErasureSerializer(ClockSerializer):
    status = serializers.ChoiceField(ErasureStatus.values)
    approved_at = serializers.DateTimeField(allow_null=True)
    approvals = serializers.IntegerField(help_text="A workspace may require two.")
    step = serializers.ChoiceField(Step.values, allow_null=True, help_text="What the job does next.")
    customers = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="For operators, until the check passes."
    )
    rejection_reason = serializers.CharField(required=False, allow_null=True, help_text="For operators.")


class CopyProgressSerializer(serializers.Serializer):
    name = serializers.CharField()
    status = serializers.ChoiceField(CopyErasure.Status.values)
    detail = serializers.CharField()
    retry_at = serializers.DateTimeField(allow_null=True)


class ErasureProgressSerializer(ErasureSerializer):
    copies = CopyProgressSerializer(many=True, required=False, help_text="For operators.")


class PassageSerializer(serializers.Serializer):
    column = serializers.CharField()
    before = serializers.CharField()
    match = serializers.CharField()
    after = serializers.CharField()


class MentionSerializer(serializers.Serializer):
    id = serializers.UUIDField(help_text="Of the record, or of the other row that `place` names.")
    place = serializers.ChoiceField([each.name for each in PLACES])
    kinds = serializers.ListField(child=serializers.CharField(), help_text="`email`, `phone`, `name` or `id`.")
    doubts = serializers.ListField(
        child=serializers.ChoiceField(list(DOUBTS)), help_text="If there are any, the doubtful part needs `redact`."
    )
    held = serializers.BooleanField()
    passages = PassageSerializer(many=True)


class CopyCountSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField(allow_null=True, help_text="Null if the store cannot count, or failed to.")
    error = serializers.CharField()


class ErasurePreviewSerializer(serializers.Serializer):
    digest = serializers.CharField()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="What would go, by store.")
    held = serializers.DictField(child=serializers.IntegerField(), help_text="What legal holds keep, by store.")
    mentions = MentionSerializer(many=True)
    copies = CopyCountSerializer(many=True)


class PersonSerializer(serializers.Serializer):
    customer = serializers.CharField()
    name = serializers.CharField()
    found_in = serializers.ListField(child=serializers.CharField(), help_text="`id`, `contact`, `name` or `records`.")
    records = serializers.IntegerField()


class PeopleSerializer(serializers.Serializer):
    results = PersonSerializer(many=True)


class ReceiptKeySerializer(serializers.Serializer):
    algorithm = serializers.CharField()
    public_key = serializers.CharField(help_text="32 bytes, in hex.")
    pem = serializers.CharField()


def show_clock(request: Any) -> Fields:
    """What requests of both kinds share."""
    names = ("id", "status", "regime", "received_at", "due_on", "extended_at", "verified_at", "closed_at")
    return {name: getattr(request, name) for name in names}


def show_erasure(request: ErasureRequest, actor: Actor) -> Fields:
    shown = show_clock(request) | {
        "approved_at": request.carried_out_by.approved_at,
        "approvals": len(request.carried_out_by.approvals),
        "step": request.carried_out_by.step or None,
    }
    if actor.can(Permission.INSPECT):
        shown["customers"] = request.identifiers.get("ids", [])
        shown["rejection_reason"] = request.rejection_reason or None
    return shown


def show_mention(mention: Mention) -> Fields:
    return {
        "id": mention.id,
        "place": mention.place.name,
        "kinds": mention.kinds,
        "doubts": mention.doubts,
        "held": mention.is_held,
        "passages": [each._asdict() for each in mention.passages],
    }


def done(status: int, request: Any) -> Done:
    return Done(status, {"id": request.id}, live=request)


class ErasureView(ApiView):
    def reply(self, done: Done, body: Fields) -> Fields:
        return show_erasure(done.live or get_erasure(self.actor, done.facts["id"]), self.actor)


class Erasures(ErasureView):
    @route("List erasure requests", query=ErasureQuery, replies={200: paging.page_of(ErasureSerializer)}, needs=HANDLE)
    def get(self, query: Fields) -> Fields:
        requests: QuerySet[ErasureRequest] = erasures_for(self.actor)
        if "status" in query:
            requests = requests.filter(status=query["status"])
        if "q" in query:
            requests = requests.filter(naming(self.actor.workspace, query["q"]))
        return paging.page(self.request, query, requests, lambda each: show_erasure(each, self.actor), "received_at")

    @changes(
        "Open an erasure request", body=NewErasure, replies={201: ErasureSerializer}, needs=Permission.OPEN_ERASURE
    )
    def post(self, body: Fields) -> Done:
        """Nothing is erased until an operator verifies the requester's identity and approves the preview."""
        options = {name: value for name, value in body.items() if name not in ("customer", "customers")}
        if "customer" in body and "customers" in body:
            raise Invalid.at("customers", "goes instead of `customer`, not with it.")
        customers = [body["customer"]] if "customer" in body else body.get("customers", [])
        return done(201, intake.open_erasure(customers, actor=self.actor, **options))


class FindPerson(ApiView):
    @route("Find a person's customer ids", body=PersonSearch, replies={200: PeopleSerializer}, needs=HANDLE)
    def post(self, body: Fields) -> Fields:
        """Searches ids, contacts, names and the text of records. A search only suggests."""
        return {
            "results": [
                {
                    "customer": each.customer.external_id,
                    "name": each.customer.name,
                    "found_in": each.found_in,
                    "records": each.records,
                }
                for each in find_person(self.actor.workspace, body["term"])
            ]
        }


class OneErasure(ApiView):
    @route("Read an erasure request", replies={200: ErasureProgressSerializer}, needs=Permission.OPEN_ERASURE)
    def get(self, id: UUID) -> Fields:
        request = get_erasure(self.actor, id)
        shown = show_erasure(request, self.actor)
        if self.actor.can(Permission.INSPECT):
            shown["copies"] = [
                {"name": each.connector, "status": each.status, "detail": each.summary, "retry_at": each.retry_at}
                for each in copies_of(request.carried_out_by.id)
            ]
        return shown


class Verify(ErasureView):
    @changes("Note that the requester's identity is verified", replies={200: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        """From here nothing of the customer's is recalled, and nothing new is stored."""
        return done(200, intake.verify_identity(id, actor=self.actor))


class Extend(ErasureView):
    @changes("Extend an erasure's due date", replies={200: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        return done(200, intake.extend_erasure(id, actor=self.actor))


class Reject(ErasureView):
    @changes("Reject an erasure request", body=RequestRejection, replies={200: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID, body: Fields) -> Done:
        return done(200, intake.reject_erasure(id, body["reason"], actor=self.actor))


class Preview(ApiView):
    @route("Preview an erasure", replies={200: ErasurePreviewSerializer}, needs=HANDLE)
    def get(self, id: UUID) -> Fields:
        preview = preview_erasure(id, actor=self.actor)
        return {
            "digest": preview.digest,
            "counts": preview.counts,
            "held": preview.held,
            "mentions": [show_mention(each) for each in preview.mentions],
            "copies": [asdict(each) for each in count_outside(id, actor=self.actor)],
        }


class Approve(ErasureView):
    @changes("Approve an erasure's preview", body=ErasureApproval, replies={202: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID, body: Fields) -> Done:
        """The request stays `verified` if the workspace requires a second approver."""
        return done(202, approve_erasure(id, body["digest"], redact=body.get("redact"), actor=self.actor))


class ConfirmCopy(ErasureView):
    @changes("Confirm that an outside copy was erased by hand", replies={200: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID, name: str) -> Done:
        job.confirm_copy(id, name, actor=self.actor)
        return Done(200, {"id": id})


class RetryCopies(ErasureView):
    @changes("Try the failing outside copies again now", replies={202: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        job.retry_copies(id, actor=self.actor)
        return Done(202, {"id": id})


class ErasureReceipt(ApiView):
    @route("Read an erasure's signed receipt", replies={200: {"type": "object"}}, needs=Permission.OPEN_ERASURE)
    def get(self, id: UUID) -> Fields:
        return get_receipt(id, actor=self.actor)


class Reinstate(ErasureView):
    @changes("Reinstate an erased customer", replies={200: ErasureSerializer}, needs=HANDLE)
    def post(self, id: UUID) -> Done:
        """Writes for the request's ids are accepted again. What predates the erasure stays out."""
        return done(200, reinstate(id, actor=self.actor))


class ReceiptKey(ApiView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Open to anyone: whoever holds a receipt needs the key."""
        request.accepted_renderer, request.accepted_media_type = JsonRenderer(), JsonRenderer.media_type
        if request.method != "GET":
            super().initial(request, *args, **kwargs)

    @route("Read the public key that verifies receipts", replies={200: ReceiptKeySerializer}, auth=[])
    def get(self) -> Fields:
        key = signing.public_key(settings.RECEIPT_KEY)
        return {"algorithm": signing.ALGORITHM, "public_key": key, "pem": signing.as_pem(key)}


urlpatterns = [
    path("erasures", Erasures.as_view()),
    path("erasures/find", FindPerson.as_view()),
    path("erasures/<uuid:id>", OneErasure.as_view()),
    path("erasures/<uuid:id>/verify", Verify.as_view()),
    path("erasures/<uuid:id>/extend", Extend.as_view()),
    path("erasures/<uuid:id>/reject", Reject.as_view()),
    path("erasures/<uuid:id>/preview", Preview.as_view()),
    path("erasures/<uuid:id>/approve", Approve.as_view()),
    path("erasures/<uuid:id>/copies/retry", RetryCopies.as_view()),
    path("erasures/<uuid:id>/copies/<slug:name>/confirm", ConfirmCopy.as_view()),
    path("erasures/<uuid:id>/receipt", ErasureReceipt.as_view()),
    path("erasures/<uuid:id>/reinstate", Reinstate.as_view()),
    path("receipt-key", ReceiptKey.as_view(), name="receipt_key"),
]
