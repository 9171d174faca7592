"""A support agent that remembers its customer, stops after a few steps, and asks before what cannot be undone.

export MEMORY_ADMIN_URL=... MEMORY_ADMIN_KEY=... OPENAI_API_KEY=...  # and OPENAI_BASE_URL for any other endpoint
python support_agent.py MODEL C-2291 "My kettle from order A-17 arrived broken"
python support_agent.py MODEL --compare  # runs CASES with memory and without. Use a workspace that is for tests
"""

import json
import sys
import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

from openai import OpenAI

from memory_admin_client import Client, MemoryTools, UnfinishedCall

MOST_STEPS = 8
NEEDS_CONFIRMATION = {"refund_order", "forget_memory", "request_erasure"}
PROMPT = "You are Northwind's support agent. Search your memory before you ask, and save what will help next time."
REFUND = {
    "name": "refund_order",
    "description": "Refund one order in full.",
    "parameters": {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]},
}


class Case(NamedTuple):
    remembered: str
    question: str
    expected: str  # a word that a good answer has


CASES = [
    Case("Parcels go to the side gate", "Where will you leave my parcel?", "gate"),
    Case("Owns the Aurora kettle", "Which kettle do I need a new filter for?", "aurora"),
    Case("Cannot take calls before noon", "From when will you call me tomorrow?", "noon"),
    Case("Has a dog that barks at couriers", "Which shop am I talking to?", "northwind"),
]


def pay_back(order: str) -> str:
    """Your payment provider goes here, with a check that the order is this customer's."""
    print(f"Paying back order {order}")
    return f"Order {order} is refunded."


def refund(memory: Client, arguments: str) -> str:
    try:
        order = json.loads(arguments)["order"].strip()
    except (ValueError, LookupError, TypeError, AttributeError):
        return "Give the order's id as the string `order`."
    try:
        # The id names the deed, not the model's tool call, so asking twice pays once.
        return memory.run_once(f"refund/{order}", lambda: pay_back(order))
    except UnfinishedCall:
        return "An earlier refund of this order may have gone through. Tell the customer that staff will check."


def ask_at_the_terminal(action: str) -> bool:
    return input(f"Allow {action}? [y/N] ").strip().lower() == "y"


def answer(llm: OpenAI, model: str, memory: Client, question: str, confirm: Callable[[str], bool]) -> str:
    tools = MemoryTools(memory)
    offered: list[Any] = [*tools.definitions("openai"), {"type": "function", "function": REFUND}]
    messages: list[Any] = [
        {"role": "system", "content": f"{PROMPT}\n\n{memory.profile().text}"},
        {"role": "user", "content": question},
    ]
    for _ in range(MOST_STEPS):
        message = llm.chat.completions.create(model=model, messages=messages, tools=offered).choices[0].message
        calls = [call for call in message.tool_calls or [] if call.type == "function"]
        if not calls:
            return message.content or ""
        messages.append(message)
        for call in calls:
            name, arguments = call.function.name, call.function.arguments
            # In code, not in the prompt: nothing that the model reads or remembers can waive it.
            if name in NEEDS_CONFIRMATION and not confirm(f"{name} {arguments!r}"):
                result = "A person declined this. Do not try it again."
            elif name == "refund_order":
                result = refund(memory, arguments)
            else:
                result = tools.call(name, arguments).text
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    return "I could not finish this, so a colleague will take over."


def main(model: str, customer: str, question: str) -> None:
    with Client() as application:
        # Every call with this token is part of the run. Call `report_outcome` once you know how it went.
        token = application.for_customer(customer, run=uuid.uuid4()).issue_token()
        print(answer(OpenAI(), model, application.using(token), question, ask_at_the_terminal))


def compare(llm: OpenAI, model: str, application: Client) -> None:
    def prepare(memory: Client, case: Case) -> None:
        memory.write(case.remembered, category="observation", authority="customer", source=("chat", "earlier"))

    def attempt(memory: Client, case: Case) -> bool:
        return case.expected in answer(llm, model, memory, case.question, confirm=lambda _: False).lower()

    comparison = application.compare(CASES, attempt, prepare=prepare)
    print(comparison, *map(repr, comparison.errors), sep="\n")


if __name__ == "__main__":
    if sys.argv[2:] == ["--compare"]:
        with Client() as client:
            compare(OpenAI(), sys.argv[1], client)
    elif len(sys.argv) == 4:
        main(*sys.argv[1:])
    else:
        sys.exit(__doc__)
