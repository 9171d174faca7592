from contextlib import closing

import pytest

from records.actor import Actor
from records.models import Customer
from retention.connectors.calls import try_connector
from tests.retention.connectors.conftest import AWKWARD_IDS, NEIGHBOURS
from tests.retention.connectors.servers import QdrantRoutes, serving

pytestmark = [pytest.mark.peers, pytest.mark.filterwarnings("ignore:Api key is used with an insecure")]


@pytest.fixture
def qdrant():
    return pytest.importorskip("qdrant_client")


def fill(qdrant, client, owners):
    models = qdrant.models
    client.create_collection("notes", models.VectorParams(size=2, distance=models.Distance.COSINE))
    points = [models.PointStruct(id=n, vector=[1, n], payload={"meta": {"user": who}}) for n, who in enumerate(owners)]
    client.upsert("notes", points)


def owners_in(client):
    return [point.payload["meta"]["user"] for point in client.scroll("notes", limit=100)[0]]


@pytest.fixture
def server(qdrant):
    with serving(QdrantRoutes) as server:
        server.store = qdrant.QdrantClient(":memory:")
        server.entry = {"url": server.url, "api_key": "open", "collection": "notes", "field": "meta.user"}
        yield server


def test_an_id_matches_only_itself(qdrant, tmp_path, declare, each_id_matches_only_itself):
    folder = str(tmp_path / "qdrant")
    with closing(qdrant.QdrantClient(path=folder)) as client:
        fill(qdrant, client, (AWKWARD_IDS + NEIGHBOURS) * 2)
    declare("qdrant", path=folder, collection="notes", field="meta.user").probe()

    def owners():
        with closing(qdrant.QdrantClient(path=folder)) as client:
            return owners_in(client)

    each_id_matches_only_itself(owners, 2)


def test_over_http_an_id_matches_as_text_or_as_a_number(qdrant, server, declare, erase):
    fill(qdrant, server.store, [7, "7", "07", 70])
    declare("qdrant", **server.entry).probe()
    assert erase("7").found == 2
    assert owners_in(server.store) == ["07", 70]


@pytest.mark.parametrize(
    ("mistake", "fault"),
    [({"api_key": "shut"}, "denied"), ({"collection": "note"}, "not_found"), ({"field": "user"}, "not_found")],
)
def test_a_test_finds_a_wrong_setting(qdrant, server, declare, shop, mistake, fault):
    fill(qdrant, server.store, ["C-1"])
    declare("qdrant", **server.entry | mistake)
    assert try_connector("qdrant", actor=Actor.system(shop)).health.fault == fault


@pytest.mark.parametrize("number", [1234567890123456789, -5, -(2**63)])
def test_a_whole_number_of_any_size_and_sign_goes(qdrant, server, declare, erase, number):
    fill(qdrant, server.store, [number, number + 1, -number - 1])
    declare("qdrant", **server.entry)
    copy = erase(str(number))
    assert (copy.status, owners_in(server.store)) == ("done", [number + 1, -number - 1])


@pytest.mark.parametrize(
    ("stored", "erased", "known"), [(417, "00417", "x"), (417, "417", "00417"), (10**19 - 1, "9" * 19, "x")]
)
def test_a_number_that_cannot_be_asked_for_is_left_to_a_person(
    qdrant, server, declare, erase, shop, stored, erased, known
):
    Customer.objects.create(workspace=shop, external_id=known)
    fill(qdrant, server.store, [stored])
    declare("qdrant", **server.entry)
    assert (erase(erased).fault, owners_in(server.store)) == ("bad_id", [stored])


@pytest.mark.parametrize("field", ["user", "meta"])
def test_a_field_that_holds_no_ids_is_not_believed(qdrant, server, declare, erase, field):
    fill(qdrant, server.store, ["C-1"])
    declare("qdrant", **server.entry | {"field": field})
    assert erase("C-1").fault == "no_match"


def test_a_point_that_lists_others_too_is_left_to_a_person(qdrant, server, declare, erase):
    fill(qdrant, server.store, ["ann", ["ann"], ["ann", "bob"]])
    declare("qdrant", **server.entry)
    copy = erase("ann")
    assert owners_in(server.store) == [["ann", "bob"]]
    assert (copy.found, copy.fault) == (2, "bad_id")
