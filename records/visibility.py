"""What an agent may get. `CONDITIONS` is the only statement of it, and a new rule is one more entry there.

Recall and the profile get it as SQL, other code as a queryset, and an operator as the reason why a record is left out.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.expressions import RawSQL
from django.utils import timezone

from records.actor import Actor, InRun
from records.db.dialect import id_array, id_list, is_among
from records.db.sql import rows
from records.models import Consent, Customer, Record, RecordQuerySet, RunLink
from records.models.record import is_sensitive, not_ended, not_stale
from records.permissions import Permission
from records.sight import looking
from records.validation import check_time
from records.vocabulary import (
    GENERAL_PURPOSE,
    REFUSABLE_BASES,
    TRUSTED_AUTHORITIES,
    Basis,
    Category,
    EndedBy,
    Sensitive,
    State,
)


@dataclass(frozen=True)
class Read:
    """What a condition may refer to. Put the parts into the filter as they are: they may be SQL's placeholders."""

    customer: QuerySet[Customer]  # the one whom the read is about; empty if they are unknown
    at: Any  # the time that is asked about
    fresh_at: Any  # that time or now, whichever is later
    workspace: Any = None
    purpose: Any = None
    case: Any = None
    run: Any = None


@dataclass(frozen=True, eq=False)
class Condition:
    name: str
    holds: Callable[[Read], Q]
    reason: str | Callable[[Record], str]  # for an operator, where it does not hold
    is_scope: bool = False  # only these may use the read's workspace, purpose and case
    is_permit: bool = False  # it says whether the record may be used at all, even to index or to check it

    def reason_for(self, record: Record) -> str:
        return self.reason if isinstance(self.reason, str) else self.reason(record)


_NOT_ACCEPTED: dict[str, str] = {
    State.CANDIDATE: "It waits for review.",
    State.REJECTED: "A reviewer rejected it.",
    State.CORRECTED: "It was corrected, so it was never true.",
}
_ENDED: dict[str, str] = {
    EndedBy.CHANGE: "A newer value had replaced it by then.",
    EndedBy.CASE: "Its case was closed by then.",
}


def _declared(read: Read) -> QuerySet[Any]:
    """A row for each declared purpose. It starts from the customer, so that a recall works it out only once."""
    joined = read.customer.annotate(declared=F("workspace__purposes__name"), basis=F("workspace__purposes__basis"))
    return joined.filter(declared__isnull=False)


def _barred(read: Read) -> QuerySet[Any]:
    """The purposes for which `records.purposes.allows` is false."""
    answers = Consent.objects.filter(stands=True, customer=OuterRef("pk"), purpose__name=OuterRef("declared"))
    lacks_a_yes = Q(~Exists(answers.filter(given=True)), basis=Basis.CONSENT)
    has_a_no = Q(Exists(answers.filter(given=False)), basis__in=REFUSABLE_BASES)
    return _declared(read).filter(lacks_a_yes | has_a_no).values("declared")


# An operator is told of the first that does not hold.
CONDITIONS = (
    Condition(
        "other_customer",
        # The workspace stands in both halves, so that each is one range of an index.
        lambda read: (
            Q(customer=Subquery(read.customer.values("id")), workspace=read.workspace)
            | Q(customer=None, workspace=read.workspace)
        ),
        "It is another customer's.",
        is_scope=True,
    ),
    Condition(
        "restricted",
        lambda read: Q(customer=None) | Q(Exists(read.customer.filter(restricted_at=None))),
        "The customer is restricted while a request is handled.",
        is_permit=True,
    ),
    Condition(
        "paused",
        lambda read: Q(customer=None) | Q(Exists(read.customer.filter(paused_at=None))),
        "The customer is under a restriction.",
        is_permit=True,
    ),
    Condition("hidden", lambda _: Q(hidden_at=None), "It was forgotten."),
    Condition("quarantined", lambda _: Q(quarantine=None), "It is in quarantine."),
    Condition("not_accepted", lambda _: Q(state=State.ACCEPTED), lambda record: _NOT_ACCEPTED[record.state]),
    Condition(
        "other_purpose",
        lambda read: Q(purpose__in=[read.purpose, GENERAL_PURPOSE]),
        "It was stored for another purpose.",
        is_scope=True,
    ),
    Condition(
        "undeclared_purpose",
        lambda read: (
            Q(customer=None)
            | Q(Exists(read.customer.filter(workspace__require_declared_purposes=False)))
            | Q(purpose__in=_declared(read).values("declared"))
        ),
        "Its purpose is not declared, and the workspace requires that.",
        is_permit=True,
    ),
    Condition(
        "no_consent",
        lambda read: Q(customer=None) | ~Q(purpose__in=_barred(read)),
        "The customer has not consented to its purpose, or has objected to it.",
        is_permit=True,
    ),
    Condition("other_case", lambda read: Q(case__in=[read.case, ""]), "It belongs to another case.", is_scope=True),
    Condition(
        "ended",
        lambda read: not_ended(read.at),
        lambda record: _ENDED.get(record.ended_by, "Its validity had ended by then."),
    ),
    Condition("not_yet_valid", lambda read: Q(valid_from__lte=read.at), "It was not valid yet."),
    Condition("stale", lambda read: not_stale(read.fresh_at), "It is stale, and waits to be confirmed or replaced."),
)
# What an agent must know even when it runs without memory.
BINDS = (
    Q(authority__in=sorted(TRUSTED_AUTHORITIES))
    | Q(category__in=[Category.INSTRUCTION, Category.TASK_STATE])
    | is_sensitive(Sensitive.HEALTH)
)
# One more for a baseline run. It stands apart so that no other read pays for it.
IN_BASELINE = Condition(
    "optional",
    lambda read: BINDS | Q(id__in=RunLink.objects.filter(run=read.run, kind=RunLink.Kind.WROTE).values("record_id")),
    "A baseline run gets only what binds, and what it wrote itself.",
)


