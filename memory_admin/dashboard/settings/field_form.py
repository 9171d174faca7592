"""Declaring a field without having to write JSON Schema, for the common kinds of value."""

import json
from typing import Any

from django import forms

from memory_admin.dashboard.records.fields import KindsField
from records.models import Field
from records.validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH, MAX_NOTE_LENGTH
from records.vocabulary import Consequence
from records.writing.fields import MAX_CONFIRM_DAYS

KINDS = {
    "choice": "One of a list",
    "boolean": "Yes or no",
    "number": "A number",
    "date": "A date",
    "text": "Free text",
    "schema": "A JSON Schema",
}
PLAIN_SCHEMAS = {
    "boolean": {"type": "boolean"},
    "number": {"type": "number"},
    "date": {"type": "string", "format": "date"},
    "text": {"type": "string"},
}
CONSEQUENCES = {
    Consequence.LOW: "Low: a valid value can be accepted at once",
    Consequence.HIGH: "High: reviewed, unless a system of record wrote it",
    Consequence.OWNED: "Owned by another system: refused from everyone",
}


def kind_of(schema: dict[str, Any]) -> str:
    """The form's kind that gives back exactly this schema."""
    options = schema.get("enum")
    if len(schema) == 1 and options and options == lines_of("\n".join(map(str, options))):
        return "choice"
    return next((kind for kind, plain in PLAIN_SCHEMAS.items() if plain == schema), "schema")


def lines_of(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def initial_for(field: Field) -> dict[str, Any]:
    kind = kind_of(field.schema)
    return {
        **{name: getattr(field, name) for name in ("key", "description", "consequence", "owner", "confirm_after_days")},
        "confirm_each_case": field.confirm_each_case,
        "sensitive": field.sensitive,
        "kind": kind,
        "options": "\n".join(field.schema["enum"]) if kind == "choice" else "",
        "schema": json.dumps(field.schema, ensure_ascii=False, indent=2),
    }


class FieldForm(forms.Form):
    key = forms.CharField(max_length=MAX_KEY_LENGTH, help_text="What agents send as key, such as contact_channel.")
    description = forms.CharField(
        required=False, max_length=MAX_NOTE_LENGTH, help_text="For reviewers, and for the model that extracts memories."
    )
    kind = forms.ChoiceField(
        label="Value", choices=KINDS.items(), help_text="Free text leaves room for prose, so it never counts as typed."
    )
    options = forms.CharField(required=False, widget=forms.Textarea({"rows": 4}), help_text="One on each line.")
    schema = forms.CharField(
        label="JSON Schema", required=False, widget=forms.Textarea({"rows": 8, "class": "font-monospace", "dir": "ltr"})
    )
    consequence = forms.ChoiceField(choices=CONSEQUENCES.items(), initial=Consequence.LOW, widget=forms.RadioSelect)
    owner = forms.CharField(
        label="The system to ask instead", required=False, max_length=MAX_NAME_LENGTH, help_text="The refusal names it."
    )
    confirm_after_days = forms.IntegerField(
        label="Confirm again after (days)",
        required=False,
        min_value=1,
        max_value=MAX_CONFIRM_DAYS,
        help_text="Older values leave recall and wait in review. A longer period brings them back. Empty means never.",
    )
    confirm_each_case = forms.BooleanField(
        label="Confirm in each new case",
        required=False,
        help_text="The agent gets the value, and is told to ask again until it has been said in that case.",
    )
    sensitive = KindsField(help_text="Each of its records gets these labels, the stored ones too.")
    migration = forms.CharField(
        label="JSON Patch",
        required=False,
        widget=forms.Textarea({"rows": 4, "class": "font-monospace", "dir": "ltr"}),
        help_text="If the value's schema changes, this moves every current value to the new one, all or none.",
    )

    def clean_migration(self) -> Any:
        return self._json("migration") if self.cleaned_data["migration"] else None

    def clean_options(self) -> list[str]:
        options = lines_of(self.cleaned_data["options"])
        if self.cleaned_data.get("kind") == "choice" and not options:
            raise forms.ValidationError("List at least one.")
        return options

    def clean_schema(self) -> Any:
        kind = self.cleaned_data.get("kind", "")
        if kind == "schema":
            return self._json("schema")
        return {"enum": self.cleaned_data.get("options")} if kind == "choice" else PLAIN_SCHEMAS.get(kind)

    def _json(self, name: str) -> Any:
        try:
            return json.loads(self.cleaned_data[name])
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JSON: {error}.") from None
