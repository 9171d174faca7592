"""`extract` takes a conversation with the SDKs' own objects in it."""

import json
from datetime import UTC, datetime

import httpx
import pytest
from openai.types.chat import ChatCompletionMessage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

from memory_admin_client import Client
from records.models import Transcript


@pytest.fixture
def hand_in(api, settings, monkeypatch):
    """The client's request goes to the API in this process."""
    settings.EXTRACTION_URL, settings.EXTRACTION_MODEL = "http://127.0.0.1/never-asked", "small"

    def answer(_, request):
        assert len(request.content) < 10_000
        return httpx.Response(202, json=api.agent.post("/extractions", json.loads(request.content), 202))

    def hand_in(messages, **more):
        with Client("http://127.0.0.1", "secret") as client:
            client.for_customer("C-1").extract(messages, source=("chat", "1"), **more)
        return [(each["role"], each["content"]) for each in Transcript.objects.get().messages]

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    return hand_in


def test_openais_objects(hand_in):
    call = {"id": "c", "type": "function", "function": {"name": "track", "arguments": "{}"}}
    text = ResponseOutputText(type="output_text", text="Noted.", annotations=[])
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 20_000}}
    messages = [
        {"role": "user", "content": ({"type": "text", "text": "Knock softly."}, picture)},
        ChatCompletionMessage(role="assistant", tool_calls=[call]),
        ChatCompletionMessage(role="assistant", content="I will."),
        ResponseFunctionToolCall(type="function_call", call_id="c", name="track", arguments="{}"),
        ResponseOutputMessage(id="m", type="message", role="assistant", status="completed", content=[text]),
    ]
    then = datetime(2024, 3, 5, tzinfo=UTC)
    assert hand_in(messages, said_at=then) == [
        ("user", "Knock softly."),
        ("assistant", "I will."),
        ("assistant", "Noted."),
    ]
    assert Transcript.objects.get().said_at == then


@pytest.mark.peers
def test_anthropics_objects(hand_in, tmp_path):
    from anthropic.types import Message, TextBlock, ToolUseBlock, Usage

    blocks = [TextBlock(type="text", text="I will."), ToolUseBlock(type="tool_use", id="c", name="track", input={})]
    usage = Usage(input_tokens=1, output_tokens=1)
    messages = [
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "data": tmp_path / "a.png"}}]},
        {"role": "assistant", "content": blocks},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "Delivered"}]},
        Message(id="m", type="message", role="assistant", model="any", content=blocks, usage=usage),
    ]
    assert hand_in(messages) == [("assistant", "I will."), ("tool", "Delivered"), ("assistant", "I will.")]
