"""The decisions that the queue's script sends, and what it is told about each."""

import json
from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.utils import dateformat, timezone

from memory_admin.accounts.session import seat_of
from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.records.fields import TextField, ValueField, edit_of
from memory_admin.dashboard.templatetags.record_parts import start
from memory_admin.dashboard.views import page
from records.actor import Actor
from records.change import change
from records.errors import Conflict, Invalid, NotFound, Problem
from records.lookup import get_record
from records.models import Record
from records.permissions import Permission
from records.review import decisions, queue
from records.review.stale import confirm, correct_stale, let_go
from records.sight import showing
from records.vocabulary import EndedBy, State
from records.writing.correct import Correction

MAX_DECISIONS = 200
Result = dict[str, Any]  # `saved`; if not, whether it is still `waiting`, and the `detail`


class DecisionForm(forms.Form):
    id = forms.UUIDField()
    decision = forms.ChoiceField(choices=[(n, n) for n in ("approve", "reject", "confirm", "correct", "let_go")])
    reason = forms.CharField(required=False)
    replaces = forms.UUIDField(required=False)
    text = TextField(required=False)
    value = ValueField(required=False)
    keep_value = forms.BooleanField(required=False)
    previewed = forms.CharField(required=False)  # the mark of the effect that the pane showed

    def clean(self) -> None:
        if "previewed" not in self.data:
            self.cleaned_data["previewed"] = None
        # An emptied box must not pass for "no edit", which would approve the very words that were struck out.
        for name in ("text", "value"):
            if name in self.data and self.cleaned_data.get(name, True) in ("", None):
                self.add_error(name, "It must not be empty.")


@page(Permission.REVIEW)
def decide(request: HttpRequest, actor: Actor) -> HttpResponse:
    return answer(request, lambda given: result_of(request, DecisionForm(given), actor))


def answer(request: HttpRequest, carry_out: Callable[[dict[str, str]], Result]) -> HttpResponse:
    if request.method != "POST":
        return HttpResponseNotAllowed(["POST"])
    try:
        decisions = json.loads(request.POST.get("decisions", ""))
    except (ValueError, RecursionError):
        decisions = None
    if not (isinstance(decisions, list) and len(decisions) <= MAX_DECISIONS and all(map(_is_flat, decisions))):
        return JsonResponse({"detail": f"decisions: must list at most {MAX_DECISIONS} objects of strings."}, status=400)

    results = [carry_out(each) for each in decisions]
    unsaved = [each["detail"] for each in results if not each["saved"]]
    if unsaved and request.POST.get("leaving") == "true":  # nobody is left to read the reply
        messages.error(request, f"Not saved: {len(unsaved)} of your last decisions in review. {unsaved[0]}")
    return JsonResponse({"results": results})


def _is_flat(decision: Any) -> bool:
    return isinstance(decision, dict) and all(isinstance(part, str) for part in decision.values())


def refusal_of(form: forms.Form) -> Result:
    detail = " ".join(f"{name.capitalize()}: {errors[0]}" for name, errors in form.errors.items())
    return {"saved": False, "waiting": True, "detail": detail}


def result_of(request: HttpRequest, form: DecisionForm, actor: Actor) -> Result:
    if not form.is_valid():
        return refusal_of(form)
    record_id = form.cleaned_data["id"]
    try:
        _carry_out(get_record(actor, record_id), form.cleaned_data, actor)
    except Problem as problem:
        if queue.waiting(actor.workspace).filter(id=record_id).exists():
            return {"saved": False, "waiting": True, "detail": in_labels(problem)}
        try:
            happened = what_happened(request, get_record(actor, record_id))
        except NotFound:
            happened = "It has been deleted."
        return {"saved": False, "waiting": False, "detail": f"{happened} Your decision changed nothing."}
    return {"saved": True}


def _carry_out(record: Record, given: dict[str, Any], actor: Actor) -> None:
    edit = edit_of(record, given["text"], given["value"], given["keep_value"])
    match given["decision"]:
        case "approve":
            with change(actor):
                _check_as_previewed(record, given["previewed"])
                decisions.approve(record.id, actor=actor, text=edit.text, value=edit.value, replaces=given["replaces"])
        case "reject":
            decisions.reject(record.id, given["reason"], actor=actor)
        case "confirm":
            confirm(record.id, actor=actor)
        case "let_go":
            let_go(record.id, actor=actor)
        case "correct":
            if edit == Correction():
                raise Invalid("Nothing differs from the record. Change it, or confirm it as it is.")
            correct_stale(record.id, edit, actor=actor)


def _check_as_previewed(record: Record, previewed: str | None) -> None:
    if previewed is None or record.state != State.CANDIDATE:
        return
    if changed := what_changed(queue.effects([record])[record.id], previewed):
        raise Conflict(f"{changed} Check it, and decide again.", code="stale_preview")


@showing()
def what_changed(effect: queue.Effect, previewed: str) -> str:
    """Empty if approval would still do what the reviewer was shown."""
    if effect.mark == previewed:
        return ""
    if effect.displaced:
        return f"Since you opened the queue, this has come to replace: “{start(effect.displaced[0].text)}”"
    if effect.is_history:
        return "Since you opened the queue, this has been overtaken, and would go into the history."
    return "Since you opened the queue, what this would have replaced has gone."


def what_happened(request: HttpRequest, record: Record) -> str:
    """Why a record has left the queue."""
    if record.hidden_at:
        return "It has been forgotten."
    if record.quarantine_id:
        return "It has been put in quarantine."
    who, at = record.decided_by, record.decided_at
    if record.state == State.CORRECTED and record.replaced_by:
        edited = record.decided_at == record.corrected_at
        verb, at = "approved it with an edit" if edited else "corrected it", record.corrected_at
        who = record.decided_by if edited else record.replaced_by.decided_by or record.replaced_by.author_id
    elif record.state == State.REJECTED:
        verb = "rejected it"
    elif record.ended_by == EndedBy.REVIEWER:
        verb = "let it go"
    elif at and not record.has_ended(timezone.now()):
        verb = "approved it" if record.reasons else "confirmed it"
    else:
        return f"It is {record.status} now."
    seat = seat_of(request)
    name = seat.names.get(who) if seat and who else None
    return f"{name or 'Someone'} {verb} ({dateformat.format(timezone.localtime(at), 'j M, H:i')})."
