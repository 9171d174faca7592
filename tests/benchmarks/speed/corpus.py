"""The synthetic memories that every store holds, and the embedder that they share."""

import random
import zlib
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

DIMENSIONS = 384
MODEL = "bag-of-words"
RECORDS, CUSTOMERS, DUE = 100_000, 2000, 50_000
DUE_AFTER_DAYS = 365
MENTIONS = 20  # of each large customer, in other customers' records
SIZES = {f"C-{number}": 1000 if number < 4 else 48 for number in range(CUSTOMERS)}
LARGE = [customer for customer, size in SIZES.items() if size == 1000]
SMALL = [customer for customer, size in SIZES.items() if size == 48]
WITH_A_CANDIDATE = SMALL[sum(SIZES.values()) - RECORDS :]

_DEEDS = ("Asked about", "Complained about", "Praised", "Returned", "Ordered", "Cancelled", "Compared", "Reserved")
_KINDS = ("blue", "refurbished", "wireless", "large", "folding", "spare", "organic", "heated", "compact", "leather")
_THINGS = ("kettle", "router", "jacket", "bicycle", "monitor", "sofa", "charger", "tent", "blender", "lamp", "printer")
_WHYS = ("late delivery", "price rise", "warranty claim", "house move", "missing invoice", "birthday", "damaged box")
_WAYS = ("a refund", "a call back", "store credit", "evening delivery", "a replacement", "written confirmation")


class Memory(NamedTuple):
    customer: str
    text: str
    ref: str
    key: str
    stored_at: datetime
    is_due: bool
    is_candidate: bool


def sentence(chance):
    deed, kind, thing, why, way = map(chance.choice, (_DEEDS, _KINDS, _THINGS, _WHYS, _WAYS))
    return f"{deed} the {kind} {thing} after a {why}, and wants {way} for order {chance.randrange(10**7, 10**8)}."


def question(chance):
    """With a number, so that none is asked twice."""
    kind, thing, why = map(chance.choice, (_KINDS, _THINGS, _WHYS))
    return f"What happened with the {kind} {thing} and the {why} in chat {chance.randrange(10**7, 10**8)}?"


def contacts(customer):
    number = int(customer.removeprefix("C-"))
    return {
        "name": f"Dilnoza Karimova{'bcdf'[number]}",
        "emails": [f"dilnoza{number}@post.example"],
        "phones": [f"+44 20 7946 095{number}"],
    }


@cache
def memories():
    """Shuffled, so that a customer's rows lie scattered, as they do when they are written over months."""
    chance, now = random.Random(8), datetime.now(UTC)
    places = [(customer, number) for customer, size in SIZES.items() for number in range(size)]
    places += [(customer, None) for customer in WITH_A_CANDIDATE]
    chance.shuffle(places)
    mentioned = dict(zip(SMALL, LARGE * MENTIONS, strict=False))
    made, due = [], 0
    for position, (customer, number) in enumerate(places):
        text, key = sentence(chance), f"interest.{number}" if number is not None and number % 8 == 7 else ""
        if number == 0 and customer in mentioned:
            text += f" Copy in {contacts(mentioned[customer])['emails'][0]}."
        is_due = due < DUE and number is not None
        due += is_due
        # With a gap at the limit, so that the same records are due in a store that was filled some days ago.
        age = 730 - 360 * position / DUE if is_due else 330 * (RECORDS - position) / RECORDS
        made.append(Memory(customer, text, f"chat-{position}", key, now - timedelta(days=age), is_due, number is None))
    return made


def embed(text):
    """The sum of a random vector for each word, at unit length."""
    vector = np.sum([_word_vector(word) for word in text.lower().split()], axis=0)
    return vector / np.linalg.norm(vector)


@lru_cache(maxsize=4096)
def _word_vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).standard_normal(DIMENSIONS, np.float32)
