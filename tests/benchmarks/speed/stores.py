"""Filled stores are kept between runs, and each part of the benchmark works on copies."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tests.installation import ROOT, Installation

KEPT = ROOT / ".benchmark"
OURS_ON_POSTGRESQL = ("ours", "million")
NAMES = (*OURS_ON_POSTGRESQL, "sqlite", "langgraph", "mem0", "first_release")


def url_of(database):
    return urlsplit(os.environ["TEST_DATABASE_URL"])._replace(path=f"/benchmark_{database}").geturl()


def on_server(sql):
    with psycopg.connect(os.environ["TEST_DATABASE_URL"], autocommit=True) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


def create(database, copy_of=None):
    drop(database)
    template = f"TEMPLATE benchmark_{copy_of} STRATEGY FILE_COPY" if copy_of else ""
    on_server(f"CREATE DATABASE benchmark_{database} {template}")
    return url_of(database)


def drop(database):
    on_server(f"DROP DATABASE IF EXISTS benchmark_{database} WITH (FORCE)")


def ensure(name):
    """Fills the store unless it is kept. That takes a process of its own, since Django is set up only once in each."""
    if not (KEPT / name / "filled").exists():
        print(f"Filling {name}...", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "tests.benchmarks.speed.fill", name], cwd=ROOT, check=True)


def discard():
    shutil.rmtree(KEPT, ignore_errors=True)
    for name in NAMES:
        drop(name)


@contextmanager
def database_copy(name):
    ensure(name)
    copy = f"{name}_{os.getpid()}"
    try:
        url = create(copy, name)
        if name in OURS_ON_POSTGRESQL:
            migrate(url)
        yield url
    finally:
        drop(copy)


def migrate(url):
    """A kept store may be older than the code."""
    with installation_copy("ours", DATABASE_URL=url) as installation:
        if "Applying" in installation.run("migrate").stdout:
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute("ANALYZE")


@contextmanager
def folder_copy(name):
    ensure(name)
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copytree(KEPT / name, folder, dirs_exist_ok=True))


@contextmanager
def installation_copy(name, **settings):
    with folder_copy(name) as folder:
        installation = Installation(folder, **settings)
        try:
            if name == "sqlite":
                installation.run("migrate")
            yield installation
        finally:
            installation.stop()
