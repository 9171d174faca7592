from records.recall.nearest import near_copies, nearest, scope_of
from tests.records.recall.shortcuts import remember


def test_the_nearest_are_the_same_customers_other_records(cast):
    notes = "Prefers morning deliveries", "Prefers evening deliveries", "Two deliveries came late in May", "Has a dog"
    morning, evening, late, _ = remember(cast, *notes)
    remember(cast, "Prefers morning deliveries", customer="C-2")
    assert nearest(morning, scope_of(morning)) == [evening, late]
    assert nearest("morning deliveries", scope_of(morning), limit=1) == [morning]
    assert near_copies(morning) == [evening]
