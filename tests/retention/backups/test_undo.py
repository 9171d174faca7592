import pytest

from records.models import Record
from records.review.decisions import approve
from records.writing.correct import Correction, correct
from retention.backups import replay_ledger
from retention.undo import undo_change
from tests.cast import days, marker

CHANGES = {
    "agent": lambda cast, old: cast.write(key=old.key, replaces=old.id),
    "ahead": lambda cast, old: cast.write(key=old.key, replaces=old.id, authority="staff", valid_from=days(9)),
    "before": lambda cast, old: cast.write(key=old.key, replaces=old.id, authority="staff", valid_from=days(-9)),
    "correction": lambda cast, old: correct(old.id, Correction(text=marker()), actor=cast.operator).record,
    "edit": lambda cast, old: approve(
        cast.write(key=old.key, replaces=old.id, authority="model").id, text=marker(), actor=cast.operator
    ),
}


@pytest.mark.parametrize("key", ["home", ""])
@pytest.mark.parametrize("is_in_the_backup", [True, False])
@pytest.mark.parametrize("make", CHANGES.values(), ids=CHANGES)
def test_an_undone_change_stays_undone(cast, after_the_backup, make, is_in_the_backup, key):
    old = cast.write(key=key)
    change = is_in_the_backup and make(cast, old)
    with after_the_backup():
        undo_change((change or make(cast, old)).id, actor=cast.operator)
    replay_ledger()
    assert cast.recallable() == cast.recallable(as_of=days(20)) == set(Record.objects.all()) == {old}
