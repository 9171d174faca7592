from argparse import ArgumentParser
from typing import Any

from memory_admin.management.base import ProductCommand, workspace_named
from records.actor import Actor
from records.credentials import create_key
from records.permissions import KeyRole


class Command(ProductCommand):
    help = "Creates an API key and prints it, once."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--workspace", required=True, metavar="SLUG")
        parser.add_argument("--role", required=True, choices=KeyRole.values)
        parser.add_argument("--name", required=True)
        many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
        parser.add_argument("--purpose", **many, help="write only these purposes, and read these and `general`")
        parser.add_argument("--system", **many, help="for a source key: speak only for these systems")

    def handle(self, *, workspace: str, role: str, name: str, purpose: list[str], system: list[str], **_: Any) -> None:
        actor = Actor.system(workspace_named(workspace))
        self.stdout.write(create_key(name, role, actor=actor, purposes=purpose, systems=system)[1])
