from typing import Any

from django.db.models import QuerySet
from django.urls import path

from memory_admin.api import paging
from memory_admin.api.base import ApiView, Fields, route
from memory_admin.api.inputs import MAX_ITEMS, Body, Boolean, Integer, JsonObject, Name, Text
from memory_admin.api.shapes import Reply, TextOrNull, about, optional
from records.actor import Actor
from records.errors import Forbidden, NotFound
from records.models import Field
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH, clean_name
from records.vocabulary import Consequence, Sensitive
from records.writing.fields import MAX_CONFIRM_DAYS, declare_field, remove_field


class FieldDeclaration(Body):
    schema_: JsonObject = about("A JSON Schema, draft 2020-12. A changed one is a new version.", alias="schema")
    consequence: Consequence
    description: Text = optional()
    owner: Name = optional("The system to ask for an `owned` value.")
    confirm_after_days: Integer = optional(ge=1, le=MAX_CONFIRM_DAYS)
    confirm_each_case: Boolean = optional("Recall marks the value `ask_again` until it is said again in the case.")
    sensitive: list[Sensitive] = optional("Labels for all its records, stored ones too.", max_length=MAX_ITEMS)
    migration: list[JsonObject] = optional(
        "With a changed schema: a JSON Patch that moves every current value to it, or none.", max_length=MAX_ITEMS
    )


class DeclaredFieldReply(Reply):
    key: str
    schema_: dict[str, Any] = about(alias="schema")
    schema_version: int
    consequence: Consequence
    description: TextOrNull
    owner: TextOrNull
    confirm_after_days: int | None
    confirm_each_case: bool
    sensitive: list[Sensitive]


class DeclarationReply(DeclaredFieldReply):
    migration_ran: bool = optional("Only if a `migration` was sent. False if the schema was unchanged.")


def _readable_by(actor: Actor) -> QuerySet[Field]:
    actor.require(Permission.LOOK_UP)
    if actor.token_id:
        raise Forbidden("A token may not read fields. Use the key.")
    return actor.workspace.fields.all()


class DeclaredFields(ApiView):
    @route("List fields", query=paging.PageQuery, replies={200: paging.page_of(DeclaredFieldReply)})
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, _readable_by(self.actor))


class OneField(ApiView):
    @route("Read a field", replies={200: DeclaredFieldReply})
    def get(self, key: str) -> object:
        field = _readable_by(self.actor).filter(key=clean_name("key", key, limit=MAX_KEY_LENGTH)).first()
        if field is None:
            raise NotFound("No field has that key.")
        return field

    @route("Declare a field", body=FieldDeclaration, replies={200: DeclarationReply}, needs=Permission.MANAGE_FIELDS)
    def put(self, key: str, body: Fields) -> object:
        """Replaces the whole declaration. If current task state would not fit it, nothing changes."""
        field = declare_field(key, **body, actor=self.actor)
        return DeclarationReply.of(field, migration_ran=field.is_new_schema) if body.get("migration") else field

    @route("Remove a field", replies={204: None}, needs=Permission.MANAGE_FIELDS)
    def delete(self, key: str) -> None:
        """The key becomes an undeclared one. Its records stay."""
        remove_field(key, actor=self.actor)


urlpatterns = [path("fields", DeclaredFields.as_view()), path("fields/<path:key>", OneField.as_view())]
