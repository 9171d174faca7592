"""Common fields to start from."""

from dataclasses import dataclass
from typing import Any

from records.vocabulary import Consequence


@dataclass(frozen=True)
class Starter:
    key: str
    description: str
    schema: dict[str, Any]
    consequence: str = Consequence.LOW
    confirm_after_days: int | None = None
    owner: str = ""


STARTERS = [
    Starter(
        "language",
        "The language to answer in, as a code such as en or pt-BR.",
        {"type": "string", "pattern": "^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$"},
    ),
    Starter("contact_channel", "How they like to be reached.", {"enum": ["email", "phone", "sms", "chat", "post"]}),
    Starter("contact_time", "When they like to be reached.", {"enum": ["morning", "afternoon", "evening", "any"]}),
    Starter(
        "delivery",
        "How they like to receive orders.",
        {"enum": ["courier", "pickup_point", "locker", "store"]},
        confirm_after_days=365,
    ),
    Starter("plan", "What their contract entitles them to.", {"type": "string"}, Consequence.HIGH),
    Starter("order_status", "Where an order stands.", {"type": "string"}, Consequence.OWNED, owner="the order system"),
]
