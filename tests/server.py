"""One real server for all the tests that only talk to it."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass

from tests.api.caller import Caller
from tests.installation import Installation

MAKE_KEYS = """
from records.credentials import create_key
from records.actor import Actor
from records.models import Workspace
for role in ("agent", "source", "operator"):
    print(create_key(role, role, actor=Actor.system(Workspace.objects.get()))[1])
"""


@dataclass
class Server:
    installation: Installation
    agent: Caller
    source: Caller
    operator: Caller


@contextmanager
def running_server(folder, blank):
    shutil.copytree(blank.folder, folder, dirs_exist_ok=True)
    installation = Installation(folder)
    try:
        secrets = installation.python(MAKE_KEYS).split()
        installation.serve()
        yield Server(installation, *(Caller(secret, installation.url) for secret in secrets))
    finally:
        installation.stop()
