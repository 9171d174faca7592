"""What a team relies on when it swaps LangGraph's store, or Claude's files, for ours."""

import asyncio
import json
from datetime import UTC, date, datetime, timedelta

import pytest

from memory_admin_client import Forbidden
from records.models import Access, Record
from tests.cast import days, marker
from tests.client.in_process import client_of
from tests.client.test_claude import NOTES, commands_of
from tests.records.importing.files import as_json, bring

pytestmark = pytest.mark.peers
HOME = ("memories", "C-1")
OTHERS, OTHERS_FILE = ("memory_admin",), "/memories/on-record-about-this-customer.txt"
PEANUTS = {"kind": "Memory", "content": {"content": "Allergic to peanuts"}}


@pytest.fixture
def store_of():
    from memory_admin_client.langgraph import MemoryAdminStore

    return MemoryAdminStore


@pytest.fixture
def store(api, store_of):
    return store_of(client_of(api.agent).for_customer("C-1"))


@pytest.fixture
def command(api):
    return commands_of(client_of(api.agent).for_customer("C-1"))


@pytest.fixture
def manager_of(model):
    from langchain_anthropic import ChatAnthropic
    from langmem import create_memory_store_manager

    chat = ChatAnthropic(model="claude-sonnet-5-6", base_url=model.url, api_key="unused")
    return lambda **options: create_memory_store_manager(chat, namespace=("memories", "{customer}"), **options)


def saying(words):
    return {"messages": [{"role": "user", "content": words}]}


def everything(store):
    return {(each.namespace, each.key): each.value for each in store.search((), limit=100)}


@pytest.mark.process
def test_a_graph_and_langmems_manager_go_on_with_their_imported_items(
    server, agent, customer, store_of, manager_of, model, tmp_path
):
    from langgraph.graph import MessagesState, StateGraph
    from langgraph.store.memory import InMemoryStore

    config, theirs = {"configurable": {"customer": customer}}, InMemoryStore()

    def converse(store, words, *turns):
        def count(state, *, store):
            visits = store.get(("visits", customer), "count")
            store.put(("visits", customer), "count", {"n": visits.value["n"] + 1 if visits else 1})

        def reflect(state):
            manager_of(default="Nothing is known yet").invoke(state)

        graph = StateGraph(MessagesState).add_sequence([count, reflect]).set_entry_point("count")
        model.will(*turns)
        graph.compile(store=store).invoke(saying(words), config)
        return json.dumps(model.requests)

    converse(theirs, "I cycle", ("Memory", {"content": "Cycles to the shop"}))
    theirs.put(("memories", customer), "default", PEANUTS)
    for number, value in enumerate([{}, {"content": " padded\n"}, {"text": "42"}, {"tags": ["快递"], "at": None}]):
        theirs.put(("e\u0301/%", customer, "deep"), f"{number}/x ", value)
    export = tmp_path / "items.json"
    export.write_text(json.dumps([each.dict() for each in theirs.search((), limit=100)]))
    server.installation.run("import_records", str(export), "--workspace", "northwind", "--namespace-label", "2")

    ours = store_of(agent.for_customer(customer))
    assert len(everything(ours)) == 7
    assert [ours.get(*address) for address in everything(theirs)] == theirs.search((), limit=100)
    assert ours.list_namespaces() == theirs.list_namespaces()
    for store in theirs, store_of.per_run(agent):
        heard = converse(store, "Good morning")
        assert ("Allergic to peanuts" in heard, "Cycles to the shop" in heard) == (True, True)
    assert everything(ours) == everything(theirs)
    assert ours.get(("visits", customer), "count").value == {"n": 2}


@pytest.mark.process
@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_langmems_manager_keeps_an_item_that_shares_no_word_also_once_it_is_corrected(
    agent, memory, operator, customer, store_of, manager_of, model, how
):
    manager = manager_of(store=store_of(memory), default="Nothing is known yet")
    config = {"configurable": {"customer": customer}}
    manager.put("default", PEANUTS, config=config)
    for words in "Allergic to peanuts", "Allergic to walnuts":
        if words.endswith("walnuts"):
            operator.correct(memory.recall().records[0].id, words)
        done = getattr(manager, how)(saying("Good morning"), config)
        assert (asyncio.run(done) if how == "ainvoke" else done) == []
        assert words in json.dumps(model.requests[-1])
        assert manager.get("default", config=config).value.content == words


