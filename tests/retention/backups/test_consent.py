"""Purposes, answers and restrictions that came after the backup."""

import pytest

from records.models import Consent, Customer, Purpose
from records.purposes import declare_purpose, remove_purpose, require_declared_purposes
from retention.consent import record_answer
from retention.merging.merge import merge_customers
from retention.merging.unmerge import unmerge_customer
from retention.restrictions import lift_restriction, place_restriction
from tests.cast import exists, marker
from tests.erasing import erase
from tests.retention.backups.conftest import refusal
from tests.retention.backups.test_each_decision import restored  # noqa: F401

# ruff: noqa: F811


def declare(cast, name, basis="consent"):
    return declare_purpose(name, basis, marker(), actor=cast.operator)


def say(cast, name, given, customer="C-1"):
    return record_answer(customer, name, given, marker(), actor=cast.agent)


def test_a_no_and_a_restriction_hold(cast, restored):
    declare(cast, "offers"), say(cast, "offers", True)
    note, contested = cast.write(purpose="offers"), cast.write("C-2")
    restored(lambda: say(cast, "offers", False), lambda: place_restriction("C-2", marker(), actor=cast.operator))
    assert (exists(note), exists(contested), cast.recallable("C-2")) == (False, True, set())
    assert (refusal(lambda: cast.write(purpose="offers")), refusal(lambda: cast.write("C-2"))) == (422, 409)
    assert list(Consent.objects.order_by("answered_at").values_list("given", "stands")) == [
        (True, False),
        (False, True),
    ]


def test_a_declaration_a_yes_and_a_lifting_hold(cast, restored):
    name = marker()
    agreed, _ = cast.write(purpose=name), cast.write("C-2", purpose=name)
    restriction = place_restriction("C-1", "Contested", actor=cast.operator)
    restored(
        lambda: declare(cast, name),
        lambda: say(cast, name, True),
        lambda: lift_restriction(restriction.id, actor=cast.operator),
    )
    assert [cast.recallable(each, purpose=name) for each in ("C-1", "C-2")] == [{agreed}, set()]


def test_they_hold_for_a_purpose_and_customers_that_the_backup_never_saw(cast, restored):
    name, objector, contested, erased = marker(), marker(), marker(), marker()
    restored(
        lambda: declare(cast, name, "legitimate_interest"),
        lambda: [say(cast, name, False, each) for each in (objector, erased)],
        lambda: (cast.write(contested), place_restriction(contested, marker(), actor=cast.operator)),
        lambda: erase(cast, erased),
    )
    assert [refusal(lambda each=each: cast.write(each, purpose=name)) for each in (objector, contested, erased)] == [
        422,
        409,
        410,
    ]
    say(cast, name, True, objector)
    note = cast.write(objector, purpose=name)
    assert cast.recallable(objector, purpose=name) == {note}
    assert (Purpose.objects.get().name, Customer.objects.count()) == (name, 2)


def test_a_removal_and_the_requirement_hold(cast, restored):
    declare(cast, "offers", "contract"), cast.write(purpose="offers")
    restored(
        lambda: remove_purpose("offers", actor=cast.operator),
        lambda: require_declared_purposes(True, actor=cast.operator),
    )
    assert (cast.recallable(purpose="offers"), refusal(lambda: cast.write(purpose="offers"))) == (set(), 422)


@pytest.mark.parametrize(
    ("history", "is_refused"),
    [
        ("merge no", True),
        ("no merge", True),
        ("merge no undo", True),
        ("merge onward", True),
        ("merge no yes", False),
        ("no merge undo", False),
    ],
)
def test_a_no_reaches_a_former_id_whose_merge_could_not_be_done_again(cast, restored, history, is_refused):
    declare(cast, "tips", "legitimate_interest")
    cast.write("guest")
    acts = {
        "merge": lambda: merge_customers("guest", "C-1", actor=cast.operator),
        "undo": lambda: unmerge_customer("guest", actor=cast.operator),
        "no": lambda: say(cast, "tips", False),
        "yes": lambda: say(cast, "tips", True),
        "onward": lambda: (say(cast, "tips", False, "C-2"), merge_customers("C-1", "C-2", actor=cast.operator)),
    }
    restored(cast.write, *(acts[each] for each in history.split()))
    assert cast.customer("guest").consents.filter(stands=True, given=False).exists() == is_refused
    if is_refused:
        assert refusal(lambda: cast.write("guest", purpose="tips")) == 422
    else:
        assert cast.write("guest", purpose="tips") in cast.recallable("guest", purpose="tips")
