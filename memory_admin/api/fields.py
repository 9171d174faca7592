from django.db.models import QuerySet
from django.urls import path
from rest_framework import serializers as described

from memory_admin.api import paging, strict
from memory_admin.api.base import ApiView, Fields, route
from records.actor import Actor
from records.errors import Forbidden, NotFound
from records.models import Field
from records.permissions import Permission
from records.validation import MAX_KEY_LENGTH, clean_name
from records.vocabulary import Consequence
from records.writing.fields import MAX_CONFIRM_DAYS, declare_field, remove_field


class FieldDeclaration(strict.Body):
    schema = strict.JsonObject(help_text="A JSON Schema, draft 2020-12. A changed one is a new version.")
    consequence = strict.Choice(Consequence.values)
    description = strict.Text(required=False)
    owner = strict.Name(required=False, help_text="The system to ask for an `owned` value.")
    confirm_after_days = strict.Integer(required=False, min_value=1, max_value=MAX_CONFIRM_DAYS)
    migration = strict.List(
        child=strict.JsonObject(),
        required=False,
        help_text="With a changed schema: a JSON Patch that moves every current value to it, or none.",
    )


class DeclaredFieldSerializer(described.Serializer):
    key = described.CharField()
    schema = described.DictField()
    schema_version = described.IntegerField()
    consequence = described.ChoiceField(Consequence.values)
    description = described.CharField(allow_null=True)
    owner = described.CharField(allow_null=True)
    confirm_after_days = described.IntegerField(allow_null=True)


def _shown(field: Field) -> Fields:
    return {
        "key": field.key,
        "schema": field.schema,
        "schema_version": field.schema_version,
        "consequence": field.consequence,
        "description": field.description or None,
        "owner": field.owner or None,
        "confirm_after_days": field.confirm_after_days,
    }


def _readable_by(actor: Actor) -> QuerySet[Field]:
    if actor.token_id:
        raise Forbidden("A token may not read fields. Use the key.")
    return actor.workspace.fields.all()


class DeclaredFields(ApiView):
    @route("List fields", query=paging.PageQuery, replies={200: paging.page_of(DeclaredFieldSerializer)})
    def get(self, query: Fields) -> Fields:
        return paging.page(self.request, query, _readable_by(self.actor), _shown)


class OneField(ApiView):
    @route("Read a field", replies={200: DeclaredFieldSerializer})
    def get(self, key: str) -> Fields:
        field = _readable_by(self.actor).filter(key=clean_name("key", key, limit=MAX_KEY_LENGTH)).first()
        if field is None:
            raise NotFound("No field has that key.")
        return _shown(field)

    @route(
        "Declare a field", body=FieldDeclaration, replies={200: DeclaredFieldSerializer}, needs=Permission.MANAGE_FIELDS
    )
    def put(self, key: str, body: Fields) -> Fields:
        """Replaces the whole declaration. If current task state would not fit it, nothing changes."""
        return _shown(declare_field(key, **body, actor=self.actor))

    @route("Remove a field", replies={204: None}, needs=Permission.MANAGE_FIELDS)
    def delete(self, key: str) -> None:
        """The key becomes an undeclared one. Its records stay."""
        remove_field(key, actor=self.actor)


urlpatterns = [path("fields", DeclaredFields.as_view()), path("fields/<path:key>", OneField.as_view())]
