"""Form fields for a record's content. Each gives back exactly what it was shown with, unless a person changed it."""

import json
from datetime import datetime
from decimal import Decimal
from typing import Any

from django import forms
from django.utils import timezone

from memory_admin.dashboard.forms import DateTimeInput
from records.content import comparable_value, text_from_value
from records.errors import Problem
from records.models import Record, Workspace
from records.vocabulary import Sensitive
from records.writing.correct import Correction
from records.writing.field_schemas import check_value


class NumberAsTyped(str):
    pass


def as_typed(text: str) -> str:
    """A text as it comes back from a browser, which sends every line break in its own way."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def read_value(typed: str) -> Any:
    """JSON, or plain words for a string. So is a number that agents would get in other digits, such as 12.10."""
    try:
        value = json.loads(typed, parse_float=_exact if typed.startswith(("{", "[")) else float)
    except (ValueError, ArithmeticError, RecursionError):
        if typed.startswith(("{", "[", '"')):
            raise forms.ValidationError("This starts like JSON, but cannot be read as JSON.") from None
        return typed
    is_number = type(value) in (int, float)
    return NumberAsTyped(typed) if is_number and not (json.dumps(value) == typed and typed[-1].isdigit()) else value


def fitted(value: Any, workspace: Workspace, key: str) -> Any:
    """What `read_value` gave, as it is stored: 12.10 is a number after all where the key's field takes only that."""
    if not isinstance(value, NumberAsTyped):
        return value
    if field := workspace.fields.filter(key=key).first():
        try:
            check_value(field.schema, str(value))
        except Problem:
            return json.loads(value)
    return str(value)


def _exact(digits: str) -> float:
    if Decimal(digits) != Decimal(repr(float(digits))):
        raise forms.ValidationError(f"The number {digits[:40]} would be rounded. Put it in quotes to keep it as text.")
    return float(digits)


def show_value(value: Any) -> str:
    """What `read_value` reads as this value."""
    if value is None:
        return ""
    is_plain = isinstance(value, str) and value[:1].isalpha() and value == as_typed(value)
    return value if is_plain and read_value(value) == value else json.dumps(value, ensure_ascii=False, indent=2)


def has_own_words(record: Record) -> bool:
    return record.value is None or record.text != text_from_value(record.key, record.value)


def edit_of(record: Record, text: str, value: Any, keep_value: bool = False) -> Correction:
    """The parts that differ from the record. A value that was only left in its box is not said again."""
    value = fitted(value, record.workspace, record.key)
    is_new_value = value is not None and comparable_value(value) != comparable_value(record.value)
    is_new_text = bool(text) and text != as_typed(record.text)
    is_restated = is_new_value or (is_new_text and keep_value)
    return Correction(text=text if is_new_text else None, value=value if is_restated else None)


class TextField(forms.CharField):
    def __init__(self, *, rows: int = 4, **kwargs: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows}), **kwargs)

    def to_python(self, value: Any) -> str:
        return as_typed(super().to_python(value) or "")


class ValueField(TextField):
    def clean(self, value: Any) -> Any:
        typed = super().clean(value)
        return read_value(typed) if typed else None


class MinuteField(forms.DateTimeField):
    """A browser shows no seconds, and cannot tell the two passes of an hour apart when the clocks go back."""

    widget = DateTimeInput

    def to_python(self, value: Any) -> datetime | None:
        if self.initial and value == f"{timezone.localtime(self.initial):%Y-%m-%dT%H:%M}":
            return self.initial
        return super().to_python(value)


class KindsField(forms.MultipleChoiceField):
    def __init__(self, *, label: str = "Sensitive kinds", **kwargs: Any) -> None:
        widget = forms.CheckboxSelectMultiple
        super().__init__(label=label, choices=Sensitive.choices, required=False, widget=widget, **kwargs)
