"""The pages that add, replace, correct, undo, forget and restore a record."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.template.defaultfilters import pluralize
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.functional import Promise

from memory_admin.dashboard.forms import in_labels
from memory_admin.dashboard.records.contract import why_not_correctable
from memory_admin.dashboard.records.forms import ChangeForm, CorrectionForm, DatesForm, NewRecordForm, PreviewedForm
from memory_admin.dashboard.views import Action, FormPage, MemberView
from records.change import change
from records.customers.details import erased_mark, find_customer, get_customer
from records.db.dialect import id_list
from records.errors import Conflict, Invalid, Problem
from records.lineage import descendants
from records.lookup import get_record
from records.models import Record
from records.permissions import Permission
from records.purpose_spelling import key_in_use, spelling_in_use
from records.recall.access_log import who_recalled
from records.review.similar import copies_to_forget
from records.runs.outcomes import correct_and_settle
from records.sight import is_masked
from records.vocabulary import EndedBy, Outcome, Status
from records.writing.placement import place
from records.writing.write import Written, check_can_follow, write_record
from retention.erasure.people import near_matches
from retention.expiry.deletion_date import DeletionDate, deletion_date_if_corrected, deletion_date_of
from retention.forget import forget, undo_forgetting
from retention.reach import Reach, reach_of
from retention.undo import Undoing, can_be_undone, preview_undoing, undo_change

SAMPLE = 10


class OneRecord(MemberView):
    cancel_url: str | Promise

    def load(self) -> None:
        self.record = get_record(self.actor, self.kwargs["id"])
        self.cancel_url = page_of(self.record)


class WritePage(FormPage):
    permission = Permission.WRITE

    def show(self, written: Written) -> str:
        record, now = written.record, timezone.now()
        if written.outcome == Outcome.ACCEPTED and record.has_ended(now):
            why = "a record with a later date follows it" if record.replaced_by_id else "its validity has ended"
            said = f"The record went into the history, and agents do not get it now: {why}."
            if not record.replaced_by_id and record.replaces and record.replaces.ended_by == EndedBy.CHANGE:
                said += " The record before it stays ended, unless you undo this one."
            messages.warning(self.request, said)
        elif written.outcome == Outcome.ACCEPTED:
            later = " Agents get it once its validity begins." if record.valid_from > now else ""
            messages.success(self.request, f"The record was added.{later}")
        elif written.outcome == Outcome.REVIEW:
            messages.warning(self.request, "The record was stored. Agents get it once a reviewer approves it.")
        else:
            messages.info(self.request, "Nothing was added: this record already says the same.")
        return page_of(written.record)


class AddRecord(WritePage):
    template_name = "records/new.html"
    form_class = NewRecordForm
    title = "Add a record"
    lead = "It is written with staff authority, and goes through the write policy like any other."
    submit_label = "Add the record"
    cancel_url = reverse_lazy("records:index")

    def get_initial(self) -> dict[str, Any]:
        initial = {"purpose": self.actor.purposes[0]} if self.actor.purposes else {}
        if not (given := self.request.GET.get("customer")):
            return initial
        try:
            return initial | {"customer": get_customer(self.actor, UUID(given)).external_id}
        except ValueError:
            raise Invalid.at("customer", "is not an internal id of a customer.") from None

    def act(self, form: NewRecordForm) -> str:
        given = form.cleaned_data
        customer = given["customer"] or None
        # A slip in an id would otherwise start a second customer, whom nobody looks for.
        if given["about"] == "known" and not (
            find_customer(self.workspace, customer or "") or erased_mark(self.workspace, customer or "")
        ):
            near = near_matches(self.workspace, customer or "")
            guess = f" Did you mean {' or '.join(near)}?" if near else ""
            raise Invalid.at("customer", f"no customer has this id.{guess} Check it, or choose “A new customer”.")
        scope = {name: given[name] for name in ("category", "case")}
        scope["key"] = key_in_use(self.workspace, given["key"])
        scope["purpose"] = spelling_in_use(self.workspace, given["purpose"])
        return self.show(write_record(form.draft(self.workspace, customer=customer, **scope), actor=self.actor))


class ReplaceRecord(OneRecord, WritePage):
    template_name = "records/replace.html"
    title = "Record a change"
    lead = "The record was true until now, and something else is true from here on."
    submit_label = "Record the change"

    def get_form(self, form_class: Any = None) -> ChangeForm:
        return ChangeForm(record=self.record, **self.get_form_kwargs())

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        dates, now = DatesForm(self.request.POST or self.request.GET), timezone.now()
        given = dates.cleaned_data if dates.is_valid() else {}
        if "valid_until" not in dates.data:
            given["valid_until"] = self.record.stated_until
        new = Record(
            slot=self.record.slot, valid_from=given.get("valid_from") or now, valid_until=given.get("valid_until")
        )
        try:
            check_can_follow(new, self.record, now)
        except Problem as problem:
            return super().get_context_data(record=self.record, refusal=in_labels(problem), **kwargs)
        where = place(new, self.record.id)
        return super().get_context_data(
            record=self.record,
            ended=where.replaced[:SAMPLE],
            ended_count=len(where.replaced),
            leaves_a_gap=where.leaves_a_gap(now),
            **_goes_stale(*where.replaced),
            **kwargs,
        )

    def act(self, form: ChangeForm) -> HttpResponse | str:
        old = self.record
        if old.replaced_by_id:
            return self.form_invalid(form)  # the page says so, and leads to that version
        kept = {name: getattr(old, name) for name in ("category", "key", "purpose", "case", "metadata")}
        draft = form.draft(self.workspace, customer=old.customer and old.customer.external_id, replaces=old.id, **kept)
        return self.show(write_record(draft, actor=self.actor))


class CorrectRecord(OneRecord, FormPage):
    permission = Permission.CORRECT
    template_name = "records/correct.html"
    title = "Correct a record"
    lead = "The record was never true. Agents get the correction in its place, also when they ask about the past."
    submit_label = "Save the correction"

    def get_form(self, form_class: Any = None) -> CorrectionForm:
        return CorrectionForm(record=self.record, **self.get_form_kwargs())

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            record=self.record,
            deletion=_moved_deletion(self.record),
            obstacle=why_not_correctable(self.record),
            is_masked=is_masked(self.record),
            readership=who_recalled(self.workspace, Record.objects.filter(id=self.record.id)),
            **_goes_stale(self.record),
            **kwargs,
        )

    def act(self, form: CorrectionForm) -> str:
        with change(self.actor):
            stale = _goes_stale(self.record)["stale_count"]
            written = correct_and_settle(self.record.id, form.correction(), actor=self.actor)
        also = f" {_records(stale)} made from it left recall, to be reviewed." if stale else ""
        now = timezone.now()
        if self.record.is_valid_at(now) and not written.record.is_valid_at(now):
            also += " With its new dates, agents do not get it now."
        messages.success(self.request, f"The record was corrected. The wrong version stays in its history.{also}")
        return page_of(written.record)


class ForgetRecord(OneRecord, FormPage):
    permission = Permission.FORGET
    template_name = "records/forget.html"
    form_class = PreviewedForm
    title = "Forget a record"
    lead = "Forgetting deletes content for good. To fix a wrong record and keep its history, correct it instead."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        reach = self._reach(self.record.id)
        parts = [
            ("The record", frozenset([self.record.id])),
            ("Earlier versions", reach.versions),
            ("Made from them", reach.derived),
        ]
        return super().get_context_data(
            record=self.record,
            reach=reach,
            copies=self._copies(reach),
            ticked=self.request.POST.getlist("also"),
            is_undoable=can_be_undone(self.record),
            previewed=self._digest(reach),
            groups=[(title, len(ids), _among(ids)[:SAMPLE]) for title, ids in parts if ids],
            **kwargs,
        )

    def act(self, form: PreviewedForm) -> str:
        marks = set(self.request.POST.getlist("also"))
        named = {mark.partition(":")[0] for mark in marks}
        with change(self.actor):
            own = Record.objects.filter(workspace=self.workspace, customer=self.record.customer_id)
            found = [each for each in own.values_list("id", flat=True) if each.hex in named] if marks else []
            ticked = [each for each in found if self._tick(each, self._reach(each)) in marks]
            is_as_shown = form.cleaned_data["previewed"] == self._digest(self._reach(self.record.id))
            if not is_as_shown or len(ticked) < len(marks):
                raise Conflict("What this reaches has changed since you looked. Check it again.", code="stale_preview")
            deleted: set[UUID] = set()
            held: set[UUID] = set()
            for each in (self.record.id, *ticked):
                if each not in deleted:
                    done = forget(each, actor=self.actor)
                    deleted, held = deleted | done.deleted, held | done.held
        said = [f"Deleted {_records(len(deleted))}."] if deleted else []
        if held:
            said.append(f"A legal hold keeps {_records(len(held))}, hidden from agents until the hold ends.")
        messages.success(self.request, " ".join(said))
        owner = self.record.customer_id
        return reverse("customers:detail", args=[owner]) if owner else reverse("records:index")

    def _copies(self, reach: Reach) -> list[dict[str, Any]]:
        reaches = {each: self._reach(each.id) for each in copies_to_forget(self.record)}
        return [
            {"record": each, "mark": self._tick(each.id, its), "count": len(its.everything) - 1, "held": its.held}
            for each, its in reaches.items()
            if each.id not in reach.everything
        ]

    def _tick(self, record_id: UUID, reach: Reach) -> str:
        """It stands for all that the copy takes along, so it lapses when that changes."""
        return f"{record_id.hex}:{self._digest(reach)}"

    def _reach(self, record_id: UUID) -> Reach:
        return reach_of(self.workspace, [record_id])

    def _digest(self, reach: Reach) -> str:
        return self.workspace.fingerprint("forget", *(sorted(map(str, ids)) for ids in (reach.everything, reach.held)))


class UndoChange(OneRecord, FormPage):
    permission = Permission.FORGET
    template_name = "records/undo.html"
    form_class = PreviewedForm
    title = "Undo a change"
    lead = "The record is deleted, and what it replaced holds again."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        undoing = preview_undoing(self.record.id, actor=self.actor)
        others = (undoing.deleted | undoing.held) - {self.record.id}
        return super().get_context_data(
            record=self.record,
            undoing=undoing,
            previewed=self._digest(undoing),
            other_count=len(others),
            others=_among(others)[:SAMPLE],
            **kwargs,
        )

    def act(self, form: PreviewedForm) -> str:
        with change(self.actor):
            done = undo_change(self.record.id, actor=self.actor)
            if form.cleaned_data["previewed"] != self._digest(done):
                raise Conflict("What this would do has changed since you looked. Check it again.", code="stale_preview")
        held = f" A legal hold keeps {_records(len(done.held))}, hidden from agents until it ends." if done.held else ""
        messages.success(self.request, f"The change was undone.{held}")
        return page_of(done.restored[0]) if done.restored else reverse("records:index")

    def _digest(self, undoing: Undoing) -> str:
        restored = [f"{old.id} {old.valid_until} {old.status}" for old in undoing.restored]
        gone = (sorted(map(str, ids)) for ids in (undoing.deleted, undoing.held))
        return self.workspace.fingerprint("undo", restored, *gone)


class RestoreRecord(OneRecord, Action):
    permission = Permission.FORGET

    def act(self) -> str:
        restored = undo_forgetting(self.record.id, actor=self.actor)
        messages.success(self.request, f"Restored {_records(len(restored))}.")
        return page_of(self.record)


def page_of(record: Record) -> str:
    return reverse("records:detail", args=[record.id])


def _records(count: int) -> str:
    return f"{count:,} record{pluralize(count)}"


def _among(ids: Any) -> Any:
    return Record.objects.filter(id__in=id_list(ids)).order_by("-created_at", "-id")


def _moved_deletion(record: Record) -> dict[str, DeletionDate]:
    """Empty unless a correction would be deleted on another day than the record."""
    dates = {"before": deletion_date_of(record), "after": deletion_date_if_corrected(record)}
    return dates if len({each.goes_at and timezone.localdate(each.goes_at) for each in dates.values()}) > 1 else {}


def _goes_stale(*records: Record) -> dict[str, Any]:
    derived = _among(descendants(each.id for each in records)).with_status(Status.ACTIVE)
    return {"stale_count": derived.count(), "stale_sample": derived[:SAMPLE]}
