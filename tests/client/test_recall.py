import json

import pytest

from memory_admin_client import MemoryTools

pytestmark = pytest.mark.process
SOURCE = {"source": ("chat", "1"), "authority": "customer", "category": "observation"}


def test_newer_records_and_filters_reach_the_client_and_its_tools(memory):
    old = memory.write("Lives in Ghent", metadata={"channel": "chat"}, **SOURCE)
    new = memory.write("Has moved to Porto", **SOURCE)
    recalled = memory.recall("Ghent", authority=["customer"], verified=False, since="2020-01-01", min_similarity=0.5)
    assert [(each.id, each.score > 0, each.similarity) for each in recalled.records] == [(old.id, True, None)]
    assert [(each.id, each.follows) for each in recalled.newer] == [(new.id, old.id)]
    assert memory.recall("Ghent", newer=False).newer == memory.recall(until="2020-01-01").records == []
    assert [each.id for each in memory.recall(metadata={"channel": "chat"}).records] == [old.id]
    reply = MemoryTools(memory.using(memory.issue_token())).call("search_memory", {"query": "Ghent"})
    heading, *lines = reply.text.splitlines()
    assert "`follows`" in heading
    assert [json.loads(line).get("follows") for line in lines] == [None, old.id]


def test_a_field_can_ask_to_be_confirmed_in_each_case(memory, agent, operator, customer):
    assert operator.declare_field("entrance", {"enum": ["side"]}, confirm_each_case=True).confirm_each_case
    said = SOURCE | {"category": "preference", "key": "entrance", "value": "side"}
    memory.write(**said)
    tools = MemoryTools(memory.using(agent.for_customer(customer, case="T-1").issue_token()))
    assert tools.call("search_memory", {}).text.count("ask_again") == 2
    tools.call("save_memory", {"category": "preference", "key": "entrance", "value": "side"})
    assert "ask_again" not in tools.call("search_memory", {}).text
