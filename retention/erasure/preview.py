"""What approving a request would do. It changes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from records.actor import Actor
from records.customers.merged import with_merged_ids
from records.models import Record, Workspace
from records.permissions import Permission
from retention.connectors.status import CopyCount, count_copies, declared_copies
from retention.erasure.matching import Identifiers
from retention.erasure.mentions import Mention
from retention.erasure.others import Other
from retention.erasure.people import identify
from retention.erasure.shredders import SHREDDERS, Shredder, Tally, count_all
from retention.erasure.survey import Findings, search_for_preview
from retention.erasure.target import Target
from retention.erasure.verdicts import Verdict, Verdicts
from retention.models.erasure import UNAPPROVED, ErasureRequest
from retention.requests.lookup import get_erasure, other_requests_for, require_status


@dataclass(frozen=True)
class Preview:
    target: Target
    mentions: list[Mention]
    others: list[Other]
    digest: str

    @property
    def doubtful(self) -> list[Mention]:
        return [each for each in self.mentions if each.doubts]

    @property
    def proposal(self) -> dict[str, Any]:
        """A first approval that waits for a second, if it was of this very preview."""
        request = self.target.request
        return request.proposal if request.approved_digest == self.digest else {}

    @property
    def needs_officer(self) -> bool:
        """Whether there is anything to decide, or a first approver's choice to agree with."""
        is_open = self.others or self.doubtful or self.target.request.awaits_decision or not self.target.person.ids
        return bool(is_open or any(self.proposal.get("choices", {}).values()))

    @property
    def has_only_lost_ids(self) -> bool:
        """Whether a restore left nobody to erase or to choose, so that only a new request can answer it."""
        return not (self.target.person.ids or self.others) and self.target.request.has_lost_id

    @cached_property
    def stores(self) -> list[tuple[Shredder, Tally]]:
        return list(zip(SHREDDERS, count_all(self.target).values(), strict=True))

    @property
    def counts(self) -> dict[str, int]:
        return {shredder.name: tally.erasable for shredder, tally in self.stores}

    @property
    def held(self) -> dict[str, int]:
        return {shredder.name: tally.held for shredder, tally in self.stores if tally.held}


def preview_erasure(request_id: UUID, *, actor: Actor) -> Preview:
    request = _undecided(request_id, actor)
    target = target_to_approve(request.workspace, request)
    return look_ahead(target, search_for_preview(target))


def count_outside(request_id: UUID, *, actor: Actor) -> list[CopyCount]:
    """The rest of the preview. It waits for other servers, so it is apart, and no part of the digest."""
    request = _undecided(request_id, actor)
    if not declared_copies(request.workspace):
        return []
    subject = target_to_approve(request.workspace, request).outside
    return count_copies(request.workspace, subject) if subject else []


def target_to_approve(workspace: Workspace, request: ErasureRequest) -> Target:
    return Target(workspace, request, whole_person(workspace, request))


def look_ahead(target: Target, findings: Findings) -> Preview:
    """The digest covers what an operator decides on. Logs and tokens come and go, and are erased either way.

    After a check that found something doubtful, it leaves out what has been decided.
    """
    workspace, request, mentions, others = target.workspace, target.request, findings.mentions, findings.others
    if request.approved_at:
        verdicts = Verdicts(workspace, request)
        mentions = [each for each in mentions if verdicts.on(each) == Verdict.UNDECIDED]
    records = Record.objects.filter(customer__in=target.customers).values_list("id", flat=True)
    digest = workspace.fingerprint(
        "preview",
        str(request.id),
        target.person.dump(),
        sorted(each.hex for each in records),
        sorted(hold.id.hex for hold in target.holds),
        [(each.id.hex, len(each.matches), each.doubts, each.is_held) for each in mentions],
        sorted(each.name for each in declared_copies(workspace)),
        [each.id.hex for each in others],
        len(request.decisions),
    )
    return Preview(target, mentions, others, digest)


def _undecided(request_id: UUID, actor: Actor) -> ErasureRequest:
    actor.require(Permission.PROCESS_REQUESTS)
    request = get_erasure(actor, request_id)
    if not request.awaits_decision:
        require_status(request, *UNAPPROVED)
    return request


def whole_person(workspace: Workspace, request: ErasureRequest, more_ids: Sequence[str] = ()) -> Identifiers:
    """With the contacts of the other requests that this one will answer."""
    person = Identifiers.load(request.identifiers)
    if request.approved_at and not more_ids:
        return person
    ids = with_merged_ids(workspace, (*person.ids, *more_ids))
    other_requests = [Identifiers.load(other.identifiers) for other in other_requests_for(request, ids)]
    own = set(map(workspace.customer_fingerprint, ids))  # by which a stand-in is its id
    answered = (each for each in other_requests if own.issuperset(map(workspace.customer_fingerprint, each.ids)))
    everyone = [person, *answered]
    emails = tuple(email for each in everyone for email in each.emails)
    phones = tuple(phone for each in everyone for phone in each.phones)
    return identify(workspace, replace(person, ids=ids, emails=emails, phones=phones))
