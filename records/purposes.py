"""Declared purposes, and whether a customer's answer lets a record be stored. `visibility` says the same of reads."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import QuerySet

from records.actor import Actor
from records.change import Change, change
from records.errors import Conflict, Forbidden, Invalid, NotFound, Refused, TooLarge
from records.ledger.entry import Step
from records.ledger.replay import replays
from records.models import Consent, Customer, Purpose, Workspace
from records.models.workspace import is_stand_in
from records.permissions import Permission
from records.purpose_spelling import general_if_meant, names_in_use
from records.spelling import fold
from records.validation import check_choice, clean_name, clean_note
from records.vocabulary import GENERAL_PURPOSE, REFUSABLE_BASES, Basis

MAX_PURPOSES = 200


def allows(basis: str, given: bool | None) -> bool:
    """`given` is the customer's answer, or None if they have given none."""
    if basis not in REFUSABLE_BASES:
        return True
    return basis != Basis.CONSENT if given is None else given


class Permits:
    """For which of these purposes these customers' records may be stored. It asks nothing if none is declared."""

    def __init__(self, workspace: Workspace, names: Collection[str], customers: Collection[Customer]) -> None:
        self.must_be_declared = workspace.require_declared_purposes
        self.purposes = declared_among(workspace, names)
        self.respelt = _respelt_among(workspace, set(names) - self.purposes.keys() - {GENERAL_PURPOSE})
        self.answers: dict[tuple[UUID, UUID], bool] = {}
        if customers and (refusable := [each for each in self.purposes.values() if each.is_refusable]):
            standing = Consent.objects.filter(stands=True, customer__in=customers, purpose__in=refusable)
            self.answers = {(each.customer_id, each.purpose_id): each.given for each in standing}

    def check(self, customer: Customer, name: str) -> None:
        check_is_a_name(name)
        purpose = self.purposes.get(name)
        if meant := self.respelt.get(name):
            raise Refused(
                f'This workspace has declared the purpose as "{meant}". Use that spelling.',
                code="undeclared_purpose",
                field="purpose",
            )
        if purpose is None and self.must_be_declared:
            raise Refused(
                "This workspace stores records only for the purposes that it has declared, and this is none of them.",
                code="undeclared_purpose",
                field="purpose",
            )
        if purpose and not allows(purpose.basis, given := self.answers.get((customer.id, purpose.id))):
            said = "has not consented" if given is None else "has said no"
            raise Refused(
                f"The customer {said} to this purpose, so nothing is stored for it.", code="no_consent", field="purpose"
            )


def check_is_a_name(name: str, field: str = "purpose") -> None:
    """Records under a stand-in would escape the customer's answer once the purpose has its name again."""
    if is_stand_in(name):
        raise Refused(
            "This only stands in for a purpose whose name a restore lost. Declare it under its own name.",
            code="undeclared_purpose",
            field=field,
        )


def _respelt_among(workspace: Workspace, undeclared: set[str]) -> dict[str, str]:
    """Those that differ only in capitals from a purpose that customers can refuse, and would get round their answer."""
    if not (undeclared and workspace.has_purposes):
        return {}
    refusable = workspace.purposes.filter(basis__in=REFUSABLE_BASES).values_list("name", flat=True)
    by_spelling = {fold(name): name for name in refusable}
    if any(map(is_stand_in, refusable)):  # a name that a restore lost is known only if it has no capitals
        by_spelling |= {each: each for each in map(fold, undeclared) if workspace.stand_in(each) in refusable}
    return {name: by_spelling[fold(name)] for name in undeclared if by_spelling.get(fold(name), name) != name}


def check_permitted(workspace: Workspace, customer: Customer | None, name: str) -> None:
    if customer:
        Permits(workspace, [name], [customer]).check(customer, name)


def declared_among(workspace: Workspace, names: Collection[str]) -> dict[str, Purpose]:
    """One that a restore brought back without its name gets it again here."""
    if not (names and workspace.has_purposes):
        return {}
    meant = {workspace.stand_in(name): name for name in names} | {name: name for name in names}
    found = {meant[each.name]: each for each in Purpose.objects.filter(workspace=workspace, name__in=meant)}
    for name, purpose in found.items():
        if purpose.name != name:
            purpose.name = name
            purpose.save(update_fields=["name"])
    return found


