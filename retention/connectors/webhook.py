"""A receiver of Standard Webhooks: https://www.standardwebhooks.com"""

import base64
import json
from datetime import datetime
from functools import cache
from typing import Any, Literal, get_args
from uuid import uuid4, uuid5

import httpx
import standardwebhooks
from django.utils import timezone
from pydantic import Field, field_validator

from retention.connectors.base import Connector, ConnectorError, Subject, Text, fault_of_status
from retention.models.connector import Fault

DefaultEvent = Literal[
    "customer.erase",
    "record.corrected",
    "record.forgotten",
    "record.stale",
    "consent.given",
    "consent.withdrawn",
    "restriction.placed",
    "restriction.lifted",
    "request.completed",
    "request.held",
    "request.rejected",
]
Event = Literal[DefaultEvent, "review.overdue"]
MAX_REPLY_BYTES = 64 * 1024

_tls = cache(httpx.create_ssl_context)  # reading the certificates costs more than sending a message


class Webhook(Connector):
    kind = "webhook"
    title = "Webhook"

    url: Text
    secret: Text
    events: list[Event] = Field(list(get_args(DefaultEvent)), min_length=1)
    counts: bool = False
    send_contacts: bool = False

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: str) -> str:
        if not url.startswith(("http://", "https://")):
            raise ValueError("must start with https:// or http://")
        return url

    @field_validator("secret")
    @classmethod
    def _is_a_key(cls, secret: str) -> str:
        try:
            key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
        except ValueError:
            key = b""
        if len(key) < 24:
            raise ValueError("must be at least 24 random bytes in base64, such as `openssl rand -base64 32` prints")
        return secret

    @property
    def erases(self) -> bool:
        return "customer.erase" in self.events

    def probe(self) -> None:
        self.send(str(uuid4()), "connector.test", {})

    def count(self, subject: Subject) -> int | None:
        if not self.counts:
            return None
        count = json.loads(self.send(str(uuid4()), "customer.count", self._about(subject)))["count"]
        if type(count) is not int or count < 0:
            raise ConnectorError(Fault.REJECTED)
        return count

    def delete(self, subject: Subject) -> None:
        # A receiver drops an id that it has seen, so only the retry of an unanswered message may repeat one.
        which = json.dumps([self.name, sorted(subject.ids), subject.deletions])
        message_id = uuid5(subject.request_id or uuid4(), which)
        self.send(str(message_id), "customer.erase", self._about(subject))

    def send(self, message_id: str, event: str, data: dict[str, Any], at: datetime | None = None) -> bytes:
        now = timezone.now()
        message = {"type": event, "timestamp": (at or now).isoformat(), "data": {"workspace": self.workspace, **data}}
        if "text" in data:  # where chat services look for what to show
            message["text"] = data["text"]
        body = json.dumps(message, ensure_ascii=False)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": standardwebhooks.Webhook(self.secret).sign(message_id, now, body),
        }
        try:
            with httpx.stream(
                "POST", self.url, content=body, headers=headers, timeout=self.timeout, verify=_tls()
            ) as reply:
                if not reply.is_success:
                    raise ConnectorError(Fault.GONE if reply.status_code == 410 else fault_of_status(reply.status_code))
                return next(reply.iter_bytes(MAX_REPLY_BYTES), b"")
        except httpx.TimeoutException as error:
            raise ConnectorError(Fault.TIMEOUT) from error
        except httpx.TransportError as error:
            raise ConnectorError(Fault.UNREACHABLE) from error

    def _about(self, subject: Subject) -> dict[str, Any]:
        contacts = {"emails": list(subject.emails), "phones": list(subject.phones)} if self.send_contacts else {}
        return {"request": subject.request_id and str(subject.request_id), "customers": list(subject.ids), **contacts}
