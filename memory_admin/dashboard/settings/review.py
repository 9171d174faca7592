"""How many writes are spot-checked, and when reviewers are reminded."""

from typing import Any

from django import forms
from django.contrib import messages

from memory_admin.dashboard.views import FormPage
from memory_admin.review_reminders import summary
from records.permissions import Permission
from records.review.overdue import count_overdue
from records.review.plan import LIMITS, plan_of, set_plan


def _within(name: str) -> dict[str, Any]:
    return dict(zip(("min_value", "max_value"), LIMITS[name], strict=True))


class PlanForm(forms.Form):
    sample_percent = forms.FloatField(
        label="Share of writes to spot-check (%)",
        help_text="Of those that were accepted unread. They stay in use while they wait. 0 turns spot checks off.",
        **_within("sample_percent"),
    )
    samples_a_day = forms.IntegerField(label="Spot checks a day, at most", **_within("samples_a_day"))
    remind_after_days = forms.IntegerField(
        label="Remind when something has waited for (days)",
        help_text="Once a day: by mail to reviewers who turn it on in their account, and to webhooks that subscribe.",
        **_within("remind_after_days"),
    )


class ReviewSettings(FormPage):
    title = "Review"
    lead = "How much reviewers are asked to check, and when they are reminded."
    permission = Permission.MANAGE_POLICIES
    form_class = PlanForm

    def get_initial(self) -> dict[str, Any]:
        plan = plan_of(self.workspace)
        return {name: f"{getattr(plan, name):g}" for name in LIMITS}

    def get_form(self, form_class: Any = None) -> Any:
        form, plan = super().get_form(form_class), plan_of(self.workspace)
        if any((counts := count_overdue(plan)).values()):
            form.fields["remind_after_days"].help_text += f" Today it would say: “{summary(plan, counts)}”"
        return form

    def act(self, form: PlanForm) -> str:
        set_plan(actor=self.actor, **form.cleaned_data)
        messages.success(self.request, "Saved.")
        return "settings:review"
