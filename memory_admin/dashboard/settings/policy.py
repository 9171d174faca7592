"""The write policy, as a grid."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.template.defaultfilters import pluralize

from memory_admin.dashboard.views import FormPage
from records.models import Occasion
from records.permissions import Permission
from records.review.error_rates import Rate, overall, suggestion
from records.review.verdicts import COUNTED_DAYS, rates_by
from records.vocabulary import TRUSTED_AUTHORITIES, Authority, Category, Outcome
from records.workspaces import set_policy_cells
from records.writing.policy import DEFAULT_GRID, Cell, grid
from records.writing.tallies import last_days, writes_by_cell

CATEGORY_HINTS = {
    Category.FACT: "Something that is so",
    Category.PREFERENCE: "What they would like",
    Category.INSTRUCTION: "A request, for a time",
    Category.OBSERVATION: "What happened",
    Category.TASK_STATE: "Where a job stands",
    Category.SUMMARY: "Made from other records",
    Category.PROCEDURE: "How the agent works",
}


class GridForm(forms.Form):
    def __init__(self, *args: Any, may_edit: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for category in Category:
            for authority in Authority:
                label = f"{category.label} from {authority}"
                self.fields[f"{category}-{authority}"] = forms.ChoiceField(
                    label=label,
                    choices=Cell.choices,
                    disabled=not may_edit,
                    widget=forms.Select({"aria-label": label}),
                )


@dataclass(frozen=True)
class GridCell:
    field: forms.BoundField
    category: Category
    authority: Authority
    writes: Counter[str]
    rates: dict[str, Rate]  # by occasion

    @property
    def rate(self) -> Rate:
        return overall(self.rates)

    @property
    def verdicts(self) -> str:
        return ". ".join(
            f"{each.label}: {rate.wrong:,} of {rate.read:,}" for each in Occasion if (rate := self.rates[each]).read
        )

    @property
    def suggestion(self) -> Cell | None:
        return suggestion(self.field.initial, held=self.rates[Occasion.GRID], sampled=self.rates[Occasion.SAMPLE])

    @property
    def evidence(self) -> Rate:
        return self.rates[Occasion.GRID if self.suggestion == Cell.ACCEPT else Occasion.SAMPLE]

    @property
    def default(self) -> str:
        return DEFAULT_GRID[self.category][self.authority]

    @property
    def total(self) -> int:
        return self.writes.total()

    @property
    def outcomes(self) -> str:
        return ", ".join(f"{each.label}: {self.writes[each]:,}" for each in Outcome if self.writes[each])

    @property
    def lets_prose_in_unread(self) -> bool:
        return self.field.initial == Cell.ACCEPT != self.default and self.authority not in TRUSTED_AUTHORITIES


class WritePolicy(FormPage):
    template_name = "settings/policy.html"
    title = "Write policy"
    lead = "What happens to a write, by what kind of claim it is and who stands behind it."
    form_class = GridForm
    post_permission = Permission.MANAGE_POLICIES

    def get_initial(self) -> dict[str, Any]:
        policy = grid(self.workspace.write_policy)
        return {f"{category}-{by}": policy[category][by] for category in Category for by in Authority}

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"may_edit": self.actor.can(Permission.MANAGE_POLICIES)}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = super().get_context_data(**kwargs)
        writes = writes_by_cell(self.workspace, last_days(self.workspace, 7)[0])
        form, rates = context["form"], rates_by(self.workspace, "category", "authority")
        rows = [
            (row, hint, [GridCell(form[f"{row}-{by}"], row, by, writes[row, by], rates[row, by]) for by in Authority])
            for row, hint in CATEGORY_HINTS.items()
        ]
        loosened = [cell for *_, cells in rows for cell in cells if cell.lets_prose_in_unread]
        return context | {
            "rows": rows,
            "authorities": Authority.values,
            "loosened": loosened,
            "suggested": [cell for *_, cells in rows for cell in cells if cell.suggestion],
            "counted_days": COUNTED_DAYS,
        }

    def act(self, form: GridForm) -> str:
        if "restore" in self.request.POST:
            cells = {(category, by): cell for category, row in DEFAULT_GRID.items() for by, cell in row.items()}
        else:
            cells = {name.partition("-")[::2]: form.cleaned_data[name] for name in form.changed_data}
        if count := set_policy_cells(cells, actor=self.actor):
            messages.success(self.request, f"Changed {count} cell{pluralize(count)}. Stored records stay as they are.")
        else:
            messages.info(self.request, "Nothing was changed.")
        return "settings:index"
