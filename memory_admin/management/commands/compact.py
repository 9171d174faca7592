from typing import Any

from memory_admin.management.base import ProductCommand
from memory_admin.startup import prepare_to_start
from retention.compaction import compact


class Command(ProductCommand):
    help = "Removes deleted text from the database's files. On PostgreSQL each table is locked while it is rewritten."
    requires_system_checks = []

    def handle(self, **_: Any) -> None:
        prepare_to_start()
        compact()
        self.stdout.write("What was deleted has left the database's data files.")
