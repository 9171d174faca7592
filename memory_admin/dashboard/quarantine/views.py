"""The list of quarantines, and deciding on what one holds."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django.contrib import messages
from django.db.models import Count, QuerySet
from django.template.defaultfilters import pluralize
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlencode

from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.records.views import RecordList
from memory_admin.dashboard.review.bulk import ticked_ids
from memory_admin.dashboard.settings.keys import state_of
from memory_admin.dashboard.tables import ActorColumn, PlainValueColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import Action, MemberView
from records.credentials import revoke_key
from records.errors import Invalid
from records.models import Quarantine, Record
from records.permissions import Permission
from records.review.quarantine import (
    Settled,
    get_quarantine,
    later_writes,
    once_covered,
    reject,
    release,
    who_recalled_from,
)

NUMBER = {"th": {"class": "text-end"}, "td": {"class": "text-end"}}


class QuarantineFilter(filters.FilterSet):
    source_system = filters.CharFilter(label="Source system")
    status = filters.TypedChoiceFilter(
        "closed_at",
        "isnull",
        choices=[("", "Any"), ("open", "Open"), ("closed", "Closed")],
        coerce=lambda status: status == "open",
        label="Status",
    )


class QuarantineTable(Table):
    covers = tables.Column("Covers", empty_values=())
    note = TextColumn("What happened", length=80)
    closed_at = tables.Column("Status", empty_values=())
    held = PlainValueColumn("Held", attrs=NUMBER)
    released_count = PlainValueColumn("Released", attrs=NUMBER)
    rejected_count = PlainValueColumn("Rejected", attrs=NUMBER)
    opened_by = ActorColumn("Opened by")
    opened_at = TimeColumn("Opened", relative=True, orderable=True, initial_sort_descending=True)

    def render_covers(self, record: Quarantine) -> str:
        criteria = render_to_string("quarantine/criteria.html", {"quarantine": record, "request": self.request})
        return format_html('<a href="{}">{}</a>', reverse("quarantine:detail", args=[record.id]), criteria)

    def render_closed_at(self, record: Quarantine) -> str:
        return ui.badge("Closed") if record.closed_at else ui.badge("Open", "red")


class QuarantineList(ListPage):
    template_name = "quarantine/index.html"
    table_class = QuarantineTable
    filterset_class = QuarantineFilter
    title = "Quarantine"
    lead = "When a source or a key can no longer be trusted, take all that it wrote out of recall at once."
    empty_icon = "shield-check"
    empty_title = "Nothing has been quarantined"
    empty_text = "If you suspect poisoned records, open a quarantine. You see what it covers before anything changes."

    def get_queryset(self) -> QuerySet[Quarantine]:
        return self.workspace.quarantines.order_by("-opened_at", "-id")

    def prepare_rows(self, rows: list[Any]) -> None:
        held = dict(Record.objects.filter(quarantine__in=rows).values_list("quarantine").annotate(Count("id")))
        for quarantine in rows:
            quarantine.held = held.get(quarantine.id, 0)


class OneQuarantine(MemberView):
    def load(self) -> None:
        self.quarantine = get_quarantine(self.actor, self.kwargs["id"])
        key = self.workspace.keys.filter(id=self.quarantine.key_id).first() if self.quarantine.key_id else None
        self.live_key = key if key and state_of(key) == "live" else None


class QuarantinePage(OneQuarantine, RecordList):
    template_name = "quarantine/detail.html"
    title = "Quarantine"
    empty_icon = "shield-check"
    empty_title = "It holds no records"
    empty_text = "Those that were released or rejected are on the Records page."

    def get_queryset(self) -> QuerySet[Record]:
        return super().get_queryset().filter(quarantine=self.quarantine)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        held, readership = self.quarantine.records.count(), who_recalled_from(self.quarantine)
        later = 0 if self.quarantine.closed_at else later_writes(self.quarantine).count()
        is_revoked = self.quarantine.key_id and not self.live_key
        return super().get_context_data(
            quarantine=self.quarantine,
            held=held,
            later=later,
            later_url=_in_review(self.quarantine),
            to_reject=held + later,
            more_may_come=self.quarantine.covers_writes_after(timezone.now()) and not is_revoked,
            readership=readership,
            covered=once_covered(self.quarantine),
            **kwargs,
        )


def _in_review(quarantine: Quarantine) -> str:
    """The queue, narrowed to the quarantine's later writes."""
    wanted = {
        "reason": "quarantined",
        "source_system": quarantine.source_system,
        "source_ref": quarantine.source_ref,
        "author_id": quarantine.key_id,
        "import_id": quarantine.import_id,
        "created_from": max(quarantine.opened_at, quarantine.written_from or quarantine.opened_at).isoformat(),
        "created_until": quarantine.written_until and quarantine.written_until.isoformat(),
    }
    return f"{reverse('review:index')}?{urlencode({name: str(value) for name, value in wanted.items() if value})}"


class Decide(OneQuarantine, Action):
    permission = Permission.REVIEW

    def act(self) -> str:
        verb, _, scope = self.request.POST.get("decision", "").partition(":")
        if verb not in ("release", "reject") or scope not in ("ticked", "all"):
            raise Invalid.at("decision", "must release or reject, and say what.")
        ids = ticked_ids(self.request) if scope == "ticked" else None
        then = self.request.POST.get("then")
        settled = release(self.quarantine.id, ids, actor=self.actor) if verb == "release" else self._reject(ids, then)

        said = f"{'Released' if verb == 'release' else 'Rejected'} {settled.count:,} record{pluralize(settled.count)}."
        messages.success(self.request, f"{said} The quarantine is closed." if settled.quarantine.closed_at else said)
        if scope == "all" and not settled.quarantine.closed_at and then != "keep_open":
            messages.warning(self.request, "It stays open: forgotten records cannot be rejected. Release those.")
        return reverse("quarantine:detail", args=[self.quarantine.id])

    def _reject(self, ids: Sequence[UUID] | None, then: str | None) -> Settled:
        revoking = self.live_key if then == "revoke" else None
        if revoking:
            self.actor.require(Permission.ADMINISTER)
        reason = self.request.POST.get("reason", "")
        settled = reject(self.quarantine.id, reason, ids, actor=self.actor, keep_open=then in ("keep_open", "revoke"))
        if then != "revoke":
            return settled
        # Closed only once the key is dead, so that no write goes live in between.
        if revoking:
            revoke_key(revoking.id, actor=self.actor)
            messages.success(self.request, "The key and its tokens no longer work.")
        last = reject(self.quarantine.id, reason, ids, actor=self.actor)
        return Settled(last.quarantine, settled.count + last.count)
