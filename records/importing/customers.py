"""Setting customers' details from a file. No copy of the file is kept."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, cast

from records.actor import Actor
from records.customers.details import Details, cleaned_details
from records.customers.many import Described, Description, describe_customers
from records.errors import Invalid, Problem
from records.importing.readers.people import People, Person
from records.importing.readers.refusals import storable
from records.permissions import Permission

SAMPLE = 5


@dataclass(frozen=True)
class Report:
    counts: dict[str, int]  # of customers: created, updated, unchanged and refused
    errors: list[dict[str, Any]]  # each with its `row` and `message`
    sample: list[dict[str, Any]]  # a few customers as they are stored


def import_customers(people: People, *, actor: Actor, dry_run: bool = False) -> Report:
    actor.require(Permission.IMPORT)
    rows = _one_for_each_customer(people.rows)
    read = [
        Invalid(each.fault) if each.fault else Description(each.customer, cast(Details, each.details)) for each in rows
    ]
    outcomes = list(zip(rows, describe_customers(read, actor=actor, dry_run=dry_run), strict=True))
    errors = [{"row": row.row, "message": storable(each.detail)} for row, each in outcomes if isinstance(each, Problem)]
    tally = Counter(each for _, each in outcomes)
    taken = [row for row, each in outcomes if isinstance(each, Described)]
    # Letters beyond ASCII are what show a wrong encoding.
    shown = sorted(taken, key=lambda row: str(row).isascii())[:SAMPLE]
    sample = [{"customer": row.customer, **cleaned_details(cast(Details, row.details))} for row in shown]
    return Report({each.value: tally[each] for each in Described} | {"refused": len(errors)}, errors, sample)


def _one_for_each_customer(rows: list[Person]) -> list[Person]:
    """A customer may have a row for each address. A later row must not replace what an earlier one gave."""
    first: dict[str, Person] = {}
    kept = []
    for row in rows:
        if row.fault:
            kept.append(row)
        elif (earlier := first.get(row.customer)) is None:
            first[row.customer] = Person(row.row, row.customer, dict(row.details))
            kept.append(first[row.customer])
        elif len({each.details["name"] for each in (earlier, row) if "name" in each.details}) > 1:
            kept.append(Person(row.row, fault=f"Row {earlier.row} has the same id and another name."))
        else:
            for part, given in row.details.items():
                both = given if part == "name" else list(dict.fromkeys([*earlier.details.get(part, ()), *given]))
                earlier.details[part] = both
    return kept
