"""A customer's yes or no follows a merge as a copy, so that an undo can take it away again. Nothing is forgotten."""

from records.change import Change
from records.models import Consent, Customer, Merge, Record
from records.models.columns import new_id
from records.purposes import allows
from retention.consent import add_answer, announce_answer, copy_of, settle_history


def answers_to_bring(old: Customer, account: Customer) -> list[Consent]:
    """A no always comes along. A yes does only where the account has not answered, so it never lifts a no."""
    if not old.workspace.has_purposes:
        return []
    answered = set(account.consents.values_list("purpose", flat=True))
    standing = old.consents.filter(stands=True).select_related("purpose")
    return [each for each in standing if not each.given or each.purpose_id not in answered]


def losing_their_basis(account: Customer, moved: list[Record], brought: list[Consent]) -> dict[str, int]:
    """By purpose, the records of one customer that the other's no takes out of recall."""
    if not account.workspace.has_purposes:
        return {}
    counts = {}
    for no in (*brought, *account.consents.filter(stands=True).select_related("purpose")):
        if not allows(no.purpose.basis, no.given):
            name = no.purpose.name
            is_own = no.customer_id == account.id
            counts[name] = (
                sum(r.purpose == name for r in moved) if is_own else account.records.filter(purpose=name).count()
            )
    return {name: count for name, count in counts.items() if count}


def bring_answers(tx: Change, answers: list[Consent], account: Customer) -> None:
    """Each has a ledger step of its own."""
    for answer in answers:
        add_answer(tx, copy_of(answer, new_id(), account, tx.now, merged_from=answer.customer_id))


def share_later_refusals(tx: Change, merge: Merge) -> None:
    """For an undo. Nobody can tell which of the two said no while they were one, so it stays with both."""
    refused = merge.customer.consents.filter(stands=True, given=False).values("purpose")
    since = merge.into.consents.filter(stands=True, given=False, merged_from=None, recorded_at__gte=merge.merged_at)
    for no in since.exclude(purpose__in=refused):
        add_answer(tx, copy_of(no, new_id(), merge.customer, tx.now, merged_from=None))


def take_answers_back(tx: Change, old: Customer, account: Customer) -> None:
    for brought in account.consents.filter(merged_from=old.id):
        brought.delete()
        standing = settle_history(account.consents.filter(purpose=brought.purpose_id))
        if brought.stands and standing:
            announce_answer(tx, standing)
