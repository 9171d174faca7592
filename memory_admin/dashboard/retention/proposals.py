"""Pages that change the rules. Each saves only the change that it has just shown a preview of."""

from dataclasses import asdict, fields, replace
from hashlib import sha256
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from memory_admin.dashboard.charts import BarChart, Series
from memory_admin.dashboard.forms import add_problem
from memory_admin.dashboard.retention.forms import DefaultsForm, PolicyForm
from memory_admin.dashboard.retention.outdated import stamp_of, still_holds
from memory_admin.dashboard.retention.wording import conditions_of, limits_of, overruled_in_words
from memory_admin.dashboard.views import EditPage, go_to
from records.change import change
from records.errors import Conflict, Problem
from records.models import Workspace
from records.permissions import Permission
from records.purpose_spelling import key_in_use, spelling_in_use
from retention.expiry import policies
from retention.expiry.overruled import overruled_limits
from retention.expiry.policies import Defaults, PolicyDraft, get_policy
from retention.expiry.preview import Preview
from retention.expiry.rulebook import Rulebook
from retention.expiry.starting_points import STARTING_POINTS
from retention.models import Policy

NOT_PREVIEWED = (
    "Nothing was saved yet: the form, the rules or the records changed since the last preview. Check this one."
)


class Proposal(EditPage):
    permission = Permission.MANAGE_POLICIES
    form_class: type[forms.Form] = forms.Form
    submit_label = "Save"

    def initial(self) -> dict[str, Any] | None:
        """None if there is nothing to preview yet."""
        return {}

    def preview(self, values: dict[str, Any]) -> Preview:
        raise NotImplementedError

    def save(self, values: dict[str, Any]) -> str:
        """Returns what to tell the administrator."""
        raise NotImplementedError

    def stored(self) -> dict[str, Any]:
        return self.initial() or {}

    def get_form(self) -> forms.Form:
        return self.form_class(self.request.POST)

    def is_saving(self) -> bool:
        return "previewed" in self.request.POST

    def show_conflict(self) -> HttpResponse:
        form = self.get_form()
        return self._show(form, None if form.errors else form.cleaned_data)

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        initial = self.initial()
        return self._show(self.form_class(initial=initial), initial)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form = self.get_form()
        if form.is_valid() and self.is_saving():
            try:
                with change(self.actor) as tx:
                    rules = _digest(tx.workspace, form.cleaned_data)
                    if not still_holds(request.POST["previewed"], self.preview(form.cleaned_data), rules):
                        raise Conflict(NOT_PREVIEWED)
                    messages.success(request, self.save(form.cleaned_data))
                return go_to(request, "retention:index")
            except Conflict as conflict:
                messages.warning(request, conflict.detail)
            except Problem as problem:
                add_problem(form, problem)
        return self._show(form, None if form.errors.keys() - {"name"} else form.cleaned_data)

    def get_template_names(self) -> list[str]:
        return ["retention/preview.html"] if self.request.headers.get("HX-Request") else super().get_template_names()

    def _show(self, form: forms.Form, values: dict[str, Any] | None) -> HttpResponse:
        context: dict[str, Any] = {"form": form}
        if values is not None:
            # Taken first, so that a rule that changes during the preview makes it out of date.
            digest = _digest(self.workspace, values)
            try:
                preview = self.preview(values)
            except Problem as problem:
                add_problem(form, problem)
            else:
                context |= {"preview": preview, "chart": _chart(preview), "digest": stamp_of(preview, digest)}
                context["overruled"] = [overruled_in_words(each, preview.saved) for each in preview.overruled]
        return self.render_to_response(self.get_context_data(**context))


