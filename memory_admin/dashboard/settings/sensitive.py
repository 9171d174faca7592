"""What becomes of a write of each sensitive kind."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count

from memory_admin.dashboard.views import FormPage
from records.models.record import is_sensitive
from records.permissions import Permission
from records.sensitive.choices import set_sensitive_actions
from records.sensitive.earlier import still_to_label
from records.vocabulary import Sensitive
from records.writing.labels import DEFAULT_ACTIONS, KindAction, actions

COVERS: dict[str, str] = {
    Sensitive.HEALTH: "Illnesses, allergies, disabilities, treatment and pregnancy",
    Sensitive.RELIGION: "Faith, or having none, and its practice",
    Sensitive.ETHNICITY: "Racial or ethnic origin",
    Sensitive.POLITICS: "Political opinions, parties and votes",
    Sensitive.SEXUALITY: "Sexual orientation, sex life and gender identity",
    Sensitive.UNION: "Membership of a trade union",
    Sensitive.NATIONAL_ID: "Passport, identity card, tax and social security numbers",
    Sensitive.BANK_ACCOUNT: "IBANs and other account numbers",
}


class ActionsForm(forms.Form):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for kind, label in Sensitive.choices:
            self.fields[kind] = forms.ChoiceField(label=label, choices=KindAction.choices)


class SensitiveSettings(FormPage):
    template_name = "settings/sensitive.html"
    title = "Sensitive data"
    lead = (
        "A writer, a field or a reviewer can label a record, and screening guesses. Choose what becomes of each kind."
    )
    permission = Permission.MANAGE_POLICIES
    form_class = ActionsForm

    def get_initial(self) -> dict[str, Any]:
        return actions(self.workspace.sensitive_actions)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(still_to_label=still_to_label(self.workspace), **kwargs)
        stored: Counter[str] = Counter()
        labelled = self.workspace.records.filter(is_sensitive()).values_list("sensitive").annotate(Count("id"))
        for kinds, count in labelled:
            stored.update(dict.fromkeys(kinds, count))
        rows = [
            {"field": context["form"][kind], "covers": COVERS[kind], "default": default, "stored": stored[kind]}
            for kind, default in DEFAULT_ACTIONS.items()
        ]
        return context | {"rows": rows}

    def act(self, form: ActionsForm) -> str:
        changed = set_sensitive_actions(form.cleaned_data, actor=self.actor)
        messages.success(self.request, "Saved. It applies to writes from now on." if changed else "Nothing changed.")
        return "settings:sensitive"
