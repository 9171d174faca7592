"""A record as a request proposes it."""

from typing import Any

from memory_admin.api import strict
from records.actor import Actor
from records.validation import MAX_KEY_LENGTH
from records.vocabulary import Authority, Category
from records.writing.draft import MAX_INPUTS, Draft


class NewSource(strict.Body):
    system = strict.Name()
    ref = strict.Name(max_length=MAX_KEY_LENGTH, help_text="The message, ticket or document in that system.")
    version = strict.Name(required=False)
    excerpt = strict.Text(required=False, help_text="The words that support it. For reviewers; agents never get it.")


class NewRecord(strict.Body):
    customer = strict.Name(
        required=False, allow_null=True, help_text="Required with a key; null means shared. A token names its own."
    )
    category = strict.Choice(Category.values)
    authority = strict.Choice(Authority.values, help_text="One that the credential's role writes as.")
    source = NewSource()  # type: ignore[assignment]
    text = strict.Text(required=False, help_text="Made from `value` when absent. One of the two is required.")
    key = strict.Name(required=False, max_length=MAX_KEY_LENGTH, help_text="A newer write under it replaces this one.")
    value = strict.Json(required=False)
    metadata = strict.JsonObject(required=False)
    case = strict.Name(required=False)
    purpose = strict.Name(required=False, help_text="By default the credential's, if it has one, else `general`.")
    valid_from = strict.Time(required=False, help_text="Inclusive; now by default.")
    valid_until = strict.Time(required=False, help_text="Exclusive.")
    derived_from = strict.List(child=strict.Id(), required=False, max_length=MAX_INPUTS)
    replaces = strict.Id(required=False, help_text="409 unless this record is still current.")
    if_absent = strict.Boolean(required=False, help_text="409 if the key already has a current record.")
    schema_version = strict.Integer(required=False, help_text="422 unless the key's field is at this version.")
    confidence = strict.Number(required=False, min_value=0, max_value=1, help_text="Only displayed.")


def draft_of(body: dict[str, Any], actor: Actor) -> Draft:
    parts = {name: part for name, part in body.items() if name != "source"}
    parts |= {f"source_{name}": part for name, part in body["source"].items()}
    if "customer" not in parts:
        parts["customer"] = actor.customer_named(None)
    return Draft(**parts)
