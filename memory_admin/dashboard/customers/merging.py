"""Merging one customer into another, undoing that, and the list of likely duplicates."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.template.defaultfilters import pluralize
from django.urls import reverse

from memory_admin.dashboard.customers.changes import OneCustomer
from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.records.forms import PreviewedForm
from memory_admin.dashboard.views import FormPage, Page
from records.change import change
from records.customers.details import get_customer
from records.customers.search import search_customers
from records.errors import Conflict, Problem
from records.filters import MAX_QUERY_LENGTH
from records.models import Record
from records.permissions import Permission
from records.writing.reasons import explain
from retention.merging.duplicates import likely_duplicates, with_customers
from retention.merging.merge import merge_customers, preview_merge
from retention.merging.unmerge import preview_unmerge, unmerge_customer

SAMPLE, MOST_SUGGESTED, GROUPS_A_PAGE = 20, 10, 25


class LikelyDuplicates(Page):
    template_name = "customers/duplicates.html"
    title = "Likely duplicates"
    lead = "These customers share an e-mail address or a phone number. So may a household, so nothing merges by itself."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        page = Paginator(likely_duplicates(self.actor), GROUPS_A_PAGE).get_page(self.request.GET.get("page"))
        return super().get_context_data(page=page, groups=with_customers(list(page)), **kwargs)


class SearchForm(forms.Form):
    q = forms.CharField(
        required=False,
        max_length=MAX_QUERY_LENGTH,
        label="The customer who stays",
        widget=forms.TextInput({"placeholder": "Id, name in any spelling, e-mail or phone", "autofocus": True}),
    )


class ChooseAccount(OneCustomer, Page):
    template_name = "customers/merge_choose.html"
    permission = Permission.MERGE
    title = "Merge into another customer"
    lead = "The records move to the customer whom you choose, and this id ends. You will see a preview first."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        form = SearchForm(self.request.GET)
        if typed := form.cleaned_data["q"] if form.is_valid() else "":
            found = search_customers(self.workspace, typed)
        else:
            groups = (each.rows for each in likely_duplicates(self.actor) if self.customer.id in each.rows)
            found = self.workspace.customers.filter(id__in=[row for rows in groups for row in rows[:MOST_SUGGESTED]])
        best = found.exclude(id=self.customer.id).values_list("merged_into", "id")[:MOST_SUGGESTED]
        ids = [account or own for account, own in best if account != self.customer.id]
        rows = self.workspace.customers.filter(id__in=ids).annotate(record_count=Count("records"))
        others = sorted(rows, key=lambda each: ids.index(each.id))
        return super().get_context_data(customer=self.customer, form=form, typed=typed, others=others, **kwargs)


class PreviewedChange(OneCustomer, FormPage):
    """Shows what would happen or why it is refused, and acts only while that is still what would happen."""

    form_class = PreviewedForm

    def preview(self) -> tuple[dict[str, Any], list[object]]:
        """The template's context, and all that the operator decides on."""
        raise NotImplementedError

    def carry_out(self) -> str:
        raise NotImplementedError

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        try:
            shown, facts = self.preview()
        except Problem as problem:
            shown, facts = {"refusal": in_labels(problem)}, []
        return super().get_context_data(customer=self.customer, previewed=self._digest(facts), **shown, **kwargs)

    def act(self, form: PreviewedForm) -> str:
        with change(self.actor):
            if form.cleaned_data["previewed"] != self._digest(self.preview()[1]):
                raise Conflict("What this would do has changed since you looked. Check it again.", code="stale_preview")
            return self.carry_out()

    def _digest(self, facts: list[object]) -> str:
        return self.workspace.fingerprint("previewed", str(self.customer.id), list(map(str, facts)))


class MergeCustomer(PreviewedChange):
    template_name = "customers/merge.html"
    permission = Permission.MERGE
    title = "Merge two customers"
    lead = "Nothing is deleted, and an operator can undo it."

    def load(self) -> None:
        super().load()
        self.into = get_customer(self.actor, self.kwargs["into"])

    def preview(self) -> tuple[dict[str, Any], list[object]]:
        merging = preview_merge(self.customer.external_id, self.into.external_id, actor=self.actor)
        if merging.customer.merged_into_id:
            raise Conflict("These two are merged already.")
        moved = set(merging.moved)
        clashes = [
            {
                "record": record,
                "outcome": outcome,
                "rival": rival,
                "owner": self.customer if record in moved else self.into,
                "why": [explain(code) for code in record.reasons if outcome == "review" and code != "change_pending"],
            }
            for record, outcome, rival in sorted(merging.clashes, key=lambda each: each.outcome != "review")[:SAMPLE]
        ]
        unopposed = moved - {each.record for each in merging.clashes}
        shown = {"merging": merging, "clashes": clashes, "moving": _newest(unopposed), "moving_count": len(unopposed)}
        outcomes = sorted(f"{each.record.id} {each.outcome}" for each in merging.clashes)
        return shown, [self.into.id, sorted(each.id for each in moved), outcomes, sorted(merging.barred.items())]

    def carry_out(self) -> str:
        counts = merge_customers(self.customer.external_id, self.into.external_id, actor=self.actor).counts
        waiting = f" {counts['review']:,} wait{pluralize(counts['review'], 's,')} for review." * bool(counts["review"])
        messages.success(
            self.request, f"Merged: {counts['moved']:,} record{pluralize(counts['moved'])} moved.{waiting}"
        )
        return reverse("customers:detail", args=[self.into.id])


class UnmergeCustomer(PreviewedChange):
    template_name = "customers/unmerge.html"
    permission = Permission.REVIEW
    title = "Undo a merge"
    lead = "The old id gets its records back, and takes writes again. Its tokens and links stay ended."

    def preview(self) -> tuple[dict[str, Any], list[object]]:
        parting = preview_unmerge(self.customer.external_id, actor=self.actor)
        parts: dict[str, Iterable[UUID]] = {
            "Deleted, since they were drawn from both": parting.doomed,
            "Gave way to the other customer's, and get their time back": [each.id for each in parting.returning],
            "Go back to the old id": parting.going,
        }
        groups = [(title, [parting.records[each] for each in ids]) for title, ids in parts.items() if ids]
        shown = {"merge": parting.merge, "groups": [(title, len(among), _newest(among)) for title, among in groups]}
        return shown, [parting.merge.id, *map(sorted, parts.values())]

    def carry_out(self) -> str:
        moved = unmerge_customer(self.customer.external_id, actor=self.actor)["moved"]
        messages.success(self.request, f"The merge was undone: {moved:,} record{pluralize(moved)} went back.")
        return str(self.cancel_url)


def _newest(records: Iterable[Record]) -> list[Record]:
    return sorted(records, key=lambda each: (each.created_at, each.id), reverse=True)[:SAMPLE]
