"""A reviewer's labels on one record."""

from typing import Any

from django import forms
from django.contrib import messages

from memory_admin.dashboard.records.changes import OneRecord, page_of
from memory_admin.dashboard.records.fields import KindsField
from memory_admin.dashboard.views import FormPage
from records.permissions import Permission
from records.sensitive.relabel import set_labels


class LabelsForm(forms.Form):
    sensitive = KindsField(
        label="This record is about",
        help_text="A label that you add also goes to its other versions, and to what was made from them.",
    )


class LabelRecord(OneRecord, FormPage):
    template_name = "records/labels.html"
    title = "Sensitive kinds"
    lead = "Labels decide whether the text is masked here, and which retention policy applies. Agents still get it."
    permission = Permission.REVIEW
    form_class = LabelsForm

    def get_initial(self) -> dict[str, Any]:
        return {"sensitive": self.record.sensitive}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(record=self.record, **kwargs)

    def act(self, form: LabelsForm) -> str:
        set_labels(self.record.id, form.cleaned_data["sensitive"], actor=self.actor)
        messages.success(self.request, "Saved the labels.")
        return page_of(self.record)
