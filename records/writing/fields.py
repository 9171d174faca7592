"""Declaring keys, and moving their values to a new schema."""

import copy
from collections.abc import Iterable
from typing import Any

import jsonpatch
from jsonpointer import JsonPointerException

from records import validation
from records.actor import Actor
from records.change import Change, change
from records.content import comparable_value, text_from_value
from records.errors import Conflict, Invalid, NotFound, Problem
from records.fingerprints import content_digest
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.lineage import inputs_of
from records.models import Derivation, Field, Record, RecordQuerySet
from records.models.columns import new_id
from records.models.record import not_ended
from records.permissions import Permission
from records.vocabulary import Category, Consequence, State
from records.writing import field_schemas, labels
from records.writing.confirmation import reschedule_confirmation
from records.writing.field_schemas import Patch, check_patch, patched
from records.writing.labelling import add_labels
from records.writing.replace import apply_change, pass_on_corrections
from records.writing.store import insert_records

MAX_CONFIRM_DAYS = 36_500


def declare_field(
    key: str,
    schema: dict[str, Any],
    consequence: str,
    *,
    actor: Actor,
    description: str = "",
    owner: str = "",
    confirm_after_days: int | None = None,
    confirm_each_case: bool = False,
    sensitive: Iterable[str] = (),
    migration: Patch | None = None,
) -> Field:
    """A changed schema is a new version. `migration`, a JSON Patch, then moves every current value or none."""
    actor.require(Permission.MANAGE_FIELDS)
    key = validation.clean_name("key", key, limit=validation.MAX_KEY_LENGTH)
    field_schemas.check_schema(schema)
    validation.check_choice("consequence", consequence, Consequence.values)
    check_patch([] if migration is None else migration)
    if confirm_after_days is not None and not 1 <= confirm_after_days <= MAX_CONFIRM_DAYS:
        raise Invalid.at("confirm_after_days", f"must lie between 1 and {MAX_CONFIRM_DAYS:,}.")
    kinds = labels.checked(sensitive)
    with change(actor) as tx:
        field = tx.workspace.fields.filter(key=key).first() or Field(workspace=tx.workspace, key=key, schema_version=0)
        is_new_schema = comparable_value(field.schema) != comparable_value(schema)
        is_new_period = field.confirm_after_days != confirm_after_days
        field.schema, field.schema_version = schema, field.schema_version + is_new_schema
        field.consequence, field.confirm_after_days = consequence, confirm_after_days
        field.confirm_each_case = confirm_each_case
        field.description = validation.clean_note("description", description)
        field.owner = validation.clean_name("owner", owner, required=False)
        field.is_new_schema = is_new_schema
        _set_kinds(tx, field, kinds)
        field.save()
        migrated = _migrate(tx, field, migration) if is_new_schema else 0
        if is_new_period:
            reschedule_confirmation(tx, key, confirm_after_days)
        tx.ledger("field_consequence", field=field.id, consequence=consequence, sensitive=kinds)
        tx.audit(
            "field.declared", field=field.id, version=field.schema_version, consequence=consequence, migrated=migrated
        )
    return field


@replays("field_consequence")
def _set_consequence_again(tx: Change, step: Step) -> None:
    """These decide who may write and read the key. The rest of a field is text, which the ledger does not keep."""
    for field in tx.workspace.fields.filter(id=step.data["field"]):
        field.consequence = step.data["consequence"]
        _set_kinds(tx, field, step.data.get("sensitive", field.sensitive))
        field.save(update_fields=["consequence", "sensitive"])


def _set_kinds(tx: Change, field: Field, kinds: list[str]) -> None:
    """Its stored records gain a new label, and keep one that the field loses."""
    if added := set(kinds) - set(field.sensitive):
        add_labels(list(tx.workspace.records.filter(key=field.key).values_list("id", flat=True)), added)
    field.sensitive = kinds


def remove_field(key: str, *, actor: Actor) -> None:
    """The key becomes an undeclared one. Its records stay."""
    actor.require(Permission.MANAGE_FIELDS)
    with change(actor) as tx:
        field = tx.workspace.fields.filter(
            key=validation.clean_name("key", key, limit=validation.MAX_KEY_LENGTH)
        ).first()
        if field is None:
            raise NotFound("No field has that key.")
        tx.ledger("field_removed", field=field.id)
        tx.audit("field.removed", field=field.id)
        _remove(tx, field)


@replays("field_removed")
def _remove_again(tx: Change, step: Step) -> None:
    for field in tx.workspace.fields.filter(id=step.data["field"]):
        _remove(tx, field)


def _remove(tx: Change, field: Field) -> None:
    field.delete()
    reschedule_confirmation(tx, field.key, None)


def _in_force(tx: Change, key: str) -> RecordQuerySet:
    return Record.objects.filter(not_ended(tx.now), workspace=tx.workspace, key=key, state=State.ACCEPTED)


def _migrate(tx: Change, field: Field, patch: Patch | None) -> int:
    current = _in_force(tx, field.key).filter(hidden_at=None, value__isnull=False).select_related("customer")
    migrated = 0
    # Without a patch, what people said stays as they said it; only task state has to fit, since programs read it.
    for old in current if patch else current.filter(category=Category.TASK_STATE):
        value = _patched(old, patch or [], field)
        if comparable_value(value) == comparable_value(old.value):
            Record.objects.filter(pk=old.pk).update(schema_version=field.schema_version)
        else:
            _write_next_version(tx, old, value, field)
            migrated += 1
    return migrated


def _patched(record: Record, patch: Patch, field: Field) -> Any:
    try:
        value = patched(record.value, patch)
        field_schemas.check_value(field.schema, value)
    except (jsonpatch.JsonPatchException, JsonPointerException, TypeError, Problem) as error:
        raise Conflict(
            f"Record {record.id} would not fit the new schema, so nothing was changed. "
            f"Send a `migration` that moves every current value. The cause: {str(error)[:300]}",
            code="migration_failed",
            field="migration",
        ) from None
    return value


def _write_next_version(tx: Change, old: Record, value: Any, field: Field) -> None:
    new = copy.copy(old)
    new.id, new.value, new.schema_version = new_id(), value, field.schema_version
    new.created_at, new.valid_from = tx.now, max(tx.now, old.valid_from)
    new.typed = old.typed and field_schemas.is_typed(field.schema, value)
    if old.text == text_from_value(old.key, old.value):
        new.text = text_from_value(new.key, value)
    new.sensitive = labels.in_order(old.sensitive, field.sensitive, labels.guessed(new))
    new.content_digest = content_digest(tx.workspace, new)
    apply_change(tx, new, [old], None)
    insert_records([new], [Derivation(derived=new, input=each) for each in inputs_of(old)])
    pass_on_corrections({old: new})
