import os
import runpy
import socket
import ssl
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.installation import ROOT, Installation

CLIENTS_OF_REDIS = """
from contextlib import suppress
from django.core.cache import cache
from memory_admin.celery import app
from memory_admin.monitoring.traffic import redis_client
for call in (lambda: app.connection().connect(), lambda: cache.get("a"), redis_client().ping):
    with suppress(Exception):
        call()
"""


def test_hsts_claims_only_our_own_host(client, settings, monkeypatch, db):
    monkeypatch.setenv("MEMORY_ADMIN_URL", "https://memory.test")
    for name, value in runpy.run_path(ROOT / "memory_admin/settings.py").items():
        if name.startswith("SECURE_"):
            setattr(settings, name, value)
    assert client.get("/accounts/login/", secure=True)["Strict-Transport-Security"] == "max-age=31536000"


@pytest.mark.process
def test_nothing_that_an_installation_makes_is_open_to_others(tmp_path):
    installation, umask = Installation(tmp_path), os.umask(0o022)
    installation.forks = False  # a fork would not inherit that
    try:
        installation.home.mkdir(mode=0o755)
        installation.init().run("export_workspace", "--workspace", "northwind", "--output", tmp_path / "export")
        made = [path for path in tmp_path.rglob("*") if path != installation.home]
        assert {"memory.sqlite3", "ledger.json", "home-ledger", "export"} <= {path.name for path in made}
        assert [path.name for path in made if path.stat().st_mode & 0o077] == []

        (installation.home / "memory.sqlite3").chmod(0o644)  # as the first release left it
        installation.serve()
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in installation.home.glob("memory.sqlite3*")}
        assert modes == {f"memory.sqlite3{suffix}": 0o600 for suffix in ("", "-wal", "-shm")}
    finally:
        os.umask(umask)
        installation.stop()


@pytest.mark.process
@pytest.mark.parametrize(
    ("host", "is_trusted", "talks"),
    [("127.0.0.1", False, False), ("localhost", True, False), ("127.0.0.1", True, True)],
)
def test_redis_over_tls_is_told_nothing_unless_its_certificate_is_good(tmp_path, host, is_trusted, talks):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
        server.settimeout(0.1)
        url = f"rediss://{host}:{server.getsockname()[1]}/0" + f"?ssl_ca_certs={certificate}" * is_trusted
        secrets = {"MEMORY_ADMIN_SECRET_KEY": "5e" * 32, "MEMORY_ADMIN_RECEIPT_KEY": "7a" * 32}
        calling = pool.submit(Installation(tmp_path, REDIS_URL=url, **secrets).python, CLIENTS_OF_REDIS)
        while not calling.done():
            with suppress(TimeoutError), server.accept()[0] as plain:
                heard.append(b"")
                with suppress(OSError), context.wrap_socket(plain, server_side=True) as secure:
                    heard[-1] = secure.recv(100)
        calling.result()
    assert len(heard) >= 3
    assert {bool(each) for each in heard} == {talks}
