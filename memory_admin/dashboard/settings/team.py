"""Members and invitations."""

from typing import Any
from uuid import UUID

import django_filters as filters
import django_tables2 as tables
from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.html import format_html

from memory_admin.accounts import actions, invitations, sign_in
from memory_admin.accounts.links import absolute, password_reset_path
from memory_admin.accounts.models import Invitation, Membership
from memory_admin.dashboard.lists import ListPage
from memory_admin.dashboard.results import go_to_result
from memory_admin.dashboard.settings.keys import NamesField
from memory_admin.dashboard.tables import PlainValueColumn, Table, TextColumn, TimeColumn
from memory_admin.dashboard.templatetags import ui
from memory_admin.dashboard.versions import refuse_if_changed
from memory_admin.dashboard.views import Action, FormPage
from memory_admin.mail import send_promptly
from records.change import change
from records.permissions import MemberRole, Permission

ROLES = {
    MemberRole.VIEWER: "Reads records, requests and the audit log, and changes nothing. Sensitive text stays masked.",
    MemberRole.REVIEWER: "Also decides on candidates, and reveals, corrects and forgets records.",
    MemberRole.PRIVACY_OFFICER: "Also handles erasure and access requests, legal holds, purposes and restrictions.",
    MemberRole.ADMINISTRATOR: "Also sets policies, fields, keys and the team.",
}


class MemberTable(Table):
    name = PlainValueColumn(accessor="user__display_name", verbose_name="Name", orderable=True, order_by="user__name")
    email = TextColumn(accessor="user__email", verbose_name="E-mail address", orderable=True)
    role = tables.Column(orderable=True)
    purposes = tables.Column(empty_values=())
    has_totp = PlainValueColumn("Two-step")
    last_login = TimeColumn("Last signed in", accessor="user__last_login", relative=True, default="Never")

    def render_name(self, record: Membership, value: str) -> str:
        if not self.may_edit:
            return ui.user_text(value)
        url = reverse("settings:member", args=[record.user_id])
        return format_html('<a class="fw-medium" href="{}">{}</a>', url, ui.user_text(value))

    def render_purposes(self, value: list[str]) -> str:
        return ui.user_text(", ".join(value) or "All")

    def render_has_totp(self, value: bool) -> str:
        return ui.badge("On", "green", "shield-check") if value else ui.badge("Off")


class MemberFilter(filters.FilterSet):
    q = filters.CharFilter(method="named", label="Name or address")
    role = filters.ChoiceFilter(choices=MemberRole.choices, label="Role", empty_label="Any")

    def named(self, members: QuerySet[Membership], _: str, words: str) -> QuerySet[Membership]:
        return members.filter(Q(user__name__icontains=words) | Q(user__email__icontains=words))


class Team(ListPage):
    template_name = "settings/team.html"
    title = "Team"
    lead = "Who can open this workspace, and what each may do in it."
    table_class = MemberTable
    has_passwords = property(lambda _: settings.PASSWORD_SIGN_IN)
    filterset_class = MemberFilter

    def get_queryset(self) -> QuerySet[Membership]:
        totp = Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)
        members = Membership.objects.filter(workspace=self.workspace).select_related("user")
        return members.annotate(has_totp=Exists(totp)).order_by("user__email")

    def invitations(self) -> list[tuple[Invitation, UUID | None]]:
        """Each with the former member whom it invites back: they need their old sign-in to accept it."""
        left = Membership.past_and_present.filter(workspace=self.workspace, left_at__isnull=False)
        former = dict(left.values_list("user__email", "user"))
        return [(each, former.get(each.email)) for each in self.workspace.invitations.order_by("email")]

    def get_table(self, rows: Any) -> tables.Table:
        table = super().get_table(rows)
        table.may_edit = self.actor.can(Permission.ADMINISTER)
        return table


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        choices=[(role.value, ui.explained(role.label, text)) for role, text in ROLES.items()],
        initial=MemberRole.REVIEWER,
        widget=forms.RadioSelect,
    )
    purposes = NamesField(
        required=False,
        max_length=2000,
        label="Only these purposes",
        help_text="For a viewer or a reviewer, separated by commas. Empty means all. They also read “general” records.",
    )


class InvitationForm(RoleForm):
    field_order = ["email", "role", "purposes"]
    email = forms.EmailField(label="E-mail address")


