"""Times Memory Admin beside LangGraph and mem0, at ten times the size, and over HTTP. See docs/performance.md.

TEST_DATABASE_URL names a PostgreSQL with pgvector, on which it creates databases called benchmark_*.
"""

import argparse
import os
import pkgutil

from memory_admin.stack import with_room
from tests.benchmarks.speed import process, stores

PARTS = {
    "calls": "beside_peers",
    "erasure": "beside_peers",
    "sweep": "beside_peers",
    "imports": "importing",
    "scale": "scale",
    "http": "over_http",
    "sizing": "sizing",
}
SHOWN_SETTINGS = "'server_version', 'fsync', 'synchronous_commit', 'shared_buffers', 'work_mem'"


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.speed", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="run these parts")
    parser.add_argument("--rounds", type=int, default=500, help="of each recall and write (default: 500)")
    parser.add_argument("--discard", action="store_true", help="delete the kept stores, and run nothing")
    options = parser.parse_args()
    if "TEST_DATABASE_URL" not in os.environ:
        parser.error("set TEST_DATABASE_URL to a PostgreSQL with pgvector, as a user who may create databases")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.discard:
        stores.discard()
        return
    server = stores.on_server(f"SELECT name, current_setting(name) FROM pg_settings WHERE name IN ({SHOWN_SETTINGS})")
    print(f"{os.cpu_count()} cores; PostgreSQL with", ", ".join(f"{name} {value}" for name, value in server))
    with stores.installation_copy("ours", DATABASE_URL=stores.url_of("ours")) as installation:
        process.set_up(installation)
        for part in options.only:
            pkgutil.resolve_name(f"tests.benchmarks.speed.{PARTS[part]}:{part}")(options.rounds)


if __name__ == "__main__":
    with_room(main)  # as the command does
