"""The reference model's random histories with answers and restrictions, and a no that races writes."""

import pytest
from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from records.models import Record
from tests.api.caller import at_once, record
from tests.promises.consents import PromisesThroughConsents
from tests.promises.restores import ledger_in_memory, uncompacted  # noqa: F401
from tests.retention.test_consent import declare, say


@pytest.mark.usefixtures("db", "ledger_in_memory")
def test_nothing_is_served_against_an_answer_or_a_restriction():
    run_state_machine_as_test(PromisesThroughConsents, settings=settings(max_examples=4, stateful_step_count=25))


@pytest.mark.parametrize("by_token", [False, True])
def test_a_no_that_races_writes_leaves_nothing_live(transactional_db, api, by_token):
    declare(api), say(api.agent, True)
    refuser = api.agent.token() if by_token else api.agent

    def write_until_refused():
        for _ in range(300):
            reply = api.agent.send("POST", "/records", record(purpose="offers"))
            if reply.status_code != 201:
                return reply.json()["code"]
        return "never refused"

    def refuse():
        api.agent.write(purpose="offers")  # by when the others are under way
        return say(refuser, False)["forgotten"]

    forgotten, *endings = at_once(refuse, *[write_until_refused] * 3)
    assert endings == ["no_consent"] * 3
    assert forgotten["hidden" if by_token else "deleted"] > 0
    assert not Record.objects.filter(hidden_at=None).exists()
    say(api.agent, True)
    assert api.agent.recall(purpose="offers") == []
