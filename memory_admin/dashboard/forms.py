"""Makes `{{ form }}` and `{{ form.name.as_field_group }}` look like the rest of the dashboard."""

from typing import Any

from django import forms
from django.forms.renderers import TemplatesSetting

from records.errors import Problem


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
        form.add_error(None, problem.detail)
        return
    cause = problem.detail.removeprefix(f"{problem.field}: ")
    form.add_error(name, cause[:1].upper() + cause[1:])
