"""Customers who share a given name or a surname with those who are looked for, half of them in Latin letters."""

import random
from pathlib import Path

OWN_PAIRS = Path(__file__).with_name("pairs.tsv")


def read_pairs(path):
    rows = [line.split("\t") for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
    if wrong := [row for row in rows if len(row) < 2]:
        raise SystemExit(f"This line has no tab: {wrong[0][0]}")
    return list(dict.fromkeys((row[0].strip(), row[1].strip()) for row in rows))


def store_crowd(workspace, pairs, size):
    """Each has one pair's given name and another's surname. Nobody has a name that is looked for, in either script."""
    wanted, chance, groups = {name for pair in pairs for name in pair}, random.Random(1), {}
    for native, latin in dict.fromkeys([*pairs, *read_pairs(OWN_PAIRS)]):
        if len(native.split()) == len(latin.split()) > 1:
            script_and_gender = native[0] >= "\u0600", native.endswith(("а", "я"))
            groups.setdefault(script_and_gender, []).append([name.split(" ", 1) for name in (native, latin)])
    mixed = [
        [f"{given[side][0]} {family[side][1]}" for side in (0, 1)]
        for group in groups.values()
        for given in group
        for family in group
    ]
    names = [name for both in mixed if wanted.isdisjoint(both) for name in both]
    chance.shuffle(names)
    _store(workspace, {f"crowd-{number}": names[number % len(names)] for number in range(size)})


def places(workspace, pairs):
    """For each (stored, typed): both, its place from 1 or else 0, and who came first. It loses every tie."""
    from records.customers.search import search_customers
    from records.validation import EARLIEST

    workspace.customers.filter(external_id__startswith="wanted-").delete()
    _store(workspace, {f"wanted-{number}": stored for number, (stored, _) in enumerate(pairs)}, created_at=EARLIEST)
    for stored, typed in pairs:
        found = [each.name for each in search_customers(workspace, typed)[:50]]
        yield stored, typed, found.index(stored) + 1 if stored in found else 0, found[:3]


def _store(workspace, names, **columns):
    from records.customers.index import index
    from records.models import Customer

    customers = [Customer(workspace=workspace, external_id=id_, name=name, **columns) for id_, name in names.items()]
    for customer in customers:
        index(customer)
    Customer.objects.bulk_create(customers, batch_size=500)
