"""What was said in a conversation, out of the messages that OpenAI's and Anthropic's SDKs keep."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from records import validation
from records.errors import Invalid

Message = dict[str, str]

# Who speaks under each role. What the application tells its model is nobody's word about the customer.
SPEAKERS = {"user": "user", "assistant": "assistant", "tool": "tool", "function": "tool", "system": "", "developer": ""}
_WORDS_OF_PART = {"text": "text", "input_text": "text", "output_text": "text", "refusal": "refusal"}
# The Responses API's items that have no role: calls of tools and their results, reasoning and bookkeeping.
_ITEM_ENDINGS = ("_call", "_output", "_tools", "_request", "_response", "_reference", "reasoning", "compaction")
_DEEPEST = 3  # a tool's result, a search result in that, and its text


def spoken(messages: Sequence[Mapping[str, Any]]) -> list[Message]:
    """The words of the customer, the assistant and the tools: no prompts, reasoning, calls or attachments."""
    if all(SPEAKERS.get(message.get("role", "")) == "" for message in messages):
        raise Invalid.at("messages", "must hold a message of the user, the assistant or a tool.")
    said = [
        {"role": speaker, "content": "\n".join(words for _, words in parts)}
        for message in messages
        for speaker, parts in groupby(_parts_of(message), itemgetter(0))
        if speaker
    ]
    for message in said:
        validation.check_characters("messages.content", message["content"])
    return [message for message in said if message["content"].strip()]


def _parts_of(message: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if "role" not in message:
        if not message.get("type", "").endswith(_ITEM_ENDINGS):
            raise Invalid.at("messages.role", "is required.")
        if isinstance(output := message.get("output"), str) or message["type"].startswith(("function", "custom")):
            yield from _parts("tool", output)
        return
    validation.check_choice("messages.role", message["role"], list(SPEAKERS))
    speaker = SPEAKERS[message["role"]]
    if speaker == "user" and "content" not in message:
        raise Invalid.at("messages.content", "is required.")
    yield from _parts(speaker, message.get("content"))
    if not message.get("content") and isinstance(audio := message.get("audio"), dict):
        yield from _parts(speaker, audio.get("transcript"))


def _parts(speaker: str, content: Any, depth: int = 1) -> Iterator[tuple[str, str]]:
    if isinstance(content, str):
        yield speaker, content
        return
    if not isinstance(content, list | None):
        raise Invalid.at("messages.content", "must be a string, a list of parts or null.")
    for part in content or ():
        kind = "text" if isinstance(part, str) else isinstance(part, dict) and part.get("type")
        if not isinstance(kind, str):
            raise Invalid.at("messages.content", "each part must be an object with a `type`.")
        if kind in _WORDS_OF_PART:
            words = part if isinstance(part, str) else part.get(_WORDS_OF_PART[kind])
            if not isinstance(words, str):
                raise Invalid.at("messages.content", f"a `{kind}` part needs `{_WORDS_OF_PART[kind]}`, as a string.")
            yield speaker, words
        elif kind in ("tool_result", "mcp_tool_result", "search_result") and depth < _DEEPEST:
            # Anthropic puts these in the user's turn, but the customer did not say them.
            yield from _parts(speaker and "tool", part.get("content"), depth + 1)
