"""Callers that keep going through every fault, and remember what they were told."""

import itertools
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

WRITERS = 3
PAUSE_SECONDS = 0.05
RECORDS_TO_ERASE = 40
GIVE_UP_SECONDS = 120


def word():
    return f"zq{uuid.uuid4().hex[:14]}x"


def observation(customer, text):
    source = {"system": "drill", "ref": word()}
    return {"customer": customer, "category": "observation", "authority": "tool", "text": text, "source": source}


@dataclass
class Erasure:
    id: str
    customer: str
    secret: str  # in each of their records, and in their e-mail address, which another's record mentions


@dataclass
class Load:
    agent: httpx.Client
    operator: httpx.Client
    kept: dict = field(default_factory=dict)  # each acknowledged write: its id, and its customer and text
    erasures: list = field(default_factory=list)  # each approved one
    replies: Counter = field(default_factory=Counter)
    faults: list = field(default_factory=list)
    just_approved: threading.Event = field(default_factory=threading.Event)
    stopping: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def running(self):
        turns = [self.write] * WRITERS + [self.erase, self.look_for_the_erased]
        with ThreadPoolExecutor(len(turns)) as pool:
            for turn in turns:
                pool.submit(self.repeat, turn)
            try:
                yield
            finally:
                self.stopping.set()

    def repeat(self, turn):
        try:
            for number in itertools.count():
                turn(number)
                if self.stopping.wait(PAUSE_SECONDS):
                    return
        except Exception as error:
            self.faults.append(f"a caller stopped: {error!r}")

    def call(self, client, method, path, body=None, expect=(200,)):
        """As a careful client does: the same request under the same Idempotency-Key, until there is an answer."""
        headers, deadline = {"Idempotency-Key": word()}, time.monotonic() + GIVE_UP_SECONDS
        while time.monotonic() < deadline:
            try:
                reply = client.request(method, path, json=body, headers=headers)
            except httpx.TransportError:
                self.replies["no reply"] += 1
            else:
                self.replies["replayed" if "Idempotent-Replayed" in reply.headers else reply.status_code] += 1
                if reply.status_code in expect:
                    return reply.json()
                assert reply.status_code == 503, f"{method} {path}: {reply.status_code} {reply.text}"
            time.sleep(0.25)
        raise TimeoutError(f"{method} {path} had no answer in {GIVE_UP_SECONDS} s")

    def write(self, number):
        customer, text = f"stays-{number % 50}", f"Noted {word()}"
        # Only 201: a repeat that came back as a duplicate would have been carried out twice.
        self.kept[self.call(self.agent, "POST", "/records", observation(customer, text), [201])["id"]] = customer, text

    def erase(self, number):
        customer, secret = f"leaves-{word()}", word()
        email = f"{secret}@post.example"
        self.call(self.agent, "PUT", "/customers", {"customer": customer, "emails": [email]})
        records = [observation(customer, f"Said {secret} {word()}") for _ in range(RECORDS_TO_ERASE)]
        self.call(self.agent, "POST", "/records/batch", {"records": records})
        self.call(self.agent, "POST", "/records", observation("neighbour", f"Parcels go to {email}"), [201])
        assert len(self.recall(customer)) == RECORDS_TO_ERASE

        opening = {"customer": customer, "regime": "gdpr", "identity_verified": True}
        id_ = self.call(self.operator, "POST", "/erasures", opening, [201])["id"]
        digest = self.call(self.operator, "GET", f"/erasures/{id_}/preview")["digest"]
        self.call(self.operator, "POST", f"/erasures/{id_}/approve", {"digest": digest}, [202])
        self.erasures.append(Erasure(id_, customer, secret))
        self.just_approved.set()
        self.stopping.wait(0.5)

    def look_for_the_erased(self, number):
        """Reads, and writes late, for the newest and for an earlier one by turns."""
        if self.erasures:
            erasure = self.erasures[-1 if number % 2 else number // 2 % len(self.erasures)]
            self.call(self.agent, "POST", "/records", observation(erasure.customer, erasure.secret), [409, 410])
            assert not self.recall(erasure.customer), f"erasure {erasure.id}: a record was recalled after its approval"

    def recall(self, customer):
        return self.call(self.agent, "POST", "/recall", {"customer": customer, "limit": 200})["records"]
