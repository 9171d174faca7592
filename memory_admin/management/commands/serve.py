from argparse import ArgumentParser
from typing import Any

from memory_admin.management.base import ProductCommand
from memory_admin.server import listen, serve
from memory_admin.startup import prepare_to_serve


class Command(ProductCommand):
    help = "Serves the dashboard, the API and MCP. With no REDIS_URL it runs the worker and beat too."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **_: Any) -> None:
        prepare_to_serve()
        listener = listen(host, port)
        if self.stderr.isatty():  # elsewhere, every line is JSON
            self.stderr.write(f"Memory Admin is at http://{host}:{listener.getsockname()[1]}/", style_func=str)
        serve(listener)
