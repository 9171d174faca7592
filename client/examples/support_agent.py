"""A support agent that remembers its customer, stops after a few steps, and asks before what cannot be undone.

export MEMORY_ADMIN_URL=... MEMORY_ADMIN_KEY=... OPENAI_API_KEY=...  # and OPENAI_BASE_URL for any other endpoint
python support_agent.py MODEL C-2291 "My kettle from order A-17 arrived broken"
"""

import json
import sys
from collections.abc import Callable
from typing import Any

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
        token = application.for_customer(customer).issue_token()
        print(answer(OpenAI(), model, application.using(token), question, ask_at_the_terminal))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
