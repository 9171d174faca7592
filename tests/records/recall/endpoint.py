"""An OpenAI-compatible endpoint on loopback, whose replies a test scripts."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG, HANG_UP = object(), object()
TOPICS = [{"dog", "puppy", "pet"}, {"invoice", "bill", "payment"}, {"courier", "parcel", "delivery"}]


@dataclass
class Reply:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


def says(content):
    return Reply(body={"choices": [{"index": 0, "message": {"role": "assistant", "content": content}}]})


def lists(*memories):
    return says(json.dumps({"memories": memories}))


def vectors_by_topic(request):
    """One dimension a topic. They come in reverse, as only `index` says which is whose."""
    vectors = [[len(topic & set(text.lower().split())) for topic in TOPICS] + [0.1] for text in request["input"]]
    return Reply(body={"data": [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)][::-1]})


class Endpoint(ThreadingHTTPServer):
    """Answers from `script`, in order, and then with `usual`. Either may be a function of the request's body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.usual = [], vectors_by_topic
        self.requests, self.calls, self.headers = [], [], []
        self.closing = threading.Event()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        endpoint.requests.append(request)
        endpoint.calls.append((self.path, self.headers["Authorization"]))
        endpoint.headers.append(self.headers)
        reply = endpoint.script.pop(0) if endpoint.script else endpoint.usual
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            endpoint.closing.wait(60)
        if reply in (HANG, HANG_UP):
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in (reply.headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def running_endpoint():
    with Endpoint() as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.closing.set()
            endpoint.shutdown()
