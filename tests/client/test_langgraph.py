"""LangGraph is imported inside the tests, since only the `peers` extra has it."""

import asyncio
import json
import random
from datetime import datetime, timedelta

import pytest

from memory_admin_client import Erased, Forbidden, HeldForReview, Invalid, MemoryAdminError
from tests.cast import marker
from tests.client.staff import ORDER, erase, only_record, records_of, wait_for_expiry
from tests.snippets import snippets

pytestmark = [pytest.mark.process, pytest.mark.peers]


@pytest.fixture
def store_of():
    from memory_admin_client.langgraph import MemoryAdminStore

    return MemoryAdminStore


@pytest.fixture
def store(store_of, memory):
    return store_of(memory)


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request, store_of, agent, model, customer):
    """One run of a new agent, which makes one tool call. Returns what the model was told."""
    from langchain.agents import create_agent
    from langchain_anthropic import ChatAnthropic
    from langmem import create_manage_memory_tool, create_search_memory_tool

    with asyncio.Runner() as loop:

        def run(tool, *, customer=customer, ttl=None, middleware=(), **arguments):
            graph = create_agent(
                ChatAnthropic(model="claude-sonnet-5-6", base_url=model.url, api_key="unused"),
                tools=[create_manage_memory_tool(("memories",)), create_search_memory_tool(("memories",))],
                store=store_of.per_run(agent, default_ttl=ttl),
                middleware=middleware,
            )
            model.will((tool, arguments))
            state = getattr(graph, request.param)({"messages": "Hello"}, {"configurable": {"customer": customer}})
            return (loop.run(state) if request.param == "ainvoke" else state)["messages"][-1].text

        yield run


def test_a_graph_remembers_across_runs_until_a_correction_an_expiry_and_an_erasure(run, operator, customer):
    def remembered(query, **options):
        return [each["value"]["content"] for each in json.loads(run("search_memory", query=query, **options))]

    run("manage_memory", content="Parcels go to the side gate")
    assert remembered("parcel gate") == ["Parcels go to the side gate"]
    assert remembered("parcel gate", customer=f"C-{marker()}") == []

    operator.correct(only_record(operator, customer)["id"], "Parcels go to the neighbour")
    assert remembered("parcel gate") == ["Parcels go to the neighbour"]

    id = run("manage_memory", content="Is away this week", ttl=60).split()[-1]
    assert remembered("away") == ["Is away this week", "Parcels go to the neighbour"]
    run("manage_memory", action="update", id=id, content="Is away this week", ttl=0.03)
    wait_for_expiry(operator, customer)
    assert remembered("away") == ["Parcels go to the neighbour"]

    erase(operator, customer)
    assert remembered("parcel gate") == []
    with pytest.raises(Erased):
        run("manage_memory", content="Parcels go to the side gate")


@pytest.mark.parametrize("run", ["invoke"], indirect=True)
def test_a_run_needs_a_customer_and_the_documented_middleware_tells_the_model_of_a_hold(run):
    with pytest.raises(ValueError, match="Name the customer"):
        run("search_memory", query="parcels", customer=None)
    exec(*snippets("docs/langgraph.md", "python", under="When a write does not take effect"), names := {})
    assert "ERROR Not saved yet" in run("manage_memory", content=ORDER, middleware=[names["tell_the_model"]])


def test_a_tool_node_can_tell_the_model_too(store):
    from langchain_core.messages import AIMessage
    from langgraph.graph import MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode
    from langmem import create_manage_memory_tool

    tools = ToolNode([create_manage_memory_tool(("memories",))], handle_tool_errors=MemoryAdminError)
    graph = StateGraph(MessagesState).add_node(tools).set_entry_point("tools").compile(store=store)
    call = {"id": "1", "name": "manage_memory", "args": {"content": ORDER}}
    assert "like an order" in graph.invoke({"messages": [AIMessage("", tool_calls=[call])]})["messages"][-1].text


