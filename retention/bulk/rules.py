"""Which records a fix in bulk changes, and why it leaves the others. The preview and the job both ask `sort_out`."""

from collections import Counter
from dataclasses import dataclass, field, replace

from django.db.models import TextChoices

from records.actor import Actor
from records.change import Change
from records.errors import Invalid, Problem, Refused
from records.models import Record, Workspace
from records.permissions import Permission
from records.review.quarantine import require_whole_workspace
from records.validation import check_choice, clean_name
from records.vocabulary import GENERAL_PURPOSE, Authority, State
from records.writing import screening
from records.writing.phrases import Phrase
from records.writing.reasons import explain
from records.writing.rephrase import rephrased
from retention.models.bulk import BulkAction

NEEDS: dict[str, Permission] = {
    BulkAction.CORRECT: Permission.CORRECT,
    BulkAction.FORGET: Permission.FORGET,
    BulkAction.QUARANTINE: Permission.REVIEW,
}


class Skip(TextChoices):
    NO_PHRASE = "no_phrase", "Without the phrase"
    SYSTEM = "system", "From a system of record, so to be fixed at their source"
    NOT_CURRENT = "not_current", "Waiting for review, rejected, hidden or already corrected"
    QUARANTINED = "quarantined", "In a quarantine"
    NOT_ALLOWED = "not_allowed", "Of a purpose that this key only reads"
    RESTRICTED = "restricted", "Of a customer whose data is restricted"
    RULED_OUT = "ruled_out", "Would say what a person has forgotten or rejected"
    REFUSED = "refused", "Would be refused as a correction, such as for not fitting their field"
    CHANGED = "changed", "Changed or deleted since the preview"


@dataclass(frozen=True)
class Fix:
    """What to do to each record."""

    action: str
    find: str = ""
    replace: str | None = None
    match_case: bool = False

    @property
    def phrase(self) -> Phrase:
        return Phrase(self.find, self.replace or "", self.match_case)

    def checked(self, actor: Actor) -> "Fix":
        check_choice("action", self.action, BulkAction.values)
        require_right_to(self.action, actor)
        if self.action != BulkAction.CORRECT:
            if self.find or self.replace is not None:
                raise Invalid.at("find", "goes only with the action `correct`. To choose by words, filter by `q`.")
            return self
        if self.replace is None:
            raise Invalid.at("replace", "is required. An empty one takes the phrase out.")
        find, new = clean_name("find", self.find), clean_name("replace", self.replace, required=False)
        if find == new:
            raise Invalid.at("replace", "is the same as `find`.")
        if secret := screening.find_secret([new]):
            raise Refused(f"replace: {explain(secret)}", code=secret, field="replace")
        return replace(self, find=find, replace=new)


def require_right_to(action: str, actor: Actor) -> None:
    actor.require(Permission.REVIEW)
    actor.require(NEEDS[action])
    if action == BulkAction.QUARANTINE:
        require_whole_workspace(actor)


@dataclass
class Sorted:
    chosen: dict[Record, Record] = field(default_factory=dict)  # each with its unsaved successor, or else itself
    skipped: Counter[str] = field(default_factory=Counter)


def sort_out(tx: Change, fix: Fix, records: list[Record]) -> Sorted:
    """The records come with their customers."""
    is_correction = fix.action == BulkAction.CORRECT
    results = rephrased(tx, records, fix.phrase) if is_correction else {each: each for each in records}
    found = Sorted()
    for record in records:
        result = results.get(record)
        if why := _obstacle(tx.actor, fix.action, record) if result else Skip.NO_PHRASE:
            found.skipped[why.value] += 1
        elif isinstance(result, Problem):
            found.skipped[(Skip.RULED_OUT if result.code == "ruled_out" else Skip.REFUSED).value] += 1
        elif result:
            found.chosen[record] = result
    return found


def _obstacle(actor: Actor, action: str, record: Record) -> Skip | None:
    if record.authority == Authority.SYSTEM:
        return Skip.SYSTEM
    if record.purpose == GENERAL_PURPOSE and not actor.may_change_general:
        return Skip.NOT_ALLOWED
    if record.customer and record.customer.is_restricted and action != BulkAction.QUARANTINE:
        return Skip.RESTRICTED
    if action == BulkAction.FORGET:
        return None
    is_correctable = record.state == State.ACCEPTED and not record.hidden_at
    if record.state == State.REJECTED or (action == BulkAction.CORRECT and not is_correctable):
        return Skip.NOT_CURRENT
    return Skip.QUARANTINED if record.quarantine_id else None


def as_seen(workspace: Workspace, record: Record) -> str:
    """It leaves out what the job itself does to other records, such as making them stale."""
    content = record.text, record.value, record.source_excerpt
    return workspace.fingerprint("bulk", *content, record.state, record.authority, record.verified)
