"""Whom an erasure is about, and how far legal holds let it reach."""

from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from uuid import UUID

from django.db.models import Q

from records.models import Workspace
from records.models.workspace import is_stand_in
from retention.connectors import Subject
from retention.erasure.matching import Identifiers
from retention.erasure.mentions import Mention, find_mentions
from retention.holds import Holds
from retention.models import Hold
from retention.models.erasure import ErasureRequest, RequestSubject


@dataclass(frozen=True)
class Target:
    """Good for one transaction: it remembers the holds as it first read them."""

    workspace: Workspace
    request: ErasureRequest
    person: Identifiers

    @classmethod
    def of(cls, workspace: Workspace, request: ErasureRequest) -> "Target":
        return cls(workspace, request, Identifiers.load(request.identifiers))

    @cached_property
    def customer_by_fingerprint(self) -> dict[str, UUID | None]:
        ids = self.request.subjects.filter(kind=RequestSubject.Kind.ID)
        found: dict[str, UUID | None] = dict(ids.values_list("fingerprint", "customer"))
        if not self.request.verified_at:  # verifying makes the merged ids the request's own
            rows = self.workspace.customers.filter(external_id__in=self.person.ids).values_list("external_id", "id")
            found |= {self.workspace.customer_fingerprint(external_id): row for external_id, row in rows}
        return found

    @cached_property
    def customers(self) -> list[UUID]:
        return [each for each in self.customer_by_fingerprint.values() if each]

    @cached_property
    def holds(self) -> list[Hold]:
        """The holds on these customers, or on one of their records."""
        return list(Holds.active(self.workspace).concerning(self.customers))

    @cached_property
    def held_customers(self) -> list[UUID]:
        theirs = Holds(Holds.active(self.workspace).concerning(self.customers))
        return [*theirs.customer_ids(), *theirs.former_ids()] if self.holds else []

    @cached_property
    def held_records(self) -> Q:
        return Holds.active(self.workspace).keep_records() if self.holds else Q(pk__in=[])

    @cached_property
    def held_fingerprints(self) -> list[str]:
        return [each for each, customer in self.customer_by_fingerprint.items() if customer in self.held_customers]

    @cached_property
    def outside(self) -> Subject | None:
        """What other stores may delete by: no id under a hold, and no contact that could reach one or a stranger."""
        known = filterfalse(is_stand_in, self.person.ids)
        ids = tuple(i for i in known if self.workspace.customer_fingerprint(i) not in self.held_fingerprints)
        if not ids:
            return None
        if self.held_customers:
            return Subject(ids=ids)
        return Subject(ids=ids, emails=self.person.own(self.person.emails), phones=self.person.own(self.person.phones))

    def mentions(self, only: list[str] | None = None) -> list[Mention]:
        ids = None if only is None else [UUID(each) for each in only]
        return find_mentions(self.workspace, self.person, self.customers, ids)