def purposes_of(actor: Actor) -> QuerySet[Purpose]:
    declared_among(actor.workspace, actor.purposes)
    declared = Purpose.objects.filter(workspace=actor.workspace).order_by("name")
    return declared.filter(name__in=[*actor.purposes, GENERAL_PURPOSE]) if actor.purposes else declared


def _require_managing(actor: Actor) -> None:
    actor.require(Permission.MANAGE_PURPOSES)
    if actor.purposes:
        raise Forbidden("Whoever is limited to some purposes may not change their rules.", code="purpose_not_allowed")


def find_purpose(workspace: Workspace, name: str) -> Purpose | None:
    return declared_among(workspace, [name]).get(name)


def declare_purpose(name: str, basis: str, description: str, *, withheld: bool = False, actor: Actor) -> Purpose:
    """Replaces the whole declaration. It deletes nothing: what has no basis any more only leaves recall."""
    _require_managing(actor)
    name = general_if_meant(actor.workspace, clean_name("name", name))
    check_choice("basis", basis, Basis.values)
    description = clean_note("description", description, required=True)
    if withheld and basis == Basis.CONSENT:
        raise Invalid.at("withheld", "a customer has to see what they consent to, so this basis cannot be withheld.")
    with change(actor) as tx:
        old = find_purpose(tx.workspace, name)
        if old and (old.basis, old.description, old.withheld) == (basis, description, withheld):
            return old
        if old is None:
            check_is_a_name(name, "name")
        if old is None and purposes_of(actor).count() >= MAX_PURPOSES:
            raise TooLarge(f"A workspace declares at most {MAX_PURPOSES} purposes.", field="name")
        purpose = old or Purpose(workspace=tx.workspace, name=name, created_at=tx.now)
        purpose.basis, purpose.description, purpose.withheld = basis, description, withheld
        purpose.save()
        _note_whether_any(tx)
        tx.ledger("purpose", purpose=purpose.id, name=tx.workspace.stand_in(name), basis=basis, withheld=withheld)
        tx.audit("purpose.declared", purpose=purpose.id, basis=basis, withheld=withheld)
    return purpose


def remove_purpose(name: str, *, actor: Actor) -> None:
    """Makes it an undeclared one. Its records stay."""
    _require_managing(actor)
    with change(actor) as tx:
        purpose = find_purpose(tx.workspace, clean_name("name", name))
        if purpose is None:
            raise NotFound("No purpose of that name is declared.")
        if purpose.consents.exists():
            raise Conflict(
                "Customers have answered for this purpose, so it stays declared: their answers are the proof.",
                code="purpose_answered",
            )
        tx.ledger("purpose_removed", purpose=purpose.id)
        tx.audit("purpose.removed", purpose=purpose.id)
        purpose.delete()
        _note_whether_any(tx)


def require_declared_purposes(required: bool, *, actor: Actor) -> None:
    """While it is on, a customer's records of an undeclared purpose are neither stored nor recalled."""
    _require_managing(actor)
    with change(actor) as tx:
        if tx.workspace.require_declared_purposes != required:
            _set_required(tx, required)
            tx.ledger("purposes_required", required=required)
            tx.audit("purpose.requirement_changed", required=required)


def _set_required(tx: Change, required: bool) -> None:
    tx.workspace.require_declared_purposes = required
    tx.workspace.save(update_fields=["require_declared_purposes"])


def _note_whether_any(tx: Change) -> None:
    tx.workspace.has_purposes = tx.workspace.purposes.exists()
    tx.workspace.save(update_fields=["has_purposes"])


@replays("purpose")
def _declare_again(tx: Change, step: Step) -> None:
    purpose = tx.workspace.purposes.filter(id=step.data["purpose"]).first()
    if purpose is None:
        name = tx.workspace.name_behind(step.data["name"], sorted(names_in_use(tx.workspace)))
        purpose = Purpose(id=step.data["purpose"], workspace=tx.workspace, name=name, created_at=step.at)
    purpose.basis, purpose.withheld = step.data["basis"], step.data["withheld"]
    purpose.save()
    _note_whether_any(tx)


@replays("purpose_removed")
def _remove_again(tx: Change, step: Step) -> None:
    Consent.objects.filter(purpose=step.data["purpose"]).delete()
    tx.workspace.purposes.filter(id=step.data["purpose"]).delete()
    _note_whether_any(tx)


@replays("purposes_required")
def _require_again(tx: Change, step: Step) -> None:
    _set_required(tx, step.data["required"])
