"""How to read an upload: the form is made from what the file turns out to hold."""

from hashlib import sha256
from typing import Any

from django import forms

from records.importing.readers.columns import FIELDS
from records.importing.readers.options import Options
from records.importing.readers.reading import Layout
from records.importing.readers.refusals import storable
from records.vocabulary import Authority, Category

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "windows-1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "windows-1250": "Central European (Windows-1250)",
    "windows-1257": "Baltic (Windows-1257)",
    "windows-1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "windows-1253": "Greek (Windows-1253)",
    "windows-1254": "Turkish (Windows-1254)",
    "windows-1255": "Hebrew (Windows-1255)",
    "windows-1256": "Arabic (Windows-1256)",
    "windows-1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Chinese, simplified (GB18030)",
    "big5": "Chinese, traditional (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (EUC-KR)",
}
DATE_ORDERS = {
    "": "Find it from the file",
    "dmy": "Day first: 23/10/2026",
    "mdy": "Month first: 10/23/2026",
    "ymd": "Year first: 26/10/23",
}
TARGETS = {
    "ignore": "Leave out",
    "metadata": "Metadata, which agents get",
    "A record's field": {name: name.replace("_", " ").capitalize() for name in FIELDS if name != "metadata"}
    | {"customer": "Customer id"},
}
MAX_COLUMNS = 200  # any further ones keep their match


class ReadingForm(forms.Form):
    """What decides which columns and rows there are."""

    encoding = forms.ChoiceField(
        choices={"": "Find it from the file"} | ENCODINGS,
        required=False,
        help_text="If letters in the sample look wrong, choose another.",
    )
    sheet = forms.CharField(required=False, strip=False, widget=forms.Select)
    namespace_label = forms.IntegerField(
        label="Namespace label that is the customer",
        min_value=1,
        max_value=100,
        required=False,
        widget=forms.NumberInput({"placeholder": "The one that varies"}),
        help_text="Counted from 1.",
    )
    customer = forms.CharField(
        label="Customer id", max_length=255, required=False, help_text="Only for a file that names no customers."
    )


class MatchForm(ReadingForm):
    date_order = forms.ChoiceField(label="Order of dates", choices=DATE_ORDERS, required=False)
    category = forms.ChoiceField(required=False)
    authority = forms.ChoiceField(required=False, help_text="Choose staff or system to let the rows into the profile.")
    purpose = forms.CharField(max_length=255, required=False, widget=forms.TextInput({"placeholder": "general"}))

    def __init__(self, *args: Any, layout: Layout, chosen: dict[str, str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.layout = layout
        self.columns = {_field_name(name): name for name in list(layout.columns)[:MAX_COLUMNS]}
        for field, name in self.columns.items():
            initial = chosen.get(name, layout.columns[name])
            self.fields[field] = forms.ChoiceField(label=storable(name), choices=TARGETS, initial=initial)
        self._offer("category", _with_default(Category, Category.OBSERVATION))
        self._offer("authority", [("", "Not stated"), *Authority.choices])
        self._offer("sheet", [("", "Find it from the file"), *((name, name) for name in layout.sheets)])

    def _offer(self, name: str, choices: list[tuple[str, str]]) -> None:
        field: Any = self.fields[name]
        field.choices = field.widget.choices = choices

    def column_rows(self) -> list[tuple[forms.BoundField, list[str]]]:
        return [
            (self[field], [storable(value)[:120] for value in self.layout.examples[name]])
            for field, name in self.columns.items()
        ]

    def options(self) -> Options:
        given = {name: value for name, value in self.cleaned_data.items() if name not in self.columns}
        return Options(**given, columns={name: self.cleaned_data[field] for field, name in self.columns.items()})


def _field_name(column: str) -> str:
    """By name and not by place, so that a choice never passes to another sheet's column."""
    return "column_" + sha256(column.encode(errors="replace")).hexdigest()[:12]


def _with_default(choices: Any, default: Any) -> list[tuple[str, str]]:
    return [("" if each == default else each.value, each.label) for each in choices]