def test_a_held_put_raises_and_appears_once_it_is_approved(store, operator):
    store.put(("notes",), "a", {"says": "Hello"})
    with pytest.raises(HeldForReview) as raised:
        store.put(("notes",), "a", {"says": ORDER})
    assert store.get(("notes",), "a").value == {"says": "Hello"}
    operator.approve(raised.value.written.id)
    with pytest.raises(Forbidden, match="protected_record"):
        store.delete(("notes",), "a")
    assert store.get(("notes",), "a").value == {"says": ORDER}


def test_no_kind_of_correction_leaves_the_wrong_value(store, operator, customer):
    store.put(("notes",), "a", {"gate": "side"})
    for correction, value in [
        ({"value": {"gate": "back"}}, {"gate": "back"}),
        ({"text": 'langgraph/notes/a: {"gate": "front"}'}, {"gate": "front"}),
        ({"text": "There is no gate"}, {"gate": "There is no gate"}),
        ({"value": "A door"}, {"gate": "A door"}),
    ]:
        operator.correct(only_record(operator, customer)["id"], **correction)
        assert store.get(("notes",), "a").value == value
    with pytest.raises(HeldForReview):
        store.put(("notes",), "a", {"gate": "side"})


def test_a_put_without_a_ttl_removes_the_end(store, operator, customer):
    store.put(("notes",), "a", {"n": 1}, ttl=600)
    item = store.get(("notes",), "a")
    end = datetime.fromisoformat(only_record(operator, customer)["valid_until"])
    assert timedelta(minutes=595) < end - item.updated_at <= timedelta(minutes=600)
    store.put(("notes",), "a", {"n": 1})
    assert only_record(operator, customer)["valid_until"] is None


def test_a_case_reads_its_own_item_over_the_customers(store_of, store, agent, operator, customer):
    case = store_of(agent.for_customer(customer, case="visit-1"))
    case.put(("notes",), "a", {"from": "case"})
    store.put(("notes",), "a", {"from": "customer"})
    assert [each.value for each in (case.get(("notes",), "a"), *case.search(()))] == [{"from": "case"}] * 2
    assert store.get(("notes",), "a").value == {"from": "customer"}
    case.delete(("notes",), "a")
    assert records_of(operator, customer) == []


def test_filters_and_lists_reach_past_the_first_page(store, memory):
    store.put(("old",), "a", {"n": -1})
    note = {"category": "observation", "authority": "model", "source": ("test", "1")}
    memory.write_many([note | {"key": f"langgraph/new/{n}", "value": {"n": n}} for n in range(230)])
    assert [each.key for each in store.search((), filter={"n": {"$lt": 0}})] == ["a"]
    assert store.list_namespaces() == [("new",), ("old",)]
    assert len({each.key for each in store.search(("new",), offset=20, limit=500)}) == 210


def test_the_documented_differences(store):
    for key, value in ("a", {"n": "word"}), ("b", {"n": (1, 2)}), ("c", {"n": 3}):
        store.put(("notes",), key, value, index=False)
    before = store.get(("notes",), "a")
    store.put(("notes",), "a", {"n": "word"})
    assert store.get(("notes",), "a") == before
    assert [each.value["n"] for each in store.search(())] == [3, [1, 2], "word"]
    assert [each.key for each in store.search((), query="word")] == ["a", "c", "b"]
    assert [each.key for each in store.search((), filter={"n": {"$gt": 0}})] == ["c"]
    assert (store.get(("empty",), "a"), store.list_namespaces()) == (None, [("notes",)])
    store.put(("notes",), "d", {"at": before.created_at})
    assert store.get(("notes",), "d").value == {"at": before.created_at.isoformat()}
    with pytest.raises(Invalid, match="500"):
        store.put(("notes",), "d" * 500, {})
    with pytest.raises(ValueError, match="negative"):
        store.search((), limit=-1)


