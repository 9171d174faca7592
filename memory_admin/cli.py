"""The `memory-admin` command."""

import sys

from django.core.management import execute_from_command_line

from memory_admin.home import use_demo_home


def main() -> None:
    # The home decides the settings, so the demo has to choose its own before Django reads them.
    if sys.argv[1:2] == ["demo"]:
        use_demo_home()
    execute_from_command_line(["memory-admin", *sys.argv[1:]])
