from records.customers.index import index_again
from records.customers.search import search_customers
from records.models import Customer
from tests.benchmarks.names.crowd import OWN_PAIRS, places, read_pairs, store_crowd


def test_customers_that_were_stored_without_keys_are_found_once_indexed(cast):
    stored = Customer.objects.create(workspace=cast.workspace, external_id="C-1", name="عمر", phones=["۰۹۱۲۳۴۵۶۷۸۹"])
    assert not search_customers(cast.workspace, "Omar")
    index_again(Customer.objects.all())
    for typed in ("Omar", "+98 912 345 6789"):
        assert list(search_customers(cast.workspace, typed)) == [stored]


def test_names_are_found_in_a_crowd_of_similar_ones(cast):
    pairs = read_pairs(OWN_PAIRS)[::8]
    store_crowd(cast.workspace, pairs, 300)
    for both in (pairs, [each[::-1] for each in pairs]):
        assert [typed for _, typed, place, _ in places(cast.workspace, both) if not 1 <= place <= 3] == []
