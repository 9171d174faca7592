"""The same odd ids and their look-alikes, for each kind in `KINDS`. A new kind needs a fixture here, named after it.

A fixture declares an empty store. It gives `put(id)`, which writes as an application would, and `owners()`.
"""

from contextlib import closing
from types import SimpleNamespace

import psycopg
import pytest
import redis

from records.models import Customer
from retention.connectors.config import KINDS
from tests.installation import scratch_redis
from tests.retention.connectors.servers import SECRET, Receiver, serving
from tests.retention.connectors.test_langgraph import store  # noqa: F401
from tests.retention.connectors.test_mem0 import mem0_app

pytestmark = [pytest.mark.services, pytest.mark.peers]

UUID = "0b9f6c1e-5d2a-4c7b-8e3f-a1b2c3d4e5f6"
LOOK_ALIKES = {
    "C-1": ["C-10", "c-1"],
    "C_2": ["CX2"],
    "D%": ["D1"],
    "E*": ["E1"],
    "F[1]": ["F1"],
    "O'Brien": ["O"],
    'say"x\\': ["say"],
    "g&user_id=h": ["g", "h"],
    "عميل": ["عميلة"],
    "00417": ["417"],
    "-5": ["5"],
    "7": ["42:7", "7:42", "7.0"],
    "i:j": ["i", "j"],
    "ann.lee": ["ann_lee", "ann"],
    "bo_ek": ["bo.ek"],
    "1234567890123456789": ["1234567890123456788"],
    UUID.upper(): [UUID],
}
OTHERS = [each for alike in LOOK_ALIKES.values() for each in alike]
PLAIN = {"C-1", "D%", "E*", "F[1]", "O'Brien", 'say"x\\', "عميل", "-5", "1234567890123456789"}  # need no person


@pytest.fixture
def sql_store(postgres_url, declare):
    with psycopg.connect(postgres_url, autocommit=True) as crm:
        crm.execute("CREATE TABLE notes (owner text)")
        declare("sql", url=postgres_url, table="notes", column="owner")
        yield SimpleNamespace(
            put=lambda id_: crm.execute("INSERT INTO notes VALUES (%s)", [id_]),
            owners=lambda: {owner for (owner,) in crm.execute("SELECT owner FROM notes")},
        )


@pytest.fixture
def langgraph_store(store, postgres_url, declare):  # noqa: F811
    declare("langgraph", url=postgres_url, namespace=["memories", "{customer}"], replace_dots_with="_")
    return SimpleNamespace(
        put=lambda id_: store.put(("memories", id_.replace(".", "_")), id_, {"content": "Hello"}),
        owners=lambda: {item.key for item in store.search(("memories",), limit=100)},
    )


@pytest.fixture
def mem0_store(postgres_url, tmp_path, monkeypatch, declare):
    app = mem0_app("pgvector", {"url": postgres_url}, tmp_path, monkeypatch)
    with app.running() as memory:
        memory.get_all(filters={"user_id": "nobody"})  # which makes its table
        declare("mem0", **app.entry)
        yield SimpleNamespace(
            put=lambda id_: memory.add("Hello", user_id=id_, infer=False),
            owners=lambda: {
                each for each in (*LOOK_ALIKES, *OTHERS) if memory.get_all(filters={"user_id": each})["results"]
            },
        )


@pytest.fixture
def qdrant_store(tmp_path, declare):
    qdrant = pytest.importorskip("qdrant_client")

    def opened():
        return closing(qdrant.QdrantClient(path=str(tmp_path / "qdrant")))

    def put(id_):
        payload = {"user": int(id_) if id_.lstrip("-").isdecimal() else id_, "written_for": id_}
        with opened() as client:
            client.upsert(
                "notes", [qdrant.models.PointStruct(id=client.count("notes").count, vector=[1], payload=payload)]
            )

    def owners():
        with opened() as client:
            return {point.payload["written_for"] for point in client.scroll("notes", limit=100)[0]}

    with opened() as client:
        client.create_collection("notes", qdrant.models.VectorParams(size=1, distance="Dot"))
    declare("qdrant", path=tmp_path / "qdrant", collection="notes", field="user")
    return SimpleNamespace(put=put, owners=owners)


@pytest.fixture
def redis_store(tmp_path, declare):
    with scratch_redis(tmp_path) as url, redis.Redis.from_url(url, decode_responses=True) as cache:
        declare("redis", url=url, keys=["app:*:{customer}:*"])
        yield SimpleNamespace(
            put=lambda id_: cache.set(f"app:chat:{id_}:log", id_), owners=lambda: set(map(cache.get, cache.keys()))
        )


@pytest.fixture
def webhook_store(declare):
    written = set()

    def put(id_):
        written.add(id_)
        server.messages.clear()

    def owners():
        return written - {id_ for each in server.messages for id_ in each["data"]["customers"]}

    with serving(Receiver) as server:
        server.messages, server.status = [], 204
        declare("webhook", url=server.url, secret=SECRET)
        yield SimpleNamespace(put=put, owners=owners)


@pytest.fixture
def manual_store(declare):
    folders = set()
    declare("manual", instructions="Shred the folder.")
    return SimpleNamespace(put=folders.add, owners=lambda: folders)


@pytest.mark.parametrize("kind", KINDS)
def test_each_id_is_deleted_or_reported_and_no_look_alike_is_touched(request, kind, shop, erase):
    copy_ = request.getfixturevalue(f"{kind}_store")
    nobody = "manual" if KINDS[kind].is_manual else "done"
    assert [erase(id_).status for id_ in ("C-1", "a.b:c")] == [nobody, nobody]  # from an empty store
    for id_ in (*LOOK_ALIKES, *OTHERS):
        copy_.put(id_)
    assert copy_.owners() == {*LOOK_ALIKES, *OTHERS}
    # Most of the look-alikes are known only to the store.
    for id_ in ("42:7", "ann_lee", "7.0", "417"):
        Customer.objects.create(workspace=shop, external_id=id_)

    copies = {id_: erase(id_) for id_ in LOOK_ALIKES}

    left, reported = copy_.owners(), {id_ for id_, copy in copies.items() if copy.can_be_confirmed}
    assert set(OTHERS) - left == set()
    assert left - set(OTHERS) <= reported
    assert KINDS[kind].is_manual or {copies[id_].status for id_ in PLAIN} == {"done"}
    assert erase("nobody").status == nobody
