"""A loopback endpoint that speaks as Anthropic's and OpenAI's models do, and makes the tool calls that a test lists."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

ANSWER = None  # a turn in which the model answers, by repeating the last tool result that it was sent


class ScriptedModel:
    def __init__(self):
        self.url, self.turns, self.requests = "", [], []

    def will(self, *turns):
        """Each turn is `(tool, arguments)` or ANSWER. When they run out, it answers."""
        self.turns[:], self.requests[:] = turns, []

    @property
    def variables(self):
        """What points the vendors' libraries here."""
        return {
            **dict.fromkeys(["ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "OPENAI_BASE_URL"], self.url),
            **dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "unused"),
            "LANGSMITH_TRACING": "false",
        }

    def reply(self, path, request):
        self.requests.append(request)
        turn, id = self.turns.pop(0) if self.turns else ANSWER, f"call_{len(self.requests)}"
        heard = _text_of(request["messages"][-1]["content"])
        if "chat/completions" in path:
            call = turn and {
                "id": id,
                "type": "function",
                "function": {"name": turn[0], "arguments": json.dumps(turn[1])},
            }
            message = {"role": "assistant", **({"tool_calls": [call]} if turn else {"content": heard})}
            return {"id": id, "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        block = {"type": "tool_use", "id": id, "name": turn[0], "input": turn[1]} if turn else None
        return {
            "id": id,
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [block or {"type": "text", "text": heard}],
            "stop_reason": "tool_use" if turn else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }


def _text_of(content):
    if isinstance(content, str):
        return content
    return "".join(
        ("ERROR " if block.get("is_error") else "") + _text_of(block.get("text") or block.get("content", ""))
        for block in content
    )


@contextmanager
def scripted_model():
    model = ScriptedModel()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(model.reply(self.path, request)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as endpoint:
        model.url = f"http://127.0.0.1:{endpoint.server_port}"
        Thread(target=endpoint.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield model
        finally:
            endpoint.shutdown()