class NewPolicy(Proposal):
    title = "New policy"
    lead = "The preview follows the form. Nothing is deleted until the first sweep after you save."
    template_name = "retention/policy.html"
    form_class = PolicyForm
    submit_label = "Save the policy"
    policy_id: UUID | None = None

    def initial(self) -> dict[str, Any] | None:
        point = STARTING_POINTS.get(self.request.GET.get("start", ""))
        return asdict(PolicyDraft(**point.terms)) if point else None

    def preview(self, values: dict[str, Any]) -> Preview:
        draft = replace(self._draft(values), name="")
        return policies.preview_policy(draft, self.policy_id, actor=self.actor)

    def save(self, values: dict[str, Any]) -> str:
        policy = policies.save_policy(self._draft(values), self.policy_id, actor=self.actor)
        unused = [each for each in overruled_limits(Rulebook.of(self.workspace)) if each.policy == policy]
        applies = ["It applies from the next sweep."] * (len(unused) < len(limits_of(policy)))
        return " ".join([f"Saved “{policy.name}”.", *applies, *(overruled_in_words(each, policy) for each in unused)])

    def _draft(self, values: dict[str, Any]) -> PolicyDraft:
        draft = PolicyDraft(**values)
        purpose, key = spelling_in_use(self.workspace, draft.purpose), key_in_use(self.workspace, draft.key)
        return replace(draft, purpose=purpose, key=key)


class EditPolicy(NewPolicy):
    title = "Edit policy"

    def load(self) -> None:
        self.policy = get_policy(self.actor, self.kwargs["id"])
        self.policy_id = self.policy.id

    def initial(self) -> dict[str, Any]:
        return _parts(self.policy, PolicyDraft)


class RemovePolicy(Proposal):
    title = "Remove policy"
    lead = "Its records fall to the next policy that matches them, which may keep them for less time."
    template_name = "retention/policy_remove.html"
    submit_label = "Remove the policy"

    def load(self) -> None:
        self.policy = get_policy(self.actor, self.kwargs["id"])
        self.conditions, self.limits = conditions_of(self.policy), limits_of(self.policy)

    def preview(self, values: dict[str, Any]) -> Preview:
        return policies.preview_removal(self.policy.id, actor=self.actor)

    def save(self, values: dict[str, Any]) -> str:
        policies.remove_policy(self.policy.id, actor=self.actor)
        return f"Removed “{self.policy.name}”."


class EditDefaults(Proposal):
    title = "Default periods"
    lead = "These apply beside the policies. None of them deletes an active record."
    template_name = "retention/proposal.html"
    form_class = DefaultsForm
    submit_label = "Save the periods"

    def initial(self) -> dict[str, Any]:
        return _parts(self.workspace, Defaults)

    def preview(self, values: dict[str, Any]) -> Preview:
        return policies.preview_defaults(Defaults(**values), actor=self.actor)

    def save(self, values: dict[str, Any]) -> str:
        policies.save_defaults(Defaults(**values), actor=self.actor)
        return "Saved the default periods. They apply from the next sweep."


def _parts(row: Policy | Workspace, shape: type[PolicyDraft | Defaults]) -> dict[str, Any]:
    return {field.name: getattr(row, field.name) for field in fields(shape)}


def _digest(workspace: Workspace, values: dict[str, Any]) -> str:
    """Of all that a preview depends on, but the records themselves and the clock."""
    proposed = sorted((name, str(value)) for name, value in values.items() if name != "name")
    present = [_parts(policy, PolicyDraft) for policy in workspace.policies.order_by("id")]
    return sha256(ascii([proposed, present, _parts(workspace, Defaults)]).encode()).hexdigest()


def _chart(preview: Preview) -> BarChart:
    anyway = [min(each.count, each.without_change) for each in preview.days]
    added = [each.count - count for each, count in zip(preview.days, anyway, strict=True)]
    return BarChart(
        "Records to be deleted after the next sweep, within 90 days",
        [f"{each.day.day} {each.day:%b}" for each in preview.days],
        [Series("As many as without this change", anyway, "grey"), Series("More with this change", added, "orange")],
    )
