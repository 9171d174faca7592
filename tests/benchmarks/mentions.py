"""How many mentions an erasure misses, and how many false ones it offers, among customers who share names.

python -m tests.benchmarks.mentions users.json

The file is the customers of tau-bench's retail domain. Each is mentioned in the notes of others, once in each form.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from tests.benchmarks.scratch import scratch_cast

ERASED, MUST_INCLUDE = 20, "Ava Nguyen"
FORMS = {
    "address": "Send the label to {email}.",
    "tagged address": "Replies come from {tagged}",
    "escaped address": "Opened /track?to={escaped}&step=2",
    "joined address": "See the thread reply_{email}.Please follow up",
    "id": "Referred by {id}",
    "full name": "A gift for {first} {last}, to arrive by Friday",
    "surname first": "Signed for by {last}, {first}",
    "possessive": "Shares {first} {last}'s flat",
    "initial": "Left with {first[0]}. {last} next door",
    "title": "Spoke to Dr {last} about the refund",
    "first name alone": "Says that {first} will collect it",
}


def people_in(path):
    return [
        {
            "id": external_id,
            "first": user["name"]["first_name"],
            "last": user["name"]["last_name"],
            "email": user["email"],
            "tagged": user["email"].replace("@", "+orders@"),
            "escaped": quote(user["email"]),
        }
        for external_id, user in json.loads(path.read_bytes()).items()
    ]


def name_of(person):
    return f"{person['first']} {person['last']}"


def fill(cast, people, chance):
    """Returns {a record's id: (whom it means, the form, its text)}."""
    from tests.erasing import describe

    notes = {}
    for person in people:
        describe(cast, person["id"], name=name_of(person), emails=[person["email"]], phones=[])
    for number, person in enumerate(people):
        for form, template in FORMS.items():
            owner, text = chance.choice([each for each in people if each is not person]), template.format(**person)
            record = cast.write(owner["id"], text=f"{text} (note {number})")
            notes[record.id] = (person["id"], form, text)
    return notes


def erase(cast, person, notes, tally):
    """Ticks the true mentions, as an operator who knows them would."""
    from records.models import Record
    from retention.erasure.preview import preview_erasure
    from tests.erasing import approve, run, verified

    others = dict(Record.objects.exclude(customer__external_id=person["id"]).values_list("id", "text"))
    true = {each for each in others if notes[each][0] == person["id"]}
    request = verified(cast, person["id"])
    offered = {each.id for each in preview_erasure(request.id, actor=cast.operator).mentions}
    assert run(approve(cast, request, list(offered & true))).status == "completed"
    after = dict(Record.objects.values_list("id", "text"))
    for each in true:
        tally[notes[each][1]].update(planted=1, missed=after[each] == others[each])
    for each in offered - true:
        _, form, text = notes[each]
        tally[form].update(["same words" if text == FORMS[form].format(**person) else "other words"])
    for each in others.keys() - true:
        tally[notes[each][1]].update(harmed=after[each] != others[each])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, help="users.json")
    people, chance = people_in(parser.parse_args().path), random.Random(0)
    first = next(each for each in people if name_of(each) == MUST_INCLUDE)
    erased = [first, *chance.sample([each for each in people if each is not first], ERASED - 1)]
    tally = {form: Counter() for form in FORMS}
    with scratch_cast() as cast:
        notes = fill(cast, people, chance)
        for person in erased:
            erase(cast, person, notes, tally)
    columns = ("planted", "missed", "same words", "other words", "harmed")
    print(f"{len(erased)} of {len(people)} customers erased, among {len(notes):,} notes.")
    print("False offers have the same words as a true mention, or other words. Harmed: another's mention was cut.")
    print(f"{'':18}" + "".join(f"{each:>13}" for each in columns))
    for form, counts in {**tally, "all": sum(tally.values(), Counter())}.items():
        print(f"{form:18}" + "".join(f"{counts[each]:13}" for each in columns))


if __name__ == "__main__":
    main()
