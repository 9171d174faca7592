"""A record as a request proposes it."""

from typing import Any

from memory_admin.api.inputs import (
    MAX_INTEGER,
    MAX_ITEMS,
    Body,
    Boolean,
    CustomerId,
    Id,
    Integer,
    Json,
    JsonObject,
    Key,
    Name,
    Number,
    Text,
    Time,
)
from memory_admin.api.runs import RUN
from memory_admin.api.shapes import about, optional
from records.actor import Actor
from records.vocabulary import Authority, Category, Sensitive
from records.writing.draft import MAX_INPUTS, Draft


class NewSource(Body):
    system: Name
    ref: Key = about("The message, ticket or document in that system.")
    version: Name = optional()
    excerpt: Text = optional("The words that support it. For reviewers; agents never get it.")


class NewRecord(Body):
    customer: CustomerId | None = optional("Required with a key; null means shared. A token names its own.")
    category: Category
    authority: Authority = about("One that the credential's role writes as.")
    source: NewSource
    text: Text = optional("Made from `value` when absent. One of the two is required.")
    key: Key = optional("A newer write under it replaces this one.")
    value: Json = optional()
    metadata: JsonObject = optional()
    case: Name = optional()
    purpose: Name = optional("By default the credential's, if it has one, else `general`.")
    valid_from: Time = optional("Inclusive; now by default.")
    valid_until: Time = optional("Exclusive.")
    derived_from: list[Id] = optional(max_length=MAX_INPUTS)
    replaces: Id = optional("409 unless this record is still current.")
    if_absent: Boolean = optional("409 if the key already has a current record.")
    schema_version: Integer = optional("422 unless the key's field is at this version.", ge=0, le=MAX_INTEGER)
    sensitive: list[Sensitive] = optional("Its field and screening may add more.", max_length=MAX_ITEMS)
    run: Name = optional(RUN)
    confidence: Number = optional("Only displayed.", ge=0, le=1)


def draft_of(body: dict[str, Any], actor: Actor) -> Draft:
    parts = {name: part for name, part in body.items() if name not in ("source", "related")}
    parts |= {f"source_{name}": part for name, part in body["source"].items()}
    if "customer" not in parts:
        parts["customer"] = actor.customer_named(None)
    return Draft(**parts)
