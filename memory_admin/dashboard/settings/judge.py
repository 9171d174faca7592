"""The switch that lets the chat model compare notes."""

from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages

from memory_admin.dashboard.views import FormPage
from records.extraction import chat_model
from records.extraction.prompt import ERRORS, OUTAGES
from records.permissions import Permission
from records.tidy.judge import MOST_OLDER, NEW_FOR
from records.tidy.switch import MAX_DAILY_BUDGET, judge_of, set_judge


class JudgeForm(forms.Form):
    is_on = forms.BooleanField(label="Let the model compare notes", required=False)
    daily_budget = forms.IntegerField(
        label="Questions a day",
        min_value=1,
        max_value=MAX_DAILY_BUDGET,
        help_text="One for each new note. When they are spent, the other notes wait for the next day.",
    )


class JudgeSettings(FormPage):
    template_name = "settings/judge.html"
    title = "Judge"
    lead = "A model looks for notes that repeat or outdate each other. It proposes pairs, and a reviewer decides."
    permission = Permission.ADMINISTER
    form_class = JudgeForm

    def load(self) -> None:
        self.judge = judge_of(self.workspace)

    def get_initial(self) -> dict[str, Any]:
        return {"is_on": self.judge.is_on, "daily_budget": self.judge.daily_budget}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        error = self.judge.error
        return super().get_context_data(
            judge=self.judge,
            model=settings.EXTRACTION_MODEL if chat_model.is_configured() else "",
            host=urlsplit(settings.EXTRACTION_URL).hostname,
            failure=error and (ERRORS[error] if error in OUTAGES else f"The model gave no verdict ({error})."),
            most_older=MOST_OLDER,
            new_days=NEW_FOR.days,
            **kwargs,
        )

    def act(self, form: JudgeForm) -> str:
        set_judge(**form.cleaned_data, actor=self.actor)
        messages.success(self.request, "Saved.")
        return "settings:judge"
