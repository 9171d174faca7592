import json
import secrets
import shutil
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from filelock import FileLock, Timeout

from memory_admin.demo.company import ADMIN_EMAIL, AGENT_KEY
from memory_admin.demo.seed import seed
from memory_admin.home import DEMO_LOGIN
from memory_admin.management.base import ProductCommand
from memory_admin.server import listen, serve
from memory_admin.setup import create_installation
from memory_admin.startup import prepare_to_serve

LOGIN_FILE = settings.HOME / DEMO_LOGIN


class Command(ProductCommand):
    help = "Serves an invented workspace, Northwind, from a home of its own on loopback."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--reset", action="store_true", help="discard your changes and seed it anew, up to today")

    def handle(self, *, port: int, reset: bool, **_: Any) -> None:
        listener = listen("127.0.0.1", port)
        try:
            with FileLock(f"{settings.HOME}.lock", blocking=False):
                if reset or not (LOGIN_FILE.exists() and LOGIN_FILE.read_text()):
                    self.start_afresh()
                prepare_to_serve()
                self.announce(f"http://127.0.0.1:{listener.getsockname()[1]}/", **json.loads(LOGIN_FILE.read_text()))
                serve(listener)
        except Timeout:
            raise CommandError("The demo is already running. Stop it first.") from None

    def start_afresh(self) -> None:
        if LOGIN_FILE.exists():
            shutil.rmtree(settings.HOME)
            shutil.rmtree(settings.STORAGES["ledger"]["OPTIONS"]["location"], ignore_errors=True)
        settings.HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
        if any(settings.HOME.iterdir()):
            raise CommandError(f"{settings.HOME} is in use. Set MEMORY_ADMIN_DEMO_HOME to an empty folder.")
        LOGIN_FILE.touch(mode=0o600)
        self.stderr.write("Playing four months of Northwind's life. This happens once.", style_func=str)
        create_installation()
        password = secrets.token_hex(8)
        LOGIN_FILE.write_text(json.dumps({"password": password, "key": seed(password).secrets[AGENT_KEY]}))

    def announce(self, address: str, password: str, key: str) -> None:
        self.stdout.write(
            f"\n  Address    {address}\n  E-mail     {ADMIN_EMAIL}\n  Password   {password}\n  Agent key  {key}\n\n"
            "Start with Review, then look up the customer C-2291. Ctrl-C stops the demo."
        )
        self.stdout.flush()