LABELS = ["a", "ab", "A", "a/b", "a%2Fb", "a ", "\u00e9", "e\u0301", "快递", "x\ny", "_"]
KEYS = ["k", "K", "k ", "", "b/k", "b", "k.1", "/\u0307", "%"]
TAGS = ["red", "Red", "", None, True, 1, ["a", "b"], ["a"], {"deep": 1, "other": [2]}, {"deep": 2}]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_store_answers_as_the_in_memory_store_does(store, seed):
    from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
    from langgraph.store.memory import InMemoryStore

    pick, theirs = random.Random(seed), InMemoryStore()
    namespaces = [tuple(pick.choices(LABELS[: pick.choice([3, 11])], k=pick.randint(1, 3))) for _ in range(12)]
    addresses = [(pick.choice(namespaces), pick.choice(KEYS)) for _ in range(24)]
    numbered = seed % 2  # the other store raises on comparing an item that has no number

    def value():
        if numbered:
            return {"n": pick.choice([-1, 0, 1, 2.5, "3"]), "tag": pick.choice(TAGS)}
        contents = ["Hello", "hello ", " ", "", 'langgraph/a/k: {"a": 1}', *TAGS]
        content = {pick.choice(["content", "content", "text"]): pick.choice([*contents, "{words}", '{"a": 1}'])}
        return pick.choice([{}, {"tag": pick.choice(TAGS)}, content, {"kind": "Memory", "content": content}])

    def search():
        tag, bound = pick.choice(TAGS), pick.choice([0, 1, 2.5])
        filters = [None, {"tag": tag}, {"tag": {"$ne": tag}}, {"tag": {"$eq": tag}}, {"tag": {"deep": 1}}]
        if numbered:
            filters += [{"n": {name: bound}} for name in ("$gt", "$gte", "$lt", "$lte")]
            filters += [{"n": {"$gt": -1, "$lt": 3}, "tag": {"$ne": tag}}]
        return SearchOp(pick.choice(namespaces)[: pick.randint(0, 2)], pick.choice(filters), limit=100)

    def listing():
        def path(labels):
            return tuple("*" if pick.random() < 0.3 else label for label in labels)

        prefix, suffix = path(pick.choice(namespaces)[:2]), path(pick.choice(namespaces)[-pick.randint(1, 2) :])
        conditions = pick.sample(
            [MatchCondition("prefix", prefix), MatchCondition("suffix", suffix)], pick.randint(0, 2)
        )
        return ListNamespacesOp(tuple(conditions), pick.choice([None, 1, 2]), pick.choice([2, 100]), pick.randint(0, 1))

    def operation():
        address = pick.choice(addresses)
        kinds = [lambda: PutOp(*address, value()), lambda: PutOp(*address, None), lambda: GetOp(*address)]
        return pick.choices([*kinds, search, listing], [5, 1, 3, 3, 2])[0]()

    def plain(op, result):
        if isinstance(op, GetOp):
            return result and json.dumps([result.namespace, result.key, result.value])
        return sorted(plain(GetOp((), ""), item) for item in result) if isinstance(op, SearchOp) else result

    answered = set()
    for _ in range(130):
        ops = [operation() for _ in range(pick.choice([1, 1, 3]))]
        held = InMemoryStore()  # the same items, without the empty namespaces that a store lists once they are touched
        for op, ours in zip(ops, store.batch(ops), strict=True):
            if isinstance(op, ListNamespacesOp):
                held.batch([PutOp(each.namespace, each.key, each.value) for each in theirs.search((), limit=100)])
                assert ours == held.batch([op])[0], op
            elif not isinstance(op, PutOp):
                assert plain(op, ours) == plain(op, theirs.batch([op])[0]), op
            answered |= {type(op)} if ours else set()
        theirs.batch(ops)
    assert answered == {GetOp, SearchOp, ListNamespacesOp}
    everything = store.search((), limit=100)
    assert [each for offset in range(0, 25, 5) for each in store.search((), limit=5, offset=offset)] == everything


def test_the_reads_of_a_batch_come_before_its_puts_in_both_stores(store):
    from langgraph.store.base import GetOp, PutOp
    from langgraph.store.memory import InMemoryStore

    ops = [PutOp(("a",), "k", {"n": 1}), GetOp(("a",), "k"), PutOp(("a",), "k", {"n": 2})]
    for each in store, InMemoryStore():
        assert (each.batch(ops), each.get(("a",), "k").value) == ([None] * 3, {"n": 2})
