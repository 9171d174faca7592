from datetime import timedelta
from unittest import mock

from django.utils import timezone

from records.db import deleted_bytes
from records.models import Customer
from records.permissions import Permission
from retention.access.forget_requests import ask_to_forget
from retention.access.portal_links import issue_link
from retention.access.requests import open_access_request
from retention.access.withholding import withhold
from retention.erasure.intake import open_erasure, reject_erasure
from retention.holds import place_hold
from retention.models.connector import CopyErasure
from retention.models.erasure import AccessRequest, ErasureRequest, RequestSubject
from retention.models.requester import Recipient
from tests.erasing import EMAIL, NAME, PHONE, approve, describe, erase, run, verified
from tests.pages import ARABIC, FORMULA, MARKUP, Visit

HANDLE = Permission.HANDLE_REQUESTS


def visits(scene):
    officer = scene.actor("privacy_officer")
    for customer in ("C-1", "C-2", "C-3", "C-4", "C-5", MARKUP):
        scene.write(customer, text=f"{ARABIC} {MARKUP}")
    with mock.patch.object(deleted_bytes, "purge_deleted_bytes"):
        completed = erase(scene, "C-2")
        place_hold(MARKUP, customer="C-3", actor=officer)
        held = erase(scene, "C-3")
        scene.write("C-6")
        undecided = approve(scene, verified(scene, "C-6"))
        scene.write("C-4", text=f"{MARKUP} C-6")
        run(undecided)
    waiting = approve(scene, verified(scene, "C-5"))
    ErasureRequest.objects.filter(id=waiting.id).update(status="waiting", step="copies")
    copy = {"kind": "manual", "status": "manual", "label": MARKUP, "instructions": MARKUP}
    CopyErasure.objects.create(workspace=scene.workspace, request_id=waiting.id, connector="crm", **copy)

    customer = describe(scene, aliases=[MARKUP])
    describe(scene, "C-4", name=FORMULA, emails=[], phones=[PHONE])
    scene.write("C-4", text=f"{MARKUP} {EMAIL}")
    scene.write("C-4", text=f"{ARABIC} {NAME} {MARKUP}")
    received = open_erasure([MARKUP], "ccpa", reference=MARKUP, actor=scene.agent)
    rejected = reject_erasure(open_erasure(["C-4"], "pdpl", actor=officer).id, MARKUP, actor=officer)
    ready = verified(scene)
    scene.write("C-7")
    plain = verified(scene, "C-7", reference=MARKUP)
    asked = open_access_request(MARKUP, "gdpr", actor=officer)
    answerable = open_access_request(MARKUP, "gdpr", identity_verified=True, actor=officer)
    open_access_request("C-4", "gdpr", actor=officer)
    issue_link(customer.id, actor=officer)
    withheld, vouched = (scene.write(MARKUP, authority="staff", text=f"{each} {MARKUP}") for each in (FORMULA, ARABIC))
    withhold(answerable.id, withheld.id, MARKUP, actor=officer), ask_to_forget(vouched.id, "gdpr", actor=officer)
    recipient = {"workspace": scene.workspace, "address": EMAIL, "language": "ar", "created_at": timezone.now()}
    Recipient.objects.create(access=answerable, **recipient), Recipient.objects.create(erasure=ready, **recipient)
    notices = {"address": EMAIL, "language": "ru"}
    clock = {"regime": "gdpr", "received_at": timezone.localdate().isoformat()}

    def of(request, name, permission=HANDLE, **options):
        return Visit(f"requests:{name}", {"id": request.id}, permission, **options)

    return [
        *(Visit(f"requests:{name}") for name in ("index", "access_index", "receipts", "check_receipt")),
        Visit("requests:open"),
        Visit("requests:index", query=f"q={EMAIL}&status=open"),
        Visit("requests:new", permission=HANDLE, query=f"q={EMAIL}&customer={scene.customer(MARKUP).id}"),
        Visit("requests:new", permission=HANDLE, post={"find": "1", "q": MARKUP}),
        Visit("requests:new", permission=HANDLE, post={"customer": scene.customer("C-4").id, **clock}),
        Visit("requests:new_many", permission=HANDLE),
        Visit("requests:new_many", permission=HANDLE, post={"customers": f"C-4\n{MARKUP}\n{MARKUP}x", **clock}),
        *(of(each, "detail", Permission.INSPECT) for each in (received, ready, waiting, held, completed, rejected)),
        of(received, "verify", post={}),
        of(received, "extend", post={}),
        of(received, "reject"),
        of(received, "reject", post={"reason": MARKUP}),
        of(ready, "preview"),
        Visit("requests:together", permission=HANDLE, query=f"request={plain.id}&request={ready.id}"),
        of(undecided, "detail", Permission.INSPECT),
        of(undecided, "preview"),
        of(ready, "preview", post={"digest": "stale"}),
        of(ready, "preview_copies", is_page=False),
        of(waiting, "retry_copies", post={}),
        Visit("requests:confirm_copy", {"id": waiting.id, "name": "crm"}, HANDLE, post={}),
        of(completed, "reinstate", post={}),
        of(held, "receipt", Permission.INSPECT),
        of(completed, "receipt", Permission.INSPECT, query="lang=ar"),
        of(completed, "receipt_json", Permission.INSPECT, is_page=False),
        Visit("requests:access_new", permission=HANDLE, query=f"customer={customer.id}"),
        of(answerable, "access", Permission.INSPECT),
        of(asked, "access_verify", post={}),
        of(asked, "access_extend", post={}),
        of(asked, "access_reject", post={"reason": MARKUP}),
        of(answerable, "access_complete", post={}),
        of(answerable, "access_report"),
        of(answerable, "withheld"),
        Visit("requests:withhold", {"id": answerable.id, "record": vouched.id}, HANDLE),
        Visit("requests:withhold", {"id": answerable.id, "record": vouched.id}, HANDLE, post={"reason": MARKUP}),
        Visit("requests:include", {"id": answerable.id, "record": withheld.id}, HANDLE, post={}),
        of(ready, "notify"),
        of(ready, "notify", post=notices),
        of(ready, "stop_notices", post={}),
        of(answerable, "access_notify", post=notices),
        of(answerable, "access_stop_notices", post={}),
        Visit("requests:forgetting"),
        of(vouched, "decline_forgetting", Permission.FORGET),
        of(vouched, "decline_forgetting", Permission.FORGET, post={"reason": MARKUP}),
        of(customer, "link"),
        of(customer, "link", post={"hours": 24, "regime": "gdpr"}),
        of(customer, "revoke_links", post={}),
    ]


def grow(scene, count):
    start, now = Customer.objects.count(), timezone.now()
    customers = Customer.objects.bulk_create(
        Customer(workspace=scene.workspace, external_id=f"G-{start + n}") for n in range(count)
    )
    clock = {"workspace": scene.workspace, "regime": "gdpr", "received_at": now, "opened_by_kind": "key"}
    clock |= {"opened_by": scene.agent.id, "due_on": now.date() + timedelta(days=60)}
    requests = ErasureRequest.objects.bulk_create(
        ErasureRequest(receipt={}, counts={"records": 1}, **clock) for _ in customers
    )
    RequestSubject.objects.bulk_create(
        RequestSubject(request=request, kind="id", fingerprint=customer.id.hex, customer=customer)
        for request, customer in zip(requests, customers, strict=True)
    )
    AccessRequest.objects.bulk_create(AccessRequest(customer=customer, **clock) for customer in customers)
