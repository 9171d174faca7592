import pytest

from records.models import Customer
from tests.retention.connectors.conftest import AWKWARD_IDS, NEIGHBOURS

pytestmark = [pytest.mark.services, pytest.mark.peers]


@pytest.fixture
def store(postgres_url):
    postgres = pytest.importorskip("langgraph.store.postgres")
    index = {"dims": 2, "embed": lambda texts: [[1.0, float(len(text))] for text in texts]}
    with postgres.PostgresStore.from_conn_string(postgres_url, index=index) as store:
        store.setup()
        yield store


def test_an_id_matches_only_itself_and_takes_its_vectors(store, postgres_url, declare, each_id_matches_only_itself):
    for id_ in AWKWARD_IDS + NEIGHBOURS:
        store.put(("memories", id_), "language", {"content": "Arabic"})
        store.put(("memories", id_, "orders"), "delivery", {"content": "Courier"})
    store.put(("manuals", "C-1"), "model", {"content": "A product that is also called C-1"})
    declare("langgraph", url=postgres_url, namespace=["memories", "{customer}"]).probe()

    each_id_matches_only_itself(lambda: [item.namespace[1] for item in store.search(("memories",), limit=100)], 2)

    assert store.get(("manuals", "C-1"), "model")
    assert store.conn.execute("SELECT count(*) FROM store_vectors").fetchone()["count"] == 2 * len(NEIGHBOURS) + 1


def test_an_id_with_a_dot_does_not_reach_into_another_namespace(store, postgres_url, declare, erase):
    store.put(("memories", "ava", "orders"), "delivery", {"content": "Courier"})
    declare("langgraph", url=postgres_url, namespace=["memories", "{customer}"])
    copy = erase("ava.orders")
    assert (copy.fault, copy.can_be_confirmed) == ("bad_id", True)
    assert store.get(("memories", "ava", "orders"), "delivery")


def test_wildcards_and_an_applications_own_spelling_of_dots(store, postgres_url, declare, erase):
    for agent in ("sales", "support"):
        store.put((agent, "user-ava@example,com"), "language", {"content": "Arabic"})
    declare("langgraph", url=postgres_url, namespace=["*", "user-{customer}"], replace_dots_with=",")
    assert erase("ava@example.com").found == 2
    assert store.list_namespaces() == []


@pytest.mark.parametrize(
    ("erased", "known"), [("ann.lee", "ann_lee"), ("ann_lee", "ann.lee"), ("ann.lee", "bo_ek"), ("ann_lee", "bo.ek")]
)
def test_a_spelling_that_two_ids_may_share_is_left_to_a_person(
    store, postgres_url, declare, erase, shop, erased, known
):
    Customer.objects.create(workspace=shop, external_id=known)
    for label in ("ann_lee", "7"):
        store.put(("memories", label), "language", {"content": "Arabic"})
    declare("langgraph", url=postgres_url, namespace=["memories", "{customer}"], replace_dots_with="_")
    assert erase(erased, "7").fault == "bad_id"
    assert store.list_namespaces() == [("memories", "ann_lee")]
    assert erase("cy.do_e").status == "done"  # nothing is there, whoever's it would be


@pytest.mark.parametrize(
    "namespace",
    [
        ["{customer}", "memories"],
        ["memory", "{customer}"],
        ["{customer}"],
        ["*", "*", "{customer}"],
        ["*", "u-{customer}"],
    ],
)
def test_a_namespace_that_misses_the_customer_is_not_believed(store, postgres_url, declare, erase, namespace):
    store.put(("memories", "C-1"), "language", {"content": "Arabic"})
    declare("langgraph", url=postgres_url, namespace=namespace)
    assert (erase("C-1").fault, erase("C-2").status) == ("no_match", "done")