@pytest.mark.process
def test_per_run_serves_langmems_manager_outside_a_graph(agent, store_of, manager_of, model):
    store = store_of.per_run(agent)
    manager = manager_of(store=store)

    async def remember(config):
        with store.for_run(config):
            await manager.aput("name", {"kind": "Memory", "content": {"content": str(config)}}, config=config)
            return await manager.asearch(config=config)

    async def both():
        return await asyncio.gather(*map(remember, configs))

    configs = [{"configurable": {"customer": f"C-{marker()}"}} for _ in range(2)]
    assert [[each.value.content for each in found] for found in asyncio.run(both())] == [[str(c)] for c in configs]
    model.will(("Memory", {"content": "Cycles to the shop"}))
    with store.for_run(configs[0]):
        manager.invoke(saying("I cycle"), configs[0])
        assert len(store.search(())) == 2
    with pytest.raises(ValueError, match="for_run"):
        store.search(())


@pytest.mark.process
@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
@pytest.mark.parametrize("around", [None, "C-other"])
def test_per_run_serves_the_customer_in_the_config_that_langmems_manager_is_given(
    agent, customer, store_of, manager_of, model, how, around
):
    store = store_of.per_run(agent)
    manager = manager_of(store=store, default="Nothing is known yet")
    config = {"configurable": {"customer": customer, "purpose": "billing"}}
    model.will(("Memory", {"content": "Cycles to the shop"}))
    with store.for_run({"configurable": {"customer": around}}):
        done = getattr(manager, how)(saying("I cycle"), config)
        assert asyncio.run(done) if how == "ainvoke" else done
        assert len(manager.search(config=config)) == 2
    kept = agent.for_customer(customer, purpose="billing").recall().records
    assert {(each.text, each.purpose) for each in kept} == {
        ("Cycles to the shop", "billing"),
        ("Nothing is known yet", "billing"),
    }
    with pytest.raises(ValueError, match="Name the customer"):
        store.search(())


def test_a_search_ranks_and_then_fills_up_with_the_rest(store):
    for key, words in enumerate(["Side gate for parcels", "Has a gate", "Has a dog", "Has a cat"]):
        store.put(HOME, str(key), {"content": words})
    found = store.search(HOME, query="parcels gate")
    assert [each.key for each in found] == ["0", "1", "3", "2"]
    assert found[0].score > found[1].score > found[2].score == found[3].score == 0
    assert [store.search(HOME, query="parcels gate", limit=1, offset=at)[0] for at in range(4)] == found
    assert {each.score for each in store.search(HOME)} == {None}


@pytest.mark.parametrize("padding", ["so then " * 5000, " ".join(f"字{n}" for n in range(5000)), "\0 \ud800"])
def test_any_conversation_will_do_as_a_query(store, padding):
    store.put(HOME, "a", {"content": "Has a gate"})
    store.put(HOME, "b", {"content": "Has a dog"})
    assert [each.key for each in store.search(HOME, query=f"{padding} gate {padding}")] == ["a", "b"]


def test_filters_order_times_and_words(store):
    noon = datetime(2031, 3, 4, 12, tzinfo=UTC)
    for key, at in {"noon": noon, "earlier": "2031-03-04T13:00+02:00", "day": "2031-03-05", "number": 7}.items():
        store.put(HOME, key, {"at": at, "name": key})

    def keys(**conditions):
        return {each.key for each in store.search(HOME, filter=conditions)}

    assert keys(at={"$gte": "2031-03-04T12:00:00Z"}) == keys(at={"$gte": noon}) == {"noon", "day"}
    assert keys(at={"$lt": "2031-03-05"}) == keys(at={"$lt": date(2031, 3, 5)}) == {"noon", "earlier"}
    assert (keys(at=noon), keys(at={"$gt": 5}), keys(name={"$lt": "e"})) == ({"noon"}, {"number"}, {"day"})


