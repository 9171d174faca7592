"""Runs a function of this package in a process of its own, in a scratch installation of any checkout."""

import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

from tests.installation import ROOT, Installation, scratch_database


def in_own_process(function, folder, *, checkout=ROOT, postgres=False):
    with ExitStack() as stack:
        database = {"DATABASE_URL": stack.enter_context(scratch_database())} if postgres else {}
        installation = Installation(stack.enter_context(tempfile.TemporaryDirectory()), **database)
        if (folder / "home").exists():
            shutil.copytree(folder / "home", installation.home)
        arguments = [sys.executable, "-m", __name__, checkout, function, folder]
        done = subprocess.run(arguments, env=installation.env, cwd=ROOT, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    checkout, function, folder = sys.argv[1:]
    sys.path[:0] = [checkout, f"{checkout}/client/src"]  # `tests` is imported already, and stays this checkout's
    os.chdir(checkout)  # Celery puts the working directory first on the path
    import memory_admin

    assert Path(memory_admin.__file__).is_relative_to(checkout)
    django.setup()
    pkgutil.resolve_name(function)(Path(folder))
