"""The queue, with each record's pane beside it."""

from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from memory_admin.cursors import BadCursor, page_after
from memory_admin.dashboard.counts import count_up_to
from memory_admin.dashboard.records.changes import OneRecord
from memory_admin.dashboard.records.contract import why_not_correctable
from memory_admin.dashboard.records.diff import Diff, word_diff
from memory_admin.dashboard.records.fields import has_own_words, show_value
from memory_admin.dashboard.records.views import RecordList, describe_links
from memory_admin.dashboard.review.decisions import what_changed, what_happened
from memory_admin.dashboard.review.queues import CANDIDATES, REJECTION_REASONS, Queue
from memory_admin.dashboard.review.tabs import ReviewPage
from memory_admin.dashboard.views import Page
from records.actor import Actor
from records.errors import Invalid
from records.filters import RecordFilter
from records.models import Record
from records.review import queue
from records.review.similar import similar_to
from records.sight import is_masked
from records.vocabulary import Category, Replacement, StaleReason, State, Status

MASKED = "It is sensitive. Reveal it with the button below, and read it first."
PER_PAGE = 25
SHOWN_FILTERS = ("q", "reason", "category", "authority")


@dataclass
class Item:
    record: Record
    effect: queue.Effect | None = None  # of approving a candidate
    inputs: list[queue.Input] = field(default_factory=list)
    obstacle: str = ""  # why it cannot be approved or confirmed

    @property
    def replaces(self) -> Record | None:
        return self.effect.displaced[0] if self.effect and self.effect.displaced else None

    @property
    def replaces_later(self) -> bool:
        return self.replaces is not None and self.replaces.valid_from > timezone.now()

    @property
    def rivalry(self) -> str:
        """Shared by the candidates of which one's approval changes what another's would do."""
        return str(self.record.slot or self.record.replaces_id or "") if self.effect else ""

    @property
    def diff(self) -> Diff | None:
        return word_diff(self.replaces.text, self.record.text) if self.replaces else None

    @property
    def is_outranked(self) -> bool:
        return self.replaces is not None and queue.is_outranked(self.record, self.replaces)

    @property
    def not_editable(self) -> str:
        if is_masked(self.record):
            return MASKED
        return self.obstacle or ("" if self.record.state == State.CANDIDATE else why_not_correctable(self.record))

    @property
    def draft(self) -> str:
        wanted = self.record.category == Category.SUMMARY and self.record.state == State.ACCEPTED
        is_readable = not any(each.current and is_masked(each.current) for each in self.inputs)
        draft = queue.draft_summary(self.inputs) if wanted and is_readable and not self.not_editable else ""
        return draft if len(draft.encode()) <= settings.MAX_CONTENT_BYTES else ""

    @property
    def has_own_words(self) -> bool:
        return has_own_words(self.record)

    @property
    def value(self) -> str:
        return show_value(self.record.value)


class QueueExport(RecordList):
    queue: Queue = CANDIDATES

    def get_queryset(self) -> Any:
        return self.queue.records(self.workspace)

    def get_filterset(self, rows: Any) -> RecordFilter:
        return self.queue.filtered(self.workspace, self.request.GET)


class QueuePage(ReviewPage):
    template_name = "review/index.html"
    queue: Queue = CANDIDATES

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if request.GET.get("export") == "csv":
            return QueueExport.as_view(queue=self.queue)(request)
        return super().get(request, *args, **kwargs)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        given, orders = self.request.GET, self.queue.orders
        filters = self.queue.filtered(self.workspace, given)
        order = orders.get(given.get("sort", "")) or next(iter(orders.values()))
        matching = filters.qs.order_by(*order.columns)
        try:
            found, after = page_after(given.get("after", ""), matching, order.columns, PER_PAGE)
        except BadCursor:
            raise Invalid.at("after", "is not a place in this queue. Open the queue again.") from None
        others = [each for each in filters.form if each.name not in SHOWN_FILTERS and each.data]
        return super().get_context_data(
            queue=self.queue,
            items=items_of(found, self.actor),
            after=after,
            matching=count_up_to(matching),
            in_sidebar=self.queue is CANDIDATES,
            filter=filters,
            shown_filters=[filters.form[name] for name in SHOWN_FILTERS],
            other_filters=others,
            narrowed_to=describe_links(self, filters) + [(e.label, e.data) for e in others if not e.is_hidden],
            is_filtered=any(each.data for each in filters.form),
            order=order,
            rejection_reasons=REJECTION_REASONS,
            **kwargs,
        )


def items_of(records: list[Record], actor: Actor) -> list[Item]:
    effects = queue.effects([each for each in records if each.state == State.CANDIDATE])
    inputs = queue.inputs_of(records)
    items = [Item(each, effects.get(each.id), inputs[each.id]) for each in records]
    for item in items:
        item.obstacle = _obstacle(item, actor)
    return items


def _obstacle(item: Item, actor: Actor) -> str:
    """Says beforehand what the action would answer five seconds after the key."""
    record = item.record
    if record.customer and record.customer.restricted_at:
        return "This customer has asked to be erased, so nothing of theirs is accepted."
    if is_masked(record):
        return MASKED
    if record.customer and record.customer.paused_at:
        return "This customer is under a restriction, so nothing of theirs is accepted until it is lifted."
    if record.state != State.CANDIDATE:
        lacks_an_input = any(each.current is None for each in item.inputs)
        return "One of its inputs is not in force. Settle that one first, or let this go." if lacks_an_input else ""
    if record.replacement == Replacement.CORRECTION and not item.replaces:
        return "The record that this corrects has been corrected or forgotten since, so it can only be rejected."
    if record.author_id == actor.id and not actor.is_only_reviewer:
        return "You wrote this record, so another reviewer has to approve it."
    if record.is_stale_at(timezone.now()) and record.stale_reason != StaleReason.UNCONFIRMED:
        return "Its source or one of its inputs has changed since it was written, so it can only be rejected."
    return ""


class Context(OneRecord, Page):
    """Fetched when a reviewer turns to a record: its effect, similar ones, and whether a colleague got there first."""

    template_name = "review/context.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        record = self.record
        if record.status not in (Status.CANDIDATE, Status.STALE) or record.quarantine_id:
            return {"happened": what_happened(self.request, record)}
        if record.status == Status.STALE:
            return {}
        effect = queue.effects([record])[record.id]
        similar = [each for each in similar_to(record) if each.record not in effect.displaced]
        return {
            "record": record,
            "item": Item(record, effect),
            "changed": what_changed(effect, self.request.GET.get("replaces", "")),
            "similar": similar,
            "may_choose": record.replacement != Replacement.CORRECTION and any(each.replaceable for each in similar),
        }