@dataclass(frozen=True)
class Scope:
    """Whose records a read is about, for what, and when."""

    workspace_id: UUID
    customer: str
    purpose: str
    case: str
    now: datetime
    as_of: datetime | None = None
    zone: tzinfo = UTC  # for the dates that an agent reads
    run: InRun | None = None

    @classmethod
    def of(cls, actor: Actor, customer: str | None, purpose: str, case: str, as_of: datetime | None = None) -> "Scope":
        actor.require(Permission.RECALL)
        if as_of:
            actor.require(Permission.RECALL_AS_OF)
            check_time("as_of", as_of)
        named = actor.customer_named(customer), actor.purpose_to_read(purpose), actor.case_to_read(case)
        return cls(actor.workspace.id, *named, timezone.now(), as_of, actor.workspace.zone, actor.run)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (*CONDITIONS, IN_BASELINE) if self.run and self.run.baseline else CONDITIONS

    def parameters(self) -> dict[str, Any]:
        at = self.as_of or self.now
        own: dict[str, Any] = {
            "workspace": self.workspace_id,
            "customer": self.customer,
            "purpose": self.purpose,
            "case": self.case,
        }
        if self.run:
            own["run"] = self.run.id
        return own | {"now": self.now, "at": at, "fresh_at": max(at, self.now)}


def visible(scope: Scope) -> RecordQuerySet:
    """All that an agent with this scope may get."""
    return Record.objects.filter(_all_hold(scope.conditions, _read_in(scope.parameters().get)))


def in_scope(scope: Scope) -> Q:
    """The scope's records, in whatever state they are."""
    return _all_hold((each for each in CONDITIONS if each.is_scope), _read_in(scope.parameters().get))


def recallable(now: datetime) -> Q:
    """The records that an agent with the right scope may get now."""
    return _all_hold((each for each in CONDITIONS if not each.is_scope), _read_of_each_record(now))


def permitted() -> Q:
    """The records, in whatever state, whose use no restriction and no lack of consent forbids."""
    return _all_hold((each for each in CONDITIONS if each.is_permit), _read_of_each_record(timezone.now()))


def recallable_among(records: Iterable[Record], now: datetime) -> set[UUID]:
    """Compiled, like recall's filter, since a read by id and a summary's write pay for it."""
    may_get = _compiled(CONDITIONS, in_any_scope=True)
    sql = f"SELECT r.id FROM records_record r WHERE r.id {is_among('ids')} AND {may_get}"
    found = rows(sql, ids=id_array([record.id for record in records]), now=now)
    return {UUID(str(each)) for (each,) in found}


def is_recallable(record: Record, now: datetime) -> bool:
    return bool(recallable_among([record], now))


def in_its_arm(run: InRun | None) -> Q:
    """The records, in whatever state, that the run's arm does not keep from it."""
    return IN_BASELINE.holds(Read(Customer.objects.none(), None, None, run=run.id)) if run and run.baseline else Q()


def kept_from_baseline(run: InRun | None, records: Iterable[Record]) -> set[UUID]:
    """Those of these records that the run does not get, if it is a baseline run."""
    if not (run and run.baseline and (ids := {record.id for record in records})):
        return set()
    return ids.difference(Record.objects.filter(in_its_arm(run), id__in=id_list(ids)).values_list("id", flat=True))


def unmet_conditions(records: Iterable[Record], scope: Scope | None = None) -> dict[UUID, Condition]:
    """For each of these records that is left out, the first condition that it fails. With no scope: by any agent."""
    read = _read_in(scope.parameters().get) if scope else _read_of_each_record(timezone.now())
    conditions = scope.conditions if scope else [each for each in CONDITIONS if not each.is_scope]
    verdicts = (Case(When(each.holds(read), then=True), default=False) for each in conditions)
    found = Record.objects.filter(id__in=id_list(record.id for record in records)).values_list("id", *verdicts)
    return {record_id: conditions[holds.index(False)] for record_id, *holds in found if not all(holds)}


def visible_sql(scope: Scope) -> str:
    """`visible` as a condition on the table `r`. It takes the scope's parameters."""
    return _compiled(scope.conditions)


@cache
@looking(None)  # it outlasts the request that first asks for it
def _compiled(conditions: tuple[Condition, ...], *, in_any_scope: bool = False) -> str:
    """Once for each process: the ORM takes longer to build this query than the database takes to run it."""
    read = _read_of_each_record(_placeholder("now")) if in_any_scope else _read_in(_placeholder)
    query = Record.objects.filter(_all_hold((c for c in conditions if not (in_any_scope and c.is_scope)), read)).query
    sql, constants = query.get_compiler(connection=connection).compile(query.where)
    quoted = map(connection.schema_editor().quote_value, constants)  # those of `CONDITIONS`, and never a caller's
    sql %= tuple(each.replace("%", "%%") for each in quoted)  # a LIKE pattern's are no markers
    return sql.replace(f'"{Record._meta.db_table}".', "r.")


def _placeholder(name: str) -> RawSQL:
    return RawSQL(f"%%({name})s", [])


def _all_hold(conditions: Iterable[Condition], read: Read) -> Q:
    return Q(*(each.holds(read) for each in conditions))


def _read_in(part: Callable[[str], Any]) -> Read:
    customer = Customer.objects.filter(workspace=part("workspace"), external_id=part("customer"))
    return Read(customer, *map(part, ("at", "fresh_at", "workspace", "purpose", "case", "run")))


def _read_of_each_record(now: Any) -> Read:
    return Read(Customer.objects.filter(pk=OuterRef("customer")), now, now)
