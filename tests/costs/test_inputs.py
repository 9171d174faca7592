"""The benchmark of the worst inputs runs outside CI, and would not notice that it had stopped reaching one."""

from tests.benchmarks.costs.__main__ import undone
from tests.benchmarks.costs.inputs import SETTINGS, find_inputs


def test_each_text_is_taken_or_is_itself_the_reason_for_a_refusal(cast, settings):
    for name, value in SETTINGS.items():
        setattr(settings, name, value)
    taken = set()
    for each in find_inputs(cast):
        with undone():
            taken |= {each.name} if each.send("A side gate") else set()
    assert {
        "POST /extractions messages.0.content",
        "POST /records/bulk/preview filter.q",
        "MCP save_memory text",
    } < taken
