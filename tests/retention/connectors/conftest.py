"""Real stores to erase from, each of its own and gone after the test."""

import os
import socket
import uuid

import psycopg
import pytest

from records.models import Workspace
from retention.connectors import Subject, connectors_of
from retention.connectors.copies import erase_copies
from retention.connectors.status import copies_of, receipt_lines
from tests.installation import scratch_database
from tests.retention.connectors.entries import entry
from tests.retention.connectors.servers import Receiver, serving

os.environ["MEM0_TELEMETRY"] = "False"

# Ids that a pattern, a path or a quoted string would misread, and the neighbours that they would then reach.
AWKWARD_IDS = ["C-1", "C_1", "C%", "C*", "C?1", "C[-]1", "O'Brien", 'say"x', "back\\", "a&user_id=b", "عميل"]
NEIGHBOURS = ["C-10", "c-1", "CX1", "C", "O", "a", "b", "back"]


@pytest.fixture
def shop(db):
    return Workspace.objects.create(slug="shop", name="Shop")


@pytest.fixture
def declare(settings, tmp_path, shop):
    """Adds an entry to connectors.toml, and returns the workspace's last connector."""
    settings.CONNECTORS_FILE = tmp_path / "connectors.toml"

    def declare(kind, **given):
        with settings.CONNECTORS_FILE.open("a", encoding="utf-8") as file:
            file.write(entry(kind, **{"workspace": shop.slug} | given))
        return (connectors_of(shop) or [None])[-1]

    return declare


@pytest.fixture
def erase(shop):
    """Erases these ids from the one declared copy, and returns its row."""

    def erase(*ids):
        request_id = uuid.uuid4()
        erase_copies(shop, request_id, Subject(ids))
        (copy,) = copies_of(request_id)
        return copy

    return erase


@pytest.fixture
def each_id_matches_only_itself(erase):
    def check(owners, items_each):
        """`owners()` lists who has anything in the store, as its own library reads it."""
        left = {*AWKWARD_IDS, *NEIGHBOURS}
        assert set(owners()) == left
        for id_ in AWKWARD_IDS:
            copy = erase(id_)
            left.remove(id_)
            assert copy.status == "done", id_
            (line,) = receipt_lines(copy.request_id)
            assert (line["found"], line["remaining"], line["verified_by"]) == (items_each, 0, "recount"), id_
            assert set(owners()) == left

    return check


@pytest.fixture(scope="session")
def outside_database():
    with scratch_database() as url:
        yield url


@pytest.fixture
def postgres_url(outside_database):
    with psycopg.connect(outside_database, autocommit=True) as database:
        database.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return outside_database


@pytest.fixture
def receiver():
    with serving(Receiver) as server:
        server.messages, server.status, server.count = [], 204, 0
        yield server


@pytest.fixture
def closed_port():
    """Ours for the length of the test, and refusing connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


@pytest.fixture
def silent_port():
    """Accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]
