"""Adding, replacing and correcting a record by hand."""

from dataclasses import replace
from typing import Any

from django import forms

from memory_admin.dashboard.records.fields import (
    KindsField,
    MinuteField,
    TextField,
    ValueField,
    edit_of,
    fitted,
    has_own_words,
    show_value,
)
from records.models import Record, Workspace
from records.validation import MAX_KEY_LENGTH, MAX_NAME_LENGTH, MAX_NOTE_LENGTH
from records.vocabulary import GENERAL_PURPOSE, Authority, Category
from records.writing.correct import KEEP, Correction, needs_a_value
from records.writing.draft import Draft

VALUE_HELP = "Plain words, a number, true or false, or JSON."


class ContentForm(forms.Form):
    """What a new record says, and where that comes from."""

    text = TextField(required=False, rows=3, label="What to remember")
    value = ValueField(required=False, rows=1, help_text=VALUE_HELP)
    valid_from = MinuteField(required=False, help_text="Empty means now.")
    valid_until = MinuteField(required=False, help_text="Empty means no end.")
    source_system = forms.CharField(max_length=MAX_NAME_LENGTH, initial="dashboard", label="Source system")
    source_ref = forms.CharField(
        max_length=MAX_KEY_LENGTH, label="Source ref", help_text="A ticket, a call or a document."
    )
    source_excerpt = TextField(required=False, rows=2, label="Excerpt", help_text="The words that support it.")
    sensitive = KindsField(help_text="Screening adds the kinds that it recognises.")

    def draft(self, workspace: Workspace, **scope: Any) -> Draft:
        content = {name: self.cleaned_data[name] for name in ContentForm.base_fields}
        content["value"] = fitted(content["value"], workspace, scope["key"])
        return Draft(authority=Authority.STAFF, **content, **scope)


class ChangeForm(ContentForm):
    def __init__(self, *args: Any, record: Record, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["value"].required = needs_a_value(record)
        self.fields["valid_until"].initial = record.stated_until
        self.fields["sensitive"].initial = record.sensitive


class DatesForm(forms.Form):
    """The part of a change that decides what it ends."""

    valid_from = MinuteField(required=False)
    valid_until = MinuteField(required=False)


class NewRecordForm(ContentForm):
    about = forms.ChoiceField(
        choices=[("known", "A known customer"), ("new", "A new customer"), ("shared", "Everyone: a shared record")],
        initial="known",
    )
    customer = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, label="Customer id")
    category = forms.ChoiceField(
        # A summary has to name its inputs, which its writer has recalled.
        choices=[choice for choice in Category.choices if choice[0] != Category.SUMMARY],
        initial=Category.OBSERVATION,
    )
    key = forms.CharField(
        required=False,
        max_length=MAX_KEY_LENGTH,
        widget=forms.TextInput({"list": "declared-keys"}),
        help_text="A record replaces the one that has the same key.",
    )
    purpose = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, initial=GENERAL_PURPOSE)
    case = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, help_text="Empty means every case.")

    def clean(self) -> None:
        is_shared = self.cleaned_data.get("about") == "shared"
        if is_shared and self.cleaned_data.get("customer"):
            self.add_error("customer", "A shared record has no customer. Leave this empty.")
        elif not is_shared and self.cleaned_data.get("customer") == "":
            self.add_error("customer", "Give the customer's id.")


class CorrectionForm(forms.Form):
    text = TextField()
    value = ValueField(
        required=False, rows=3, help_text=f"{VALUE_HELP} If only the value changes, the text is made from it."
    )
    keep_value = forms.BooleanField(
        required=False,
        label="This value also holds for the new text",
        help_text="Otherwise a new text drops the value, unless you change that too.",
    )
    valid_from = MinuteField()
    valid_until = MinuteField(required=False, help_text="Empty means no end.")
    reason = forms.CharField(max_length=MAX_NOTE_LENGTH, help_text="It is kept in the record's history.")

    def __init__(self, *args: Any, record: Record, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.record = record
        self.fields["text"].initial = record.text
        self.fields["value"].initial = show_value(record.value)
        self.fields["valid_from"].initial = record.valid_from
        self.fields["valid_until"].initial = record.stated_until
        if record.value is None:
            del self.fields["value"], self.fields["keep_value"]
        elif not has_own_words(record):
            del self.fields["text"], self.fields["keep_value"]
            self.fields["value"].help_text, self.fields["value"].required = VALUE_HELP, True
        elif needs_a_value(record):
            self.fields["keep_value"].help_text = "Its field needs a value: with a new text, change it or tick this."

    def clean(self) -> None:
        if self.errors:
            return
        correction = self.correction()
        if "value" in self.fields and self.cleaned_data["value"] is None and correction.text is None:
            self.add_error("value", "A value is dropped only with a new text. Change the text, or give the value.")
        elif replace(correction, reason="") == Correction():
            raise forms.ValidationError("Nothing differs from the record. Change its content or its dates.")

    def correction(self) -> Correction:
        given, record = self.cleaned_data, self.record
        return replace(
            edit_of(record, given.get("text", ""), given.get("value"), given.get("keep_value", False)),
            valid_from=None if given["valid_from"] == record.valid_from else given["valid_from"],
            valid_until=KEEP if given["valid_until"] == record.stated_until else given["valid_until"],
            reason=given["reason"],
        )


class PreviewedForm(forms.Form):
    previewed = forms.CharField(widget=forms.HiddenInput)
