import runpy
import subprocess
import sys

import pytest

from tests.client.scripted import ANSWER
from tests.client.staff import records_of
from tests.installation import ROOT
from tests.snippets import environment

pytestmark = pytest.mark.process
EXAMPLE = ROOT / "client" / "examples" / "support_agent.py"
REFUND = ("refund_order", {"order": "A-17"})


@pytest.fixture
def answer(model, memory):
    example = runpy.run_path(str(EXAMPLE))
    with example["OpenAI"](base_url=model.url, api_key="unused") as llm:
        yield lambda confirm: example["answer"](llm, "any", memory.using(memory.issue_token()), "Hello", confirm)


def test_the_program_remembers_and_pays_a_confirmed_refund_once(server, model, customer, memory):
    model.will(("save_memory", {"text": "The kettle arrived broken"}), REFUND, REFUND, ("search_memory", {}))
    variables = {"MEMORY_ADMIN_URL": server.installation.url, "MEMORY_ADMIN_KEY": server.agent.secret}
    printed = subprocess.check_output(
        [sys.executable, EXAMPLE, "any", customer, "My kettle is broken"],
        env=environment(server.installation) | variables | model.variables,
        input="y\ny\n",
        text=True,
    )
    assert (printed.count("Allow refund_order"), printed.count("Paying back order A-17")) == (2, 1)
    assert "The kettle arrived broken" in printed
    (run,) = memory.list_runs()
    assert set(run.got) & set(run.wrote)


def test_the_program_compares_its_cases(model, agent, capsys):
    example = runpy.run_path(str(EXAMPLE))
    model.will(*[("search_memory", {}), ANSWER] * 2 * len(example["CASES"]))
    with example["OpenAI"](base_url=model.url, api_key="unused") as llm:
        example["compare"](llm, "any", agent)
    assert "Cases: 4, helped: 3, hurt: 0, runs that raised: 0." in capsys.readouterr().out


def test_nothing_irreversible_happens_without_a_yes(answer, model, operator, customer, capsys):
    asked = []
    model.will(REFUND, ("request_erasure", {}))
    assert "declined" in answer(asked.append)
    assert (len(asked), capsys.readouterr().out) == (2, "")
    assert records_of(operator, customer) == operator.list_all("/erasures", q=customer) == []


def test_a_model_that_never_answers_is_stopped(answer, model):
    model.will(*[("search_memory", {})] * 20)
    assert "a colleague will take over" in answer(pytest.fail)
    assert len(model.requests) == 8
