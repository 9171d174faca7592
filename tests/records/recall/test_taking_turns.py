"""On SQLite, one thread of a process reads and ranks at a time."""

import pytest

from records.db import taking_turns
from records.recall import answer
from tests.records.recall.shortcuts import found, remember

pytestmark = pytest.mark.sqlite_only


def test_a_recall_has_the_turn_while_it_ranks_and_not_while_it_waits_for_the_model(cast, monkeypatch):
    remember(cast, "Has a puppy")
    had_turn = {}

    def watch(name):
        step = getattr(answer, name)

        def watched(*arguments):
            had_turn[name] = taking_turns._turn.locked()
            return step(*arguments)

        monkeypatch.setattr(answer, name, watched)

    watch("embed_query")
    watch("Ranked")
    assert found(cast, "puppy") == ["Has a puppy"]
    assert had_turn == {"embed_query": False, "Ranked": True}
    assert not taking_turns._turn.locked()


def test_it_goes_ahead_when_another_keeps_the_turn(cast):
    remember(cast, "Has a puppy")
    with taking_turns.in_turn():
        assert found(cast, "puppy") == ["Has a puppy"]
        assert taking_turns._turn.locked()
