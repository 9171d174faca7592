"""Who placed and released a hold that came after the backup."""

from django.utils import timezone

from records.change import change
from records.ledger.entry import Step
from records.ledger.replay import replay
from retention.backups import replay_ledger
from retention.holds import place_hold, release_hold
from retention.models import Hold


def test_a_replayed_hold_says_who_placed_and_released_it(cast, after_the_backup):
    cast.write()
    with after_the_backup():
        release_hold(place_hold("Dispute", customer="C-1", actor=cast.operator).id, actor=cast.operator)
    replay_ledger()
    assert Hold.objects.values_list("placed_by", "released_by").get() == (cast.operator.id, cast.operator.id)


def test_the_steps_of_the_first_release_name_nobody(cast):
    record = cast.write()
    hold = {"hold_id": str(record.id)}
    placed = hold | {"customer_id": str(record.customer_id), "customer_fingerprint": "", "record_id": None}
    with change(cast.system) as tx:
        for kind, data in (("hold", placed), ("release", hold)):
            replay(tx, Step(kind=kind, at=timezone.now(), data=data))
    assert Hold.objects.exclude(released_at=None).values_list("placed_by", "released_by").get() == (None, None)
