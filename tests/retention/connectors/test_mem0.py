import json
import shutil
import sys
import uuid
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from retention.connectors import Subject
from retention.connectors.mem0 import PgvectorPoints
from retention.connectors.qdrant import Points
from tests.retention.connectors.conftest import AWKWARD_IDS, NEIGHBOURS

pytestmark = [pytest.mark.peers, pytest.mark.filterwarnings("ignore:Payload indexes have no effect")]


class Models:
    """In place of the paid models: every message is worth remembering."""

    def embed(self, text, *_, **__):
        return [1.0, float(len(text))]

    def embed_batch(self, texts, *_, **__):
        return [self.embed(text) for text in texts]

    def generate_response(self, **_):
        return json.dumps({"memory": [{"id": "0", "text": f"A memory {uuid.uuid4()}"}]})


@pytest.fixture(params=["qdrant", pytest.param("pgvector", marks=pytest.mark.services)])
def app(request, tmp_path, monkeypatch):
    if request.param == "qdrant":
        return mem0_app("qdrant", {"path": str(tmp_path / "vectors")}, tmp_path, monkeypatch)
    return mem0_app("pgvector", {"url": request.getfixturevalue("postgres_url")}, tmp_path, monkeypatch)


def mem0_app(provider, where, tmp_path, monkeypatch):
    """An application that uses mem0. Qdrant's local folder admits one client at a time, so it opens and closes."""
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    mem0 = pytest.importorskip("mem0")
    monkeypatch.setitem(sys.modules, "fastembed", None)  # with it, mem0 downloads a model for keyword search
    for factory in ("EmbedderFactory", "LlmFactory"):
        monkeypatch.setattr(f"mem0.memory.main.{factory}.create", lambda *_: Models())
    store = {**where, "on_disk": True} if provider == "qdrant" else {"connection_string": where["url"]}
    history = str(tmp_path / "history.db")
    vectors = {"provider": provider, "config": {**store, "embedding_model_dims": 2}}

    @contextmanager
    def running():
        memory = mem0.Memory.from_config({"vector_store": vectors, "history_db_path": history})
        memory.db.connection.execute("PRAGMA synchronous=OFF")
        yield memory
        getattr(memory.vector_store, "client", memory).close()
        memory.close()

    return SimpleNamespace(running=running, entry={"vector_store": provider, "history": history, **where})


def remember(memory, text, **options):
    return memory.add(text, **options)["results"][0]["id"]


def test_vectors_history_and_messages_go_and_an_id_matches_only_itself(app, declare, erase):
    with app.running() as memory:
        ids = {
            who: remember(memory, f"Said by <{who}>", user_id=who, agent_id="C-1") for who in AWKWARD_IDS + NEIGHBOURS
        }
        for id_ in ids.values():
            memory.update(id_, "Changed since")
            assert len(memory.history(id_)) == 2
    declare("mem0", **app.entry).probe()

    for who in AWKWARD_IDS:
        copy = erase(who)
        assert (copy.status, copy.found, copy.remaining) == ("done", 4, 0), who

    with app.running() as memory:
        assert [who for who, id_ in ids.items() if memory.history(id_)] == NEIGHBOURS
        assert [who for who in ids if memory.get_all(filters={"user_id": who})["results"]] == NEIGHBOURS
        messages = memory.db.connection.execute("SELECT content FROM messages ORDER BY rowid").fetchall()
        assert messages == [(f"Said by <{who}>",) for who in NEIGHBOURS]


def test_what_mem0_deleted_earlier_goes_where_its_owner_is_known(app, declare, erase, tmp_path):
    with app.running() as memory:
        named = remember(memory, [{"role": "user", "name": "C-1", "content": "PUDO-17"}], user_id="C-1", infer=False)
        linked = remember(memory, "Lives in Dammam", user_id="C-1", infer=False)
        memory._upsert_entity("Dammam", "GPE", linked, {"user_id": "C-1"})  # as `add` does where spaCy is installed
        ownerless = remember(memory, "Likes tea", user_id="C-1", infer=False)
    with app.running() as memory:
        memory.delete_all(user_id="C-1")
        assert all(memory.history(each) for each in (named, linked, ownerless))
    declare("mem0", **app.entry)

    assert "deleted earlier (1 in all)" in erase("C-1").caveat

    with app.running() as memory:
        assert [bool(memory.history(each)) for each in (named, linked, ownerless)] == [False, False, True]
        assert memory._existing_entities_by_text({"user_id": "C-1"}) == {}
    assert b"Dammam" not in (tmp_path / "history.db").read_bytes()


def test_the_history_of_all_deleted_memories_goes_if_the_deployer_says_so(app, declare, erase):
    with app.running() as memory:
        deleted = remember(memory, "Likes tea", user_id="C-1", infer=False)
        kept = remember(memory, "Likes coffee", user_id="C-2", infer=False)
        memory.delete(deleted)
        assert memory.history(deleted)
    declare("mem0", **app.entry, purge_deleted_history=True)
    assert "deleted earlier" not in erase("C-1").caveat
    with app.running() as memory:
        assert (memory.history(deleted), len(memory.history(kept))) == ([], 1)


def test_a_run_that_dies_before_the_vectors_leaves_nothing_out_of_reach(app, declare, erase, monkeypatch):
    monkeypatch.setattr("retention.connectors.qdrant.PAGE", 10)
    with app.running() as memory:
        ids = [remember(memory, f"Note {number}", user_id="C-1", infer=False) for number in range(25)]
    connector = declare("mem0", **app.entry)
    with monkeypatch.context() as dying:
        for collection in (Points, PgvectorPoints):
            dying.setattr(collection, "delete", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            connector.delete(Subject(("C-1",)))
    assert erase("C-1").found == 25
    with app.running() as memory:
        assert not any(memory.history(id_) or memory.get(id_) for id_ in ids)


def test_a_history_file_that_lacks_the_memories_fails_and_keeps_the_way_to_the_right_one(
    app, declare, erase, tmp_path, settings
):
    with app.running() as memory:
        remember(memory, "Likes tea", user_id="C-1", infer=False)
        shutil.copy(tmp_path / "history.db", tmp_path / "older.db")
        id_ = remember(memory, "Lives in Dammam", user_id="C-1", infer=False)
    declare("mem0", **app.entry | {"history": tmp_path / "older.db"})
    assert erase("C-1").fault == "no_history"

    settings.CONNECTORS_FILE.unlink()
    declare("mem0", **app.entry)
    assert erase("C-1").found == 4
    with app.running() as memory:
        assert memory.history(id_) == []


@pytest.mark.parametrize("field", ["agent_id", "run_id"])
def test_the_wrong_field_is_not_believed(app, declare, erase, field):
    with app.running() as memory:
        remember(memory, "Likes tea", user_id="C-1", agent_id="support", infer=False)
    declare("mem0", **app.entry, field=field)
    assert (erase("C-1").fault, erase("C-2").status) == ("no_match", "done")
