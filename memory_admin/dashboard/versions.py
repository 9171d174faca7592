"""What a form was opened on, and what has changed since. A version holds a keyed hash of each field's value."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.crypto import salted_hmac

from records.errors import Conflict

PARAMETER = "opened_on"


@dataclass(frozen=True)
class Difference:
    label: str
    now: str
    is_contested: bool  # the sender changed it too, to something else


class Version:
    def __init__(self, form: forms.BaseForm, stored: dict[str, Any]) -> None:
        self.fields = [(form[name], _shown(form[name], stored[name])) for name in form.fields if name in stored]

    def __str__(self) -> str:
        return ".".join(_digest(field, now) for field, now in self.fields)

    def merge(self, sent: QueryDict) -> tuple[QueryDict, list[Difference]]:
        """The input with the stored value in each changed field that the sender left alone, and what has changed."""
        merged, differences, opened_on = sent.copy(), [], str(sent[PARAMETER]).split(".")
        for field, now in self.fields:
            if _digest(field, now) in opened_on:
                continue
            typed = _shown(field, field.field.widget.value_from_datadict(sent, {}, field.html_name))
            is_untouched = _digest(field, typed) in opened_on
            if is_untouched:
                merged.setlist(field.html_name, now)
            differences.append(Difference(str(field.label), _in_words(field, now), not is_untouched and typed != now))
        return merged, differences


def refuse_if_changed(form: forms.BaseForm, sent: QueryDict) -> None:
    """For a button on an edit page, such as Remove. The form's initial values are the stored ones."""
    if PARAMETER in sent and (differences := Version(form, dict(form.initial)).merge(sent)[1]):
        changed = ", ".join(f"“{each.label}”" for each in differences)
        raise Conflict(f"Nothing was done, because this was changed after you opened it: {changed}. Check it first.")


def _shown(field: forms.BoundField, value: Any) -> list[str]:
    """The value as a browser sends it back."""
    if field.widget_type == "checkbox":
        return ["on"] if value else []
    shown: Any = field.field.widget.format_value(field.field.prepare_value(value))
    parts = shown if isinstance(shown, list) else [shown or ""]
    return [str(part).replace("\r\n", "\n").strip() for part in parts]


def _digest(field: forms.BoundField, shown: list[str]) -> str:
    return salted_hmac("form-version", repr([field.name, shown]), algorithm="sha256").hexdigest()[:12]


def _in_words(field: forms.BoundField, shown: list[str]) -> str:
    if field.widget_type == "checkbox":
        return "on" if shown else "off"
    # A label that explains its choice is markup, so there the value stands in.
    labels = {str(key): label for key, label in getattr(field.field, "choices", ()) if not hasattr(label, "__html__")}
    return ", ".join(str(labels.get(part, part)).replace("\n", ", ") for part in shown)
