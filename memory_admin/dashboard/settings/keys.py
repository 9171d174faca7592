"""API keys, and how to connect with one."""

from datetime import timedelta
from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.html import format_html, strip_tags

from memory_admin.accounts.links import absolute
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.results import go_to_result
from memory_admin.dashboard.settings.snippets import snippets_for
from memory_admin.dashboard.tables import PlainValueColumn, Table, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.templatetags.error_rates import found_wrong
from memory_admin.dashboard.views import Action, FormPage, Page, page
from records.actor import Actor
from records.credentials import KEY_PREFIX, create_key, revoke_key
from records.errors import NotFound
from records.models import ApiKey, Record, Workspace
from records.permissions import ROLE_PERMISSIONS, KeyRole, Permission
from records.purpose_spelling import spelling_in_use
from records.review.error_rates import overall
from records.review.verdicts import COUNTED_DAYS, rates_by
from records.validation import MAX_NAME_LENGTH

ROLES: dict[str, str] = {
    KeyRole.AGENT: "Recalls, and writes on the word of a customer, a tool or a model.",
    KeyRole.READER: "Only recalls and reads profiles.",
    KeyRole.SOURCE: "A system of record, such as a CRM. Writes with the highest authority.",
    KeyRole.OPERATOR: "Your own tools: reviews, corrects and erases. Never give it to an agent.",
    KeyRole.PRIVACY: "A privacy portal. Opens, verifies and approves requests, and sees no memory.",
    KeyRole.AUDITOR: "A SIEM or an auditor. Only reads and verifies the audit log.",
}
LIFETIMES = {"": "Never", "30": "In 30 days", "90": "In 90 days", "365": "In a year"}
STATE_TONES = {"live": "green", "expired": "orange", "revoked": "grey"}


def state_of(key: ApiKey) -> str:
    if key.revoked_at:
        return "revoked"
    return "expired" if key.expires_at and key.expires_at <= timezone.now() else "live"


def state_badge(key: ApiKey) -> str:
    return ui.badge(state_of(key).title(), STATE_TONES[state_of(key)])


class KeyTable(Table):
    name = PlainValueColumn(orderable=True)
    hint = tables.Column("Key")
    role = tables.Column(orderable=True)
    limits = tables.Column("Limited to", empty_values=())
    state = tables.Column(empty_values=())
    wrong = tables.Column("Writes read", empty_values=())
    last_used_at = TimeColumn("Last used", relative=True, orderable=True, default="Never")
    expires_at = TimeColumn("Expires", relative=True, orderable=True, default="Never")
    rates: dict[tuple[Any, ...], Any] | None = None  # fetched for the first row

    def render_name(self, record: ApiKey) -> str:
        url = reverse("settings:key", args=[record.id])
        return format_html('<a class="fw-medium" href="{}">{}</a>', url, ui.user_text(record.name))

    def render_hint(self, value: str) -> str:
        return format_html("<code>{}…{}</code>", KEY_PREFIX, value)

    def render_limits(self, record: ApiKey) -> str:
        return ui.user_text(", ".join([*record.purposes, *record.systems]) or "—")

    def render_wrong(self, record: ApiKey) -> str:
        self.rates = self.rates if self.rates is not None else rates_by(record.workspace, "key_id")
        rate = overall(self.rates[record.id,])
        return found_wrong(rate) if rate.read else "—"

    def value_wrong(self, record: ApiKey) -> str:
        return strip_tags(self.render_wrong(record))

    def render_state(self, record: ApiKey) -> str:
        return state_badge(record)


class KeyFilter(filters.FilterSet):
    q = filters.CharFilter(method="named", label="Name or last characters")
    role = filters.ChoiceFilter(choices=KeyRole.choices, label="Role", empty_label="Any")

    def named(self, keys: QuerySet[ApiKey], _: str, words: str) -> QuerySet[ApiKey]:
        return keys.filter(Q(name__icontains=words) | Q(hint=words[-4:]))


