"""The candidates in groups, each decided at once on the rows that were shown."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

from django.http import HttpRequest, HttpResponse

from memory_admin.dashboard.review.decisions import DecisionForm, Result, answer, result_of
from memory_admin.dashboard.review.queues import REJECTION_REASONS
from memory_admin.dashboard.review.tabs import ReviewPage
from memory_admin.dashboard.review.views import Item, items_of
from memory_admin.dashboard.views import Page, page
from records.actor import Actor
from records.change import change
from records.errors import Invalid
from records.models import Record
from records.permissions import Permission
from records.review import queue
from records.review.groups import KINDS, MOST_IN_A_GROUP, groups_among
from records.writing.reasons import is_routine

GROUPED_AT_ONCE = 1000  # from the top of the queue
ROWS_A_PAGE = 200
ROW = "row-"  # a ticked row's field is this and its id; its value is the mark of the effect that was shown


@dataclass(frozen=True)
class ShownGroup:
    kind: str
    items: list[Item]

    @property
    def first(self) -> Record:
        return self.items[0].record

    @property
    def ids(self) -> str:
        return ",".join(each.record.id.hex for each in self.items)

    @property
    def id(self) -> UUID:
        return uuid5(self.first.id, self.ids)

    @property
    def title(self) -> str:
        if self.kind == "customer":
            return self.first.customer.display_name if self.first.customer else "Shared with every customer"
        return self.first.text if self.kind == "wording" else f"{self.first.source_system}, {self.first.source_ref}"

    @property
    def is_routine(self) -> bool:
        return is_routine(self.first.reasons)


class GroupsPage(ReviewPage):
    template_name = "review/groups.html"
    counted_in = "review:index"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        by = self.request.GET.get("by", "")
        if by and by not in KINDS:
            raise Invalid.at("by", f"must be one of {', '.join(KINDS)}.")
        candidates = list(queue.candidates(self.workspace)[:GROUPED_AT_ONCE])
        found = groups_among(candidates, [by] if by else KINDS)
        groups, rows = [], list[Record]()
        for group in found:
            if len(rows) < ROWS_A_PAGE:
                groups.append(group)
                rows += group.records
        items = {item.record: item for item in items_of(rows, self.actor)}
        return super().get_context_data(
            items=[ShownGroup(each.kind, [items[record] for record in each.records]) for each in groups],
            further_groups=len(found) - len(groups),
            alone=len(candidates) - sum(len(each.records) for each in found),
            by=by,
            kinds=KINDS,
            in_sidebar=True,
            rejection_reasons=REJECTION_REASONS,
            **kwargs,
        )


class GroupContext(Page):
    """Whether a colleague got to some of a group's rows first."""

    template_name = "review/context.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        ids = set()
        for each in self.request.GET.get("ids", "").split(",")[:MOST_IN_A_GROUP]:
            with suppress(ValueError):
                ids.add(UUID(each))
        gone = len(ids) - queue.candidates(self.workspace).filter(id__in=ids).count()
        return {"happened": f"{gone} of these left the queue meanwhile. You decide only the others." if gone else ""}


@page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor) -> HttpResponse:
    return answer(request, lambda given: _decide_group(request, given, actor))


def _decide_group(request: HttpRequest, given: dict[str, str], actor: Actor) -> Result:
    """Each row is decided as it would be alone, and one that cannot be does not stop the others."""
    marks = {name.removeprefix(ROW): mark for name, mark in given.items() if name.startswith(ROW)}
    if given.get("decision") not in ("approve", "reject") or not 0 < len(marks) <= MOST_IN_A_GROUP:
        return {"saved": False, "waiting": True, "detail": f"Tick 1 to {MOST_IN_A_GROUP} rows, and approve or reject."}
    decision = {"decision": given["decision"], "reason": given.get("reason", "")}
    with change(actor):
        forms = [DecisionForm(decision | {"id": each, "previewed": mark}) for each, mark in marks.items()]
        results = [result_of(request, form, actor) for form in forms]
    unsaved = [each for each in results if not each["saved"]]
    if not unsaved:
        return {"saved": True}
    ((cause, _),) = Counter(each["detail"] for each in unsaved).most_common(1)
    saved = len(results) - len(unsaved)
    return {
        "saved": False,
        "waiting": not saved and any(each["waiting"] for each in unsaved),
        "detail": f"{len(unsaved)} of {len(results)} rows. {cause}",
        "outcome": f"{saved} of {len(results)} saved" if saved else "",
    }
