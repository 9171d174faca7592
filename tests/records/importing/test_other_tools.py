"""Other memory tools' exports, in the shapes that those tools write."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from records.errors import Invalid
from tests.records.importing.files import as_csv, as_json, as_jsonl, bring, stored

MARCH, APRIL, MAY = (datetime(2025, month, 4, 8, 30, tzinfo=UTC) for month in (3, 4, 5))


def mem0(memory, **more):
    times = {"created_at": MARCH.isoformat(), "updated_at": None}
    return {"id": str(uuid4()), "memory": memory, "hash": "0" * 32, "metadata": None, **times, **more}


def item(namespace, key, value, at=MARCH):
    return {"namespace": namespace, "key": key, "value": value, "created_at": str(MARCH), "updated_at": str(at)}


def edge(fact, **more):
    times = {"created_at": MAY.isoformat(), "valid_at": MARCH.isoformat(), "invalid_at": None, "expired_at": None}
    return {"uuid": str(uuid4()), "group_id": "K-7", "name": "USES", "fact": fact, **times, **more}


MEM0 = [
    mem0("Cycles to the shop", user_id="K-7", metadata={"channel": "mail"}, run_id="r-1"),
    mem0("Has moved upstairs", user_id="K-8", updated_at=APRIL.isoformat(), expiration_date="2025-06-01"),
    mem0("Sign letters with the shop's name", agent_id="desk"),
]
LANGGRAPH = [
    item(["notes", "K-7"], str(uuid4()), {"content": "Cycles to the shop"}),
    item(["notes", "K-7"], "profile", {"language": "pt", "letters": True}),
    item(["notes", "K-8"], str(uuid4()), {"kind": "Memory", "content": {"content": "Runs a bakery"}}),
]
GRAPHITI = [edge("Uses the north depot", invalid_at=APRIL.isoformat(), expired_at=MAY.isoformat()), edge("Has a van")]
MCP = [
    {"type": "entity", "name": "Ines Duarte", "entityType": "person", "observations": ["Works nights", "Has a van"]},
    {"type": "entity", "name": "Mill Bakery", "entityType": "company", "observations": []},
    {"type": "relation", "from": "Ines Duarte", "to": "Mill Bakery", "relationType": "works_at"},
]
EXPORTS = {
    "mem0.json": as_json({"results": MEM0}),
    "langgraph.json": as_json(LANGGRAPH),
    "graphiti.json": as_json(GRAPHITI),
    "mcp.jsonl": as_jsonl(MCP),
}


def said(cast):
    return [(each.customer and each.customer.external_id, each.text) for each in stored(cast)]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_known_by_its_shape_has_model_authority_and_adds_nothing_twice(cast, name):
    first = bring(cast, EXPORTS[name], "export")
    records = stored(cast)
    assert name[:3] in first.findings["format"].lower()
    assert {(each.authority, each.category, each.source_system[:3]) for each in records} == {
        ("model", "observation", name[:3])
    }
    assert bring(cast, EXPORTS[name], "renamed.json").counts == {"duplicate": len(records)}


@pytest.mark.parametrize(
    "content", [as_json({"count": 3, "next": None, "results": MEM0}), as_json(MEM0), as_jsonl(MEM0)]
)
def test_mem0(cast, content):
    assert bring(cast, content, "all.json").counts == {"accepted": 2, "review": 1}
    first, updated, shared = stored(cast)
    assert (first.source_ref, first.valid_from, first.stored_at) == (MEM0[0]["id"], MARCH, MARCH)
    assert first.metadata == {"channel": "mail", "run_id": "r-1"}
    assert (updated.stored_at, updated.valid_from, updated.status) == (MARCH, APRIL, "expired")
    assert (shared.customer, shared.status) == (None, "candidate")


def test_mem0_as_a_table_never_takes_an_empty_user_as_shared(cast):
    rows = [["id", "memory", "hash", "user_id"], ["1", "Has a van", "a", "K-7"], ["2", "Whose?", "b", ""]]
    assert list(bring(cast, as_csv(rows)).causes) == [3]
    assert said(cast) == [("K-7", "Has a van")]


def test_langgraph(cast):
    bring(cast, EXPORTS["langgraph.json"], "store.json")
    first, profile, wrapped = stored(cast)
    assert [said(cast)[0], said(cast)[2]] == [("K-7", "Cycles to the shop"), ("K-8", "Runs a bakery")]
    assert (profile.key, profile.value) == ("langgraph/notes/K-7/profile", {"language": "pt", "letters": True})
    assert (first.key, first.valid_from) == (f"langgraph/notes/K-7/{first.source_ref}", MARCH)
    assert wrapped.metadata["namespace"] == ["notes", "K-8"]


def test_a_later_export_of_a_named_langgraph_item_replaces_the_earlier(cast):
    bring(cast, as_json([item(["K-7"], "profile", {"language": "pt"})]), "old.json", namespace_label=1)
    bring(cast, as_json([item(["K-7"], "profile", {"language": "es"}, APRIL)]), "new.json", namespace_label=1)
    assert [each.value for each in cast.recallable("K-7")] == [{"language": "es"}]


def test_the_customer_is_the_chosen_label_of_a_namespace(cast):
    items = [item(["shop", "K-7", "notes"], "a", {"content": "Has a van"}), item(["shop"], "b", {"content": "Whose?"})]
    result = bring(cast, as_json(items), "store.json", namespace_label=2)
    assert said(cast) == [("K-7", "Has a van")]
    assert "has no label 2" in result.causes[2]


def items_in(*namespaces):
    return as_json([item(each.split("."), f"k{at}", {"content": f"Note {at}"}) for at, each in enumerate(namespaces)])


@pytest.mark.parametrize("form", ["{}.memories", "memories.{}", "shop.{}.notes", "{}"])
def test_the_customer_is_the_label_that_varies_however_late(cast, form):
    bring(cast, items_in(*[form.format("K-7")] * 101, form.format("K-8")), "store.json")
    assert {customer for customer, _ in said(cast)} == {"K-7", "K-8"}


@pytest.mark.parametrize(
    "namespaces",
    [
        ["K-7.memories"],
        ["K-7.memories", "K-7.habits"],
        ["K-7", "K-7.letters"],
        ["north.K-7", "south.K-8"],
        ["notes.K-7", "notes.north.K-8"],
    ],
)
def test_where_no_single_label_tells_customers_apart_the_user_is_asked(cast, namespaces):
    with pytest.raises(Invalid, match=r"Which label.*K-7.*--namespace-label"):
        bring(cast, items_in(*namespaces), "store.json")
    assert stored(cast) == []


def test_a_store_of_one_person_is_filed_under_the_named_customer_and_one_of_many_is_not(cast):
    bring(cast, items_in("memories", "memories"), "store.json", customer="K-9")
    bring(cast, items_in("K-7.memories", "K-8.memories"), "store.json", customer="K-9")
    assert [customer for customer, _ in said(cast)] == ["K-9", "K-9", "K-7", "K-8"]


@pytest.mark.parametrize("group", ["", "_", "\\_", "default", "main", None])
def test_graphitis_default_group_is_no_customer(cast, group):
    edges = as_json([edge("Has a van", group_id=group), edge("Has a bike")])
    assert "--customer" in bring(cast, edges, "edges.json", dry_run=True).causes.get(1, "")
    bring(cast, edges, "edges.json", customer="K-9")
    assert said(cast) == [("K-9", "Has a van"), ("K-7", "Has a bike")]


@pytest.mark.parametrize("end", [APRIL, MAY])
def test_an_ended_edge_whose_start_is_unknown_is_kept_as_history(cast, end):
    result = bring(cast, as_json([edge("Had a van", valid_at=None, invalid_at=end.isoformat())]), "edges.json")
    assert result.counts == {"accepted": 1}
    assert [(each.valid_until, each.stored_at, each.status) for each in stored(cast)] == [(end, MAY, "expired")]


@pytest.mark.parametrize(
    ("expires", "until"),
    [
        ("2025-06-30", datetime(2025, 7, 1, tzinfo=UTC)),
        ("30.06.2025", datetime(2025, 7, 1, tzinfo=UTC)),
        (MAY.isoformat(), MAY),
        ("9999-12-31", None),
    ],
)
def test_mem0s_last_day_is_included(cast, expires, until):
    bring(cast, as_json([mem0("Is away", user_id="K-7", expiration_date=expires)]), "all.json")
    assert stored(cast)[0].valid_until == until


def test_mem0_keeps_who_said_it(cast):
    who = {"role": "assistant", "actor_id": "desk", "attributed_to": "assistant"}
    bring(cast, as_json([mem0("Suggested a locker", user_id="K-7", **who)]), "all.json")
    assert stored(cast)[0].metadata == who


def test_a_graphiti_fact_ends_when_it_stopped_being_true_not_when_that_was_learnt(cast):
    bring(cast, EXPORTS["graphiti.json"], "edges.json")
    ended, current = stored(cast)
    assert (ended.valid_from, ended.valid_until, ended.source_ref) == (MARCH, APRIL, GRAPHITI[0]["uuid"])
    assert cast.recallable("K-7") == {current}
    assert cast.recallable("K-7", as_of=MARCH) == {ended, current}


def test_zep_edges_without_a_group_need_a_customer(cast):
    edges = as_json({"edges": [{"uuid_": str(uuid4()), "fact": "Has a van", "createdAt": MARCH.isoformat()}]})
    assert "--customer" in bring(cast, edges, "zep.json").causes[1]
    bring(cast, edges, "zep.json", customer="K-7")
    assert said(cast) == [("K-7", "Has a van")]


@pytest.mark.parametrize("content", [as_jsonl(MCP), as_json({"entities": MCP[:2], "relations": MCP[2:]})])
def test_each_mcp_entity_is_a_customer_with_the_relations_that_start_from_it(cast, content):
    bring(cast, content, "memory.json")
    texts = ["Works nights", "Has a van", "Ines Duarte works at Mill Bakery"]
    assert said(cast) == [("Ines Duarte", text) for text in texts]


def test_the_named_customer_wins_over_a_label_that_varies_within_their_own_store(cast):
    items = [item(["K-7", topic], "a", {"content": f"Likes {topic}"}, MARCH) for topic in ("food", "travel")]
    bring(cast, as_json(items), "export.json", customer="K-7")
    assert [each.customer.external_id for each in stored(cast)] == ["K-7", "K-7"]


@pytest.mark.parametrize("start", [APRIL, MAY])
def test_an_edge_that_ended_no_later_than_it_began_is_kept_as_history(cast, start):
    ended = edge("Moves to Faro", valid_at=start.isoformat(), invalid_at=APRIL.isoformat())
    assert bring(cast, as_json([ended]), "export.json").counts == {"accepted": 1}
    assert [(each.status, each.valid_until) for each in stored(cast)] == [("expired", APRIL)]
    assert bring(cast, as_json([ended]), "export.json").counts == {"duplicate": 1}
