"""Makes `{{ form }}` and `{{ form.name.as_field_group }}` look like the rest of the dashboard."""

import re
from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting
from django.forms.utils import pretty_name
from django.utils.text import capfirst

from records.errors import Problem

_NAME_IN_BACKTICKS = re.compile(r"`([a-z][a-z_.]*)`")


class StyledField(forms.BoundField):
    def build_widget_attrs(self, attrs: dict[str, Any], widget: forms.Widget | None = None) -> dict[str, Any]:
        widget = widget or self.field.widget
        attrs = super().build_widget_attrs(attrs, widget)
        if isinstance(widget, forms.CheckboxInput | forms.RadioSelect):
            style = "form-check-input"
        elif isinstance(widget, forms.Select):
            style = "form-select"
        else:
            style = "form-control"
            attrs.setdefault("dir", widget.attrs.get("dir", "auto"))
        classes = [style, widget.attrs.get("class"), attrs.get("class"), "is-invalid" if self.errors else ""]
        return attrs | {"class": " ".join(str(each) for each in classes if each)}


class Renderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = StyledField


class DateInput(forms.DateInput):
    input_type = "date"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%d")


class DateTimeInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%dT%H:%M")


def add_problem(form: forms.BaseForm, problem: Problem) -> None:
    """Puts an action's refusal beside the field that it names, or else above the form."""
    name = (problem.field or "").replace(".", "_")
    if name not in form.fields or form[name].is_hidden:
        form.add_error(None, in_labels(problem, form))
        return
    cause = _relabel(problem.detail.removeprefix(f"{problem.field}: "), form)
    form.add_error(name, capfirst(cause))


def in_labels(problem: Problem, form: forms.BaseForm | None = None) -> str:
    """A refusal in the page's words. The actions name fields as the API does: at the start, or in backticks."""
    name, _, cause = problem.detail.partition(": ")
    if name == problem.field:
        return f"{_label(name, form) or pretty_name(name)}: {_relabel(cause, form)}"
    return _relabel(problem.detail, form)


def _relabel(text: str, form: forms.BaseForm | None) -> str:
    return _NAME_IN_BACKTICKS.sub(lambda found: f"“{_label(found[1], form) or found[1]}”", text)


def _label(api_name: str, form: forms.BaseForm | None) -> str:
    """Empty for a plain word that is no field of the form: it may be a value, to be typed just so."""
    name = api_name.replace(".", "_")
    if form and name in form.fields:
        return str(form[name].label)
    return pretty_name(name) if "_" in name else ""
