"""The purposes that are declared or in use, and declaring them."""

from functools import partial
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.html import format_html

from memory_admin.dashboard.purposes.effects import Effect, tried
from memory_admin.dashboard.records.fields import TextField
from memory_admin.dashboard.views import FormPage, Page
from records.actor import Actor
from records.errors import Conflict, NotFound
from records.models import ApiKey, Purpose, Workspace
from records.permissions import ROLE_PERMISSIONS, Permission
from records.purpose_spelling import spelling_in_use
from records.purposes import declare_purpose, find_purpose, purposes_of, remove_purpose, require_declared_purposes
from records.validation import MAX_NAME_LENGTH, clean_name
from records.vocabulary import GENERAL_PURPOSE, Basis

INDEX: Any = reverse_lazy("purposes:index")
MOST_UNDECLARED = 50
BASES = {
    Basis.CONSENT: "Nothing is stored or recalled until the customer says yes. A no forgets their records.",
    Basis.LEGITIMATE_INTEREST: "Allowed until the customer objects. An objection forgets their records.",
    Basis.CONTRACT: "Needed to deliver what the customer asked for. A no is refused.",
    Basis.LEGAL_OBLIGATION: "A law requires it. A no is refused.",
}


class Purposes(Page):
    template_name = "purposes/index.html"
    title = "Purposes"
    lead = "A purpose's basis decides, at each read and each write, whether a customer's records may be used for it."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        personal = self.workspace.records.filter(customer__isnull=False)
        stored = dict(personal.values_list("purpose").annotate(count=Count("*")).order_by("-count", "purpose"))
        standing = {
            name: Count("consents", filter=Q(consents__stands=True, consents__given=given))
            for name, given in (("yes", True), ("no", False))
        }
        declared: list[Any] = list(purposes_of(self.actor).annotate(**standing))
        writers = _writers_of_general(self.workspace)
        for purpose in declared:
            purpose.stored = stored.pop(purpose.name, 0)
            can_be_evaded = purpose.is_refusable and purpose.name != GENERAL_PURPOSE
            purpose.wide_keys = [k for k in writers if can_be_evaded and (not k.purposes or purpose.name in k.purposes)]
        undeclared = list(stored.items())
        return super().get_context_data(
            declared=declared,
            evadable=[each for each in declared if each.wide_keys],
            undeclared=undeclared[:MOST_UNDECLARED],
            more_undeclared=len(undeclared[MOST_UNDECLARED:]),
            **kwargs,
        )


def _writers_of_general(workspace: Workspace) -> list[ApiKey]:
    keys = workspace.keys.filter(revoked_at=None).exclude(expires_at__lte=timezone.now()).order_by("name")
    return [key for key in keys if key.writes_general and Permission.WRITE in ROLE_PERMISSIONS[key.role]]


class PreviewedChange(FormPage):
    """It first says how many records would leave recall or come back, if any would."""

    permission = Permission.MANAGE_PURPOSES
    cancel_url = INDEX

    def attempt(self, form: Any, act: Any, among: Q, *, choice: str, said: str) -> HttpResponse | str:
        """`choice` is what the effect depends on, so that another choice is previewed anew."""
        effect = tried(act, among, is_agreed=self.request.POST.get("previewed") == choice, actor=self.actor)
        if not effect.is_saved:
            return self._ask(form, effect, choice)
        messages.success(self.request, f"{said} {effect}")
        return str(INDEX)

    def _ask(self, form: Any, effect: Effect, choice: str) -> HttpResponse:
        moved = {"leaving": max(effect.leaving, 0), "returning": max(-effect.leaving, 0)}
        return self.render_to_response(self.get_context_data(form=form, previewed=choice, **moved))


class PurposeForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="As agents and keys name it, such as marketing.")
    description = TextField(rows=3, help_text="What the records are used for, in words for customers.")
    basis = forms.ChoiceField(
        choices=[
            (basis.value, format_html('{}<small class="d-block text-secondary">{}</small>', basis.label, meaning))
            for basis, meaning in BASES.items()
        ],
        widget=forms.RadioSelect,
    )
    withheld = forms.BooleanField(
        label="Withhold its records from the customer's page and copy",
        required=False,
        help_text="For a purpose such as fraud checks. It cannot go with consent.",
    )


class PurposeEditor(PreviewedChange):
    template_name = "purposes/edit.html"
    title = "Declare a purpose"
    form_class = PurposeForm

    def load(self) -> None:
        self.purpose = _purpose(self.actor, self.kwargs["id"]) if self.kwargs else None
        if self.purpose:
            self.title = "Edit a purpose"

    def get_initial(self) -> dict[str, Any]:
        return self.stored() or {"name": self.request.GET.get("name", "")}

    def stored(self) -> dict[str, Any]:
        return {name: getattr(self.purpose, name) for name in PurposeForm.base_fields} if self.purpose else {}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["name"].disabled = bool(self.purpose)
        return form

    def act(self, form: PurposeForm) -> HttpResponse | str:
        parts = dict(form.cleaned_data)
        name = spelling_in_use(self.workspace, clean_name("name", parts.pop("name")))

        def declare() -> None:
            self.workspace.refresh_from_db()
            if not self.purpose and find_purpose(self.workspace, name):
                raise Conflict("name: is declared already. Edit that purpose instead.", field="name")
            declare_purpose(name, **parts, actor=self.actor)

        return self.attempt(form, declare, Q(purpose=name), choice=f"{parts['basis']} {name}", said=f"Saved {name}.")


class RemovePurpose(PreviewedChange):
    template_name = "purposes/remove.html"
    title = "Remove a purpose"
    form_class, submit_label, is_destructive = forms.Form, "Remove the purpose", True

    def load(self) -> None:
        self.purpose = _purpose(self.actor, self.kwargs["id"])

    def act(self, form: forms.Form) -> HttpResponse | str:
        name = self.purpose.name
        remove = partial(remove_purpose, name, actor=self.actor)
        return self.attempt(form, remove, Q(purpose=name), choice="remove", said=f"{name} is no longer declared.")


class RequirementForm(forms.Form):
    required = forms.BooleanField(required=False, widget=forms.HiddenInput)


class Requirement(PreviewedChange):
    """The form says which way it switches, so an old tab cannot switch back."""

    template_name = "purposes/requirement.html"
    title = "Undeclared purposes"
    form_class = RequirementForm

    def get_initial(self) -> dict[str, Any]:
        return {"required": not self.workspace.require_declared_purposes}

    def stored(self) -> dict[str, Any]:
        return {}

    def act(self, form: RequirementForm) -> HttpResponse | str:
        required = form.cleaned_data["required"]
        said = "Purposes must be declared." if required else "Purposes need not be declared."
        undeclared = ~Q(purpose__in=purposes_of(self.actor).values("name"))
        require = partial(require_declared_purposes, required, actor=self.actor)
        return self.attempt(form, require, undeclared, choice=str(required), said=said)


def _purpose(actor: Actor, purpose_id: UUID) -> Purpose:
    if purpose := purposes_of(actor).filter(id=purpose_id).first():
        return purpose
    raise NotFound("There is no such purpose.")
