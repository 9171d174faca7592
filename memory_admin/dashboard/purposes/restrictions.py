"""The list of restrictions, and lifting one. They are placed from a customer's page."""

from typing import Any

import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils.html import format_html

from memory_admin.dashboard.purposes.answers import ByCustomer, ListByCustomer
from memory_admin.dashboard.tables import ActorColumn, CustomerColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.views import FormPage
from records.filters import YesNoFilter
from records.models import Restriction
from records.permissions import Permission
from retention.restrictions import get_restriction, lift_restriction, restrictions_of


class RestrictionFilter(ByCustomer):
    in_force = YesNoFilter("lifted_at", "isnull", label="In force")


class RestrictionTable(Table):
    customer = CustomerColumn("Customer", attrs={"td": {"class": "name-cell"}})
    reason = TextColumn("Reason")
    status = tables.Column("Status", empty_values=())
    placed_at = TimeColumn("Placed", orderable=True)
    placed_by = ActorColumn("By", attrs={"td": {"class": "name-cell"}})
    lift = tables.Column("", empty_values=(), exclude_from_export=True, attrs={"td": {"class": "text-end"}})

    def render_status(self, record: Restriction) -> str:
        if record.lifted_at:
            return format_html('<span class="text-nowrap">{} {}</span>', ui.badge("Lifted"), ui.day(record.lifted_at))
        return ui.badge("In force", "red", "lock")

    def render_lift(self, record: Restriction) -> str:
        url = reverse("purposes:lift", args=[record.id])
        return "" if record.lifted_at else format_html('<a class="btn btn-sm" href="{}">Lift…</a>', url)


class Restrictions(ListByCustomer):
    title = "Purposes"
    lead = "A restriction keeps a customer's records and stops their use, until it is lifted."
    table_class, filterset_class = RestrictionTable, RestrictionFilter
    empty_icon, empty_title = "lock-open", "No customer is restricted"
    empty_text = "When a customer contests their records, restrict them from the Privacy menu on their page."

    def get_queryset(self) -> QuerySet[Restriction]:
        return restrictions_of(self.actor).order_by(F("lifted_at").desc(nulls_first=True), "-placed_at", "id")

    def get_table(self, rows: Any) -> Table:
        return RestrictionTable(rows, exclude=() if self.actor.can(Permission.RESTRICT) else ("lift",))


class Lift(FormPage):
    template_name = "purposes/lift.html"
    permission = Permission.RESTRICT
    title = "Lift the restriction"
    form_class, submit_label = forms.Form, "Lift the restriction"

    def load(self) -> None:
        self.restriction = get_restriction(self.actor, self.kwargs["id"])
        self.cancel_url = reverse("customers:consent", args=[self.restriction.customer_id])

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        customer = self.restriction.customer
        others = customer.restrictions.filter(lifted_at=None).exclude(id=self.restriction.id)
        stays = bool(customer.restricted_at) or others.exists()
        return super().get_context_data(restriction=self.restriction, stays=stays, **kwargs)

    def act(self, form: forms.Form) -> str:
        stays = lift_restriction(self.restriction.id, actor=self.actor).customer.is_restricted
        now = "Another keeps the customer restricted." if stays else "Agents get the customer's records again."
        messages.success(self.request, f"The restriction is lifted. {now}")
        return str(self.cancel_url)