class Invite(FormPage):
    title = "Invite someone"
    permission = Permission.ADMINISTER
    form_class = InvitationForm
    submit_label = "Invite"
    cancel_url = reverse_lazy("settings:team")

    def act(self, form: InvitationForm) -> HttpResponse | str:
        return _hand_over(self.request, *invitations.invite(**form.cleaned_data, actor=self.actor))


class Renew(Action):
    permission = Permission.ADMINISTER

    def act(self) -> HttpResponse | str:
        return _hand_over(self.request, *invitations.renew_invitation(self.kwargs["id"], actor=self.actor))


class Withdraw(Action):
    permission = Permission.ADMINISTER

    def act(self) -> str:
        invitations.withdraw_invitation(self.kwargs["id"], actor=self.actor)
        messages.success(self.request, "The invitation's link no longer works.")
        return "settings:team"


class MemberPage(FormPage):
    template_name = "settings/member.html"
    title = "Member"
    permission = Permission.ADMINISTER
    form_class = RoleForm
    cancel_url = reverse_lazy("settings:team")

    def load(self) -> None:
        self.member = actions.get_member(self.workspace, self.kwargs["id"])

    def get_initial(self) -> dict[str, Any]:
        return _as_set(self.member)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            member=self.member.user,
            has_totp=is_mfa_enabled(self.member.user),
            has_passwords=settings.PASSWORD_SIGN_IN,
            **kwargs,
        )

    def act(self, form: RoleForm) -> str:
        member = actions.change_role(self.member.user_id, **form.cleaned_data, actor=self.actor)
        limit = f" for {', '.join(member.purposes)}" if member.purposes else ""
        messages.success(self.request, f"{member.user.display_name} is now {member.get_role_display().lower()}{limit}.")
        return "settings:team"


class Remove(Action):
    permission = Permission.ADMINISTER

    def act(self) -> str:
        with change(self.actor):
            stored = _as_set(actions.get_member(self.workspace, self.kwargs["id"]))
            refuse_if_changed(RoleForm(initial=stored), self.request.POST)
            member = actions.remove_member(self.kwargs["id"], actor=self.actor)
        messages.success(self.request, f"{member.user.display_name} can no longer open {self.workspace.name}.")
        return "overview:index" if member.user_id == self.actor.id else "settings:team"


class ResetPassword(Action):
    permission = Permission.ADMINISTER

    def act(self) -> HttpResponse:
        link = absolute(
            self.request, password_reset_path(sign_in.issue_password_reset(self.kwargs["id"], actor=self.actor))
        )
        advice = (
            "Whoever has this can choose the member's password, so hand it to them alone. It works once, for a day."
        )
        # Someone who is only invited back has no page yet.
        is_member = Membership.objects.filter(workspace=self.workspace, user=self.kwargs["id"]).exists()
        shown_on = reverse("settings:member", args=[self.kwargs["id"]]) if is_member else reverse("settings:team")
        return go_to_result(self.request, shown_on, title="Password reset link", link=link, advice=advice)


class ResetSecondFactor(Action):
    permission = Permission.ADMINISTER

    def act(self) -> None:
        user = sign_in.reset_second_factor(self.kwargs["id"], actor=self.actor)
        messages.success(self.request, f"{user.display_name} is signed out, and can sign in without a code.")


def _as_set(member: Membership) -> dict[str, Any]:
    return {"role": member.role, "purposes": ", ".join(member.purposes)}


def _hand_over(request: HttpRequest, invitation: Invitation, secret: str) -> HttpResponse | str:
    link = absolute(request, reverse("account_join", args=[secret]))
    why = "This installation sends no mail"
    if settings.EMAIL_URL:
        context = {"invitation": invitation, "link": link, "inviter": request.user}
        text = render_to_string("account/email/invitation.txt", context)
        if send_promptly(f"Join {invitation.workspace.name} in Memory Admin", text, invitation.email):
            messages.success(request, f"An invitation is on its way to {invitation.email}.")
            return "settings:team"
        why = "The mail server did not take the message"
    advice = f"{why}, so pass this on to {invitation.email}. It works once, for {settings.INVITATION_DAYS} days."
    return go_to_result(request, reverse("settings:team"), title="Invitation link", link=link, advice=advice)