@pytest.mark.parametrize("read", ["get", "search", "by default"])
def test_a_read_can_extend_a_ttl_but_not_a_records_age(api, store_of, time_machine, read):
    store = store_of(client_of(api.agent).for_customer("C-1"), **{"refresh_on_read": True} if " " in read else {})
    reads = {
        "get": lambda: store.get(HOME, "a", refresh_ttl=True),
        "search": lambda: store.search(HOME, refresh_ttl=True),
        "by default": lambda: store.get(HOME, "a"),
    }
    time_machine.move_to(start := days(0), tick=False)
    store.put(HOME, "a", PEANUTS, ttl=60)
    before = store.get(HOME, "a")
    for _ in range(2):
        time_machine.shift(timedelta(minutes=40))
        assert reads[read]()
        assert reads[read]()
    assert [each.stored_at for each in Record.objects.all()] == [start] * 3
    time_machine.shift(timedelta(minutes=59))
    assert store.get(HOME, "a", refresh_ttl=False) == before
    time_machine.shift(timedelta(minutes=2))
    assert not reads[read]()
    store.put(HOME, "a", PEANUTS, ttl=60)
    assert reads[read]()


def test_a_read_extends_nothing_that_staff_settled_or_that_the_reader_may_not_change(
    api, store_of, store, time_machine
):
    for key in "ab":
        store.put(HOME, key, PEANUTS, ttl=60)
    api.operator.post(f"/records/{api.agent.recall()[0]['id']}/correct", {"text": "Likes peanuts"}, 201)
    time_machine.move_to(days(0) + timedelta(minutes=30))
    assert store.get(HOME, "b", refresh_ttl=True)
    assert store_of(client_of(api.agent.token("C-1", read_only=True))).get(HOME, "a", refresh_ttl=True)
    assert Record.objects.count() == 3


@pytest.mark.parametrize("written_by", ["store", "import", "first release"])
@pytest.mark.parametrize(
    ("value", "corrected"),
    [
        (PEANUTS, {"kind": "Memory", "content": {"content": "WORDS"}}),
        ({"text": "Peanuts"}, {"text": "WORDS"}),
        ({"content": {"allergy": "peanuts"}}, {"content": {"allergy": "WORDS"}}),
        (
            {"kind": "Diet", "content": {"avoids": "peanuts", "tags": ["nut"]}},
            {"kind": "Diet", "content": {"avoids": "WORDS", "tags": []}},
        ),
    ],
)
def test_new_words_from_staff_keep_an_items_shape(api, cast, store, written_by, value, corrected):
    key = "langgraph/memories/C-1/a"
    if written_by == "store":
        store.put(HOME, "a", value)
    elif written_by == "import":
        bring(cast, as_json([{"namespace": HOME, "key": "a", "value": value}]), "items.json", namespace_label=2)
    else:
        api.agent.write(authority="model", key=key, value=value, metadata={"format": 1})
    assert store.get(HOME, "a").value == value
    for words, is_correction in ("Walnuts", True), ("Almonds", False), ("Pecans", True):
        if is_correction:
            api.operator.post(f"/records/{api.agent.recall()[0]['id']}/correct", {"text": words}, 201)
        else:
            api.operator.write(authority="staff", key=key, text=words)
        assert store.get(HOME, "a").value == json.loads(json.dumps(corrected).replace("WORDS", words))


def test_a_corrected_value_stays_in_langmems_wrapper(api, store):
    store.put(HOME, "a", {"kind": "Diet", "content": {"avoids": "peanuts", "since": 2020}})
    diet = {"kind": "Diet", "content": {"avoids": "walnuts", "since": 2021}}
    for correction in {"value": diet["content"]}, {"text": json.dumps(diet)}, {"value": diet}:
        api.operator.post(f"/records/{api.agent.recall()[0]['id']}/correct", correction, 201)
        assert store.get(HOME, "a").value == diet


def test_an_item_that_was_imported_under_another_category_is_read_and_changed(cast, store):
    items = as_json([{"namespace": HOME, "key": "a", "value": PEANUTS}])
    bring(cast, items, "items.json", namespace_label=2, category="fact", authority="system")
    assert everything(store) == {(HOME, "a"): PEANUTS}


