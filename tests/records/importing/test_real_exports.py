"""Two exports of one store, written by the tools themselves."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.records.importing.files import as_json, bring
from tests.retention.connectors.test_mem0 import mem0_app, remember

pytestmark = [pytest.mark.peers, pytest.mark.filterwarnings("ignore:Payload indexes have no effect")]


def test_agents_get_what_mem0_still_gives(cast, tmp_path, monkeypatch):
    today = timezone.now().date()
    with mem0_app("qdrant", {"path": str(tmp_path / "vectors")}, tmp_path, monkeypatch).running() as memory:

        def export(**options):
            return memory.get_all(filters={"user_id": "K-7"}, **options)

        moved = remember(memory, "Lives in Porto", user_id="K-7", infer=False)
        for text, last_day in (("Is away", today), ("Was ill", today - timedelta(days=1))):
            remember(memory, text, user_id="K-7", infer=False, expiration_date=last_day)
        assert bring(cast, as_json(export(show_expired=True)), "first.json").counts == {"accepted": 3}
        memory.update(moved, "Lives in Braga")
        bring(cast, as_json(export(show_expired=True)), "second.json")
        theirs = {(each["memory"], each["role"]) for each in export()["results"]}

    assert theirs == {("Lives in Braga", "user"), ("Is away", "user")}
    assert {(each.text, each.metadata["role"]) for each in cast.recallable("K-7")} == theirs


def test_agents_get_what_langmem_last_wrote(cast):
    langmem = pytest.importorskip("langmem")
    store = pytest.importorskip("langgraph.store.memory").InMemoryStore()
    tool = langmem.create_manage_memory_tool(("{user}", "memories"), store=store)

    def manage(user, **arguments):
        tool.invoke(arguments, {"configurable": {"user": user}})
        return as_json([each.dict() for each in store.search(())])

    manage("K-8", content="Runs a bakery")
    bring(cast, manage("K-7", content="Lives in Porto"), "first.json")
    (moved,) = store.search(("K-7",))
    bring(cast, manage("K-7", content="Lives in Braga", action="update", id=moved.key), "second.json")
    assert [[each.text for each in cast.recallable(user)] for user in ("K-7", "K-8")] == [
        ["Lives in Braga"],
        ["Runs a bakery"],
    ]
