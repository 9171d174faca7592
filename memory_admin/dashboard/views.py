"""What every page of the dashboard stands on: who is asking, whether they may, and how a `Problem` is shown."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.forms import BaseForm, HiddenInput
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.template.response import SimpleTemplateResponse
from django.utils import timezone
from django.utils.functional import Promise
from django.views.generic import TemplateView, View
from django.views.generic.edit import FormMixin

from memory_admin.accounts.reveals import sight_of
from memory_admin.accounts.session import lead_to_a_workspace, seat_of
from memory_admin.dashboard import results, versions
from memory_admin.dashboard.forms import add_problem, in_labels
from memory_admin.redirects import go_to, way_back
from records.actor import Actor
from records.change import change
from records.errors import NotFound, Problem
from records.models import Workspace
from records.permissions import Permission
from records.reads import log_page
from records.sight import looking
from records.validation import check_characters


def page(permission: Permission = Permission.INSPECT) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Guards a function view, which is called as `view(request, actor, **url_arguments)`."""

    def decorate(view: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            return _serve(request, permission, lambda actor: view(request, actor, **kwargs))

        return guarded

    return decorate


class MemberView(View):
    permission = Permission.INSPECT
    post_permission: Permission | None = None  # where changing takes more than looking
    actor: Actor
    workspace: Workspace

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        dispatch = super().dispatch

        def respond(actor: Actor) -> HttpResponseBase:
            self.actor, self.workspace = actor, actor.workspace
            return self.respond(lambda: dispatch(request, *args, **kwargs))

        needed = self.permission if request.method in ("GET", "HEAD") else self.post_permission or self.permission
        return _serve(request, needed, respond)

    def respond(self, handle: Callable[[], HttpResponseBase]) -> HttpResponseBase:
        self.load()
        return handle()

    def load(self) -> None:
        """Fetches what the URL names, before any method runs."""


class Page(MemberView, TemplateView):
    title = ""
    lead = ""  # one sentence under the title

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.result = results.result_of(request)
        response = super().dispatch(request, *args, **kwargs)
        if self.result:
            results.discard_result(request, response)
        return response


class EditPage(Page):
    """A page whose form carries the version that it was opened on, and is refused once that is out of date."""

    conflict: Sequence[versions.Difference] = ()

    def stored(self) -> dict[str, Any]:
        """By field, the stored values that saving would replace."""
        raise NotImplementedError

    def get_form(self) -> Any:
        raise NotImplementedError

    def show_conflict(self) -> HttpResponse:
        raise NotImplementedError

    def is_saving(self) -> bool:
        """False for a request that replaces nothing, such as a preview."""
        return True

    def lock(self) -> AbstractContextManager[object]:
        """Keeps what was compared true until the form has acted."""
        return change(self.actor)

    def version_input(self) -> str:
        """For the template, inside the form."""
        if not (stored := self.stored()):
            return ""
        sent = None if self.conflict else self.request.POST.get(versions.PARAMETER)
        return HiddenInput().render(versions.PARAMETER, sent or str(versions.Version(self.get_form(), stored)))

    def respond(self, handle: Callable[[], HttpResponseBase]) -> HttpResponseBase:
        if not (self.is_saving() and versions.PARAMETER in self.request.POST):
            return super().respond(handle)
        try:
            with self.lock():
                self.workspace.refresh_from_db()
                self.load()
                merged, self.conflict = versions.Version(self.get_form(), self.stored()).merge(self.request.POST)
                if not self.conflict:
                    return handle()
        except Exception:
            list(messages.get_messages(self.request))  # drops a "Saved" whose commit failed
            raise
        self.request.POST = merged  # type: ignore[assignment]
        return self.show_conflict()


class FormPage(FormMixin, EditPage):
    """A form that calls an action. What the action refuses appears on the form, with the input kept."""

    template_name = "dashboard/form.html"
    submit_label = "Save"
    is_destructive = False
    cancel_url: str | Promise = ""

    def act(self, form: Any) -> HttpResponse | str:
        """Calls the action, and returns a response or where to go next."""
        raise NotImplementedError

    def stored(self) -> dict[str, Any]:
        """Return nothing where the initial values are only suggestions."""
        return self.get_initial()

    def show_conflict(self) -> HttpResponse:
        return self.form_invalid(self.get_form())

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form: BaseForm = self.get_form()
        if form.is_valid():
            try:
                result = self.act(form)
            except Problem as problem:
                add_problem(form, problem)
            else:
                return go_to(request, result) if isinstance(result, str) else result
        return self.form_invalid(form)


class Action(MemberView):
    """A button: POST only. It returns to the page that it was on, with a message if the action refuses."""

    def act(self) -> HttpResponse | str | None:
        raise NotImplementedError

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        result = self.act() or way_back(request)
        return go_to(request, result) if isinstance(result, str) else result


def _serve(request: HttpRequest, permission: Permission, respond: Callable[[Actor], Any]) -> HttpResponseBase:
    seat = seat_of(request)
    if not seat:
        return lead_to_a_workspace(request)
    if seat.lacks_second_factor:
        return go_to(request, "mfa_activate_totp")
    if not seat.actor.can(permission):
        detail = f"As {seat.membership.get_role_display().lower()} you may not {permission.value}."
        return render(request, "403.html", {"detail": detail}, status=403)
    sight = sight_of(request, seat.actor)
    with timezone.override(seat.zone), looking(sight):
        try:
            for name, values in request.GET.lists():
                check_characters("The address", "".join([name, *values]))
            response = respond(seat.actor)
            response = response.render() if isinstance(response, SimpleTemplateResponse) else response
        except Problem as problem:
            return _show(request, problem)
    if sight.shown or (request.method == "GET" and response.status_code == 200):
        log_page(sight, actor=seat.actor)
    return response


def _show(request: HttpRequest, problem: Problem) -> HttpResponse:
    if isinstance(problem, NotFound):
        return render(request, "404.html", status=404)
    if request.method == "POST":
        messages.error(request, in_labels(problem))
        return go_to(request, way_back(request))
    return render(request, "400.html", {"detail": in_labels(problem)}, status=problem.status)