@pytest.fixture
def on_record(api):
    """The texts that an adapter has to show, among records that it must not."""
    api.source.write(category="fact", authority="system", key="window", value="09:00")
    api.agent.write(key="window", text="Afternoons seem better")
    api.operator.write(category="preference", authority="staff", text="Allergic to peanuts\nand walnuts")
    api.agent.write(category="task_state", key="call/pay", value={"done": True})
    api.agent.write(category="fact", text="Waits for review")
    api.agent.write(purpose="marketing"), api.agent.write(case="visit-1"), api.agent.write("C-2")
    api.source.write(None, authority="system")
    return ["Allergic to peanuts\nand walnuts", "window: 09:00"]


def test_a_graph_reads_the_customers_other_records(api, store, on_record):
    store.put(HOME, "a", {"content": "Has a dog"})
    found = store.search(OTHERS)
    assert [each.value["content"] for each in found] == on_record
    assert [store.get(OTHERS, each.key).value for each in found] == [each.value for each in found]
    assert store.get(OTHERS, "window").value["value"] == "09:00"
    assert [store.get(OTHERS, key) for key in ("call/pay", "langgraph/memories/C-1/a", "")] == [None] * 3
    assert [each.key for each in store.search(OTHERS, filter={"authority": "system"})] == ["window"]
    assert [each.namespace for each in store.search((), query="peanuts")] == [OTHERS, HOME, OTHERS]
    assert (store.list_namespaces(), store.list_namespaces(prefix=HOME)) == ([HOME, OTHERS], [HOME])
    for change in lambda: store.put(OTHERS, "window", {}), lambda: store.delete(OTHERS, "window"):
        with pytest.raises(Forbidden, match="read-only"):
            change()


def test_claude_reads_the_customers_other_records(command, on_record):
    command("create", file_text="Has a dog")
    assert command("view", "/memories").endswith(f"\t{OTHERS_FILE}")
    lines = [line.partition("\t")[2] for line in command("view", OTHERS_FILE).splitlines()[2:]]
    assert [json.loads(line).get("text") or json.loads(line)["value"] for line in lines] == [on_record[0], "09:00"]
    count = Record.objects.count()
    for reply in [
        command("create", OTHERS_FILE, file_text="x"),
        command("create", f"{OTHERS_FILE}/a", file_text="x"),
        command("str_replace", OTHERS_FILE, old_str="peanuts", new_str="x"),
        command("insert", OTHERS_FILE, insert_line=0, insert_text="x"),
        command("delete", OTHERS_FILE),
        command("rename", OTHERS_FILE, new_path="/memories/b"),
        command("rename", new_path=OTHERS_FILE),
    ]:
        assert "read-only" in reply
    assert Record.objects.count() == count


def test_listing_claudes_files_does_not_recall_every_other_record(api, command):
    for _ in range(3):
        api.agent.write()
    assert OTHERS_FILE in command("view", "/memories")
    assert sum(len(each.record_ids.split()) for each in Access.objects.all()) == 1


def test_a_full_file_of_other_records_keeps_what_staff_said(api, command):
    api.operator.write(authority="staff", text="Allergic to peanuts")
    for number in range(3):
        api.agent.write(text=f"{number} " + "word " * 5000)
    shown = command("view", OTHERS_FILE).splitlines()
    assert ("Allergic to peanuts" in shown[2], len(shown), shown[-1].endswith("did not fit.")) == (True, 6, True)


def test_claudes_commands_as_the_model_sends_them(command):
    command("create", file_text="one two three\nfour")
    assert command("str_replace", old_str="one", new_string="1").startswith("ERROR")
    command("str_replace", old_str="one ")
    command("str_replace", old_str=" three", new_str=None)
    for nothing in [], None, "", "[]", "null":
        assert command("view", NOTES, view_range=nothing).endswith(":\n     1\ttwo\n     2\tfour")
    assert command("view", view_range="[2, -1]").endswith(":\n     2\tfour")
