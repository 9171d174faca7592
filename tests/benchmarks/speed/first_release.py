"""The first release, from the repository's history, with stores that its own benchmark fills from the same corpus."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec

from tests.benchmarks.speed import stores
from tests.installation import ROOT, Installation

COMMIT, NAME = "89fd600", "first_release"
TREE = stores.KEPT / NAME
# It shares all others with this version.
ITS_OWN_LIBRARIES = ("djangorestframework", "drf-spectacular", "inflection", "uritemplate", "pyyaml")
_FILL = """
import sys
from tests.benchmarks.speed import fill, stores
stores.create = lambda _: sys.argv[2]
fill.main(sys.argv[1])
"""


class FirstRelease(Installation):
    command = [sys.executable, str(TREE / "manage.py")]

    def __init__(self, folder, **settings):
        unpack()
        super().__init__(folder, **settings, PYTHONPATH=str(TREE))


def unpack():
    if (TREE / "unpacked").exists():
        return
    shutil.rmtree(TREE, ignore_errors=True)
    TREE.mkdir(parents=True)
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    subprocess.run(["tar", "-x"], input=archive, cwd=TREE, check=True)
    pip = [sys.executable, "-m", "pip"] if find_spec("pip") else ["pip"]
    options = ["--quiet", "--no-deps", "--target", ".", "--constraint", "constraints.txt"]
    subprocess.run([*pip, "install", *options, *ITS_OWN_LIBRARIES], cwd=TREE, check=True)
    (TREE / "unpacked").touch()


def ensure(name):
    """Fills `ours` or `sqlite` unless it is kept, and returns its folder."""
    unpack()
    folder = TREE / stores.KEPT.name / name
    if not (folder / "filled").exists():
        print(f"Filling the first release's {name}...", file=sys.stderr)
        url, env = stores.create(NAME) if name == "ours" else "", os.environ | {"PYTHONPATH": str(TREE)}
        subprocess.run([sys.executable, "-c", _FILL, name, url], cwd=TREE, env=env, check=True)
    return folder


@contextmanager
def installation_copy(name, **settings):
    """With a copy of its database."""
    kept, url = ensure(name), ""
    with ExitStack() as stack:
        if name == "ours":
            url = stores.create(copy := f"{NAME}_{os.getpid()}", NAME)
            stack.callback(stores.drop, copy)
        folder = shutil.copytree(kept, stack.enter_context(tempfile.TemporaryDirectory()), dirs_exist_ok=True)
        installation = FirstRelease(folder, **settings, DATABASE_URL=url)
        stack.callback(installation.stop)
        yield installation
