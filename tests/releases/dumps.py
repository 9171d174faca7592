"""Backing up and restoring this process's database, as docs/backups.md says."""

import gzip
import subprocess
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connection


def dump(path):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy")
        if connection.vendor == "postgresql":
            options = ["--format=custom", "--compress=0", "--file", copy]
            subprocess.run(["pg_dump", *options, settings.DATABASE_URL], check=True)
        else:
            connection.cursor().execute("VACUUM INTO %s", [str(copy)])
        path.write_bytes(gzip.compress(copy.read_bytes(), mtime=0))


def restore(path):
    content = gzip.decompress(path.read_bytes())
    if connection.vendor == "postgresql":
        connection.cursor().execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        connection.close()
        options = ["--no-owner", "--single-transaction", "--dbname", settings.DATABASE_URL]
        subprocess.run(["pg_restore", *options], input=content, check=True)
    else:
        connection.close()
        for file in settings.HOME.glob("memory.sqlite3*"):
            file.unlink()
        (settings.HOME / "memory.sqlite3").write_bytes(content)