class KeyList(ListPage):
    template_name = "settings/keys.html"
    title = "Keys"
    lead = "Give each application its own, so that you can see what it did and stop it alone."
    permission = Permission.ADMINISTER
    table_class = KeyTable
    filterset_class = KeyFilter

    def get_queryset(self) -> QuerySet[ApiKey]:
        return self.workspace.keys.order_by(F("revoked_at").desc(nulls_first=True), "-created_at", "id")


class NamesField(forms.CharField):
    def clean(self, value: Any) -> list[str]:
        return [name.strip() for name in super().clean(value).split(",") if name.strip()]


class KeyForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="The application that will use it.")
    role = forms.ChoiceField(
        choices=[(role, ui.explained(role.title(), text)) for role, text in ROLES.items()],
        initial=KeyRole.AGENT,
        widget=forms.RadioSelect,
    )
    purposes = NamesField(
        required=False,
        max_length=2000,
        help_text="Separated by commas. It then writes only these, and reads these and “general”. Empty means any.",
    )
    systems = NamesField(
        required=False, max_length=2000, help_text="The source systems that it may speak for. Empty means any."
    )
    lifetime = forms.ChoiceField(label="Expires", choices=LIFETIMES.items(), required=False)


class NewKey(FormPage):
    template_name = "settings/key_new.html"
    title = "Create a key"
    permission = Permission.ADMINISTER
    form_class = KeyForm
    submit_label = "Create the key"
    cancel_url = reverse_lazy("settings:keys")

    def act(self, form: KeyForm) -> HttpResponse:
        given = form.cleaned_data
        purposes = given["purposes"] if Permission.LOOK_UP in ROLE_PERMISSIONS[given["role"]] else []
        key, secret = create_key(
            given["name"],
            given["role"],
            actor=self.actor,
            purposes=[spelling_in_use(self.workspace, each) for each in purposes],
            systems=given["systems"] if given["role"] == KeyRole.SOURCE else [],
            expires_at=timezone.now() + timedelta(days=int(given["lifetime"])) if given["lifetime"] else None,
        )
        return go_to_result(self.request, reverse("settings:key", args=[key.id]), secret=secret)


class KeyPage(Page):
    template_name = "settings/key.html"
    permission = Permission.ADMINISTER

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return _key_context(self.request, _key(self.workspace, self.kwargs["id"]), self.result.get("secret", ""))


@page(Permission.ADMINISTER)
def first_call(request: HttpRequest, actor: Actor, id: UUID) -> HttpResponse:
    key = _key(actor.workspace, id)
    if not key.last_used_at:
        return HttpResponse(status=204)
    has_written = Record.objects.filter(workspace=key.workspace_id, author_id=key.id).exists()
    if "connected" in request.GET and not has_written:
        return HttpResponse(status=204)
    return render(request, "settings/key_first_call.html", {"key": key, "has_written": has_written})


class RevokeKey(Action):
    permission = Permission.ADMINISTER

    def act(self) -> str:
        key = revoke_key(self.kwargs["id"], actor=self.actor)
        messages.success(self.request, "The key and its tokens no longer work. What it wrote stays.")
        return reverse("settings:key", args=[key.id])


def _key_context(request: HttpRequest, key: ApiKey, secret: str) -> dict[str, Any]:
    return {
        "key": key,
        "secret": secret,
        "is_live": state_of(key) == "live",
        "state_badge": state_badge(key),
        "rate": overall(rates_by(key.workspace, "key_id")[key.id,]),
        "counted_days": COUNTED_DAYS,
        "reaches_records": Permission.LOOK_UP in ROLE_PERMISSIONS[key.role],
        "role_text": ROLES[key.role],
        "snippets": snippets_for(key, absolute(request, "/").rstrip("/"), secret),
    }


def _key(workspace: Workspace, key_id: UUID) -> ApiKey:
    if key := workspace.keys.filter(id=key_id).first():
        return key
    raise NotFound("There is no such key.")
