from collections.abc import Generator

from memory_admin.management.exporting import ExportCommand
from records.actor import Actor
from retention.rules.file import write_rules
from retention.rules.present import rules_of


class Command(ExportCommand):
    help = "Prints a workspace's fields, purposes, write policy and retention as the TOML that apply_rules reads."

    @staticmethod
    def lines(actor: Actor) -> Generator[bytes, None, None]:
        yield write_rules(rules_of(actor)).encode()
