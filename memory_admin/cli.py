"""The `memory-admin` command."""

import gc
import sys

from django.core.management import execute_from_command_line

from memory_admin.home import home_folder, missing_secrets, use_demo_home

RUN_WITHOUT_A_HOME = {"init", "demo", "verify_receipt", "help", "version", "check", "makemigrations"}


def main() -> None:
    # At Python's default, a third of the start goes on looking for garbage among modules that are being loaded.
    gc.set_threshold(10_000)
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    # The home decides the settings, so the demo has to choose its own before Django reads them.
    if command == "demo":
        use_demo_home()
    needs_home = command not in RUN_WITHOUT_A_HOME and not {"--help", "-h", "--version"} & set(sys.argv)
    if needs_home and (missing := missing_secrets(home_folder())):
        sys.exit(
            f"{home_folder()} has no {' and no '.join(missing)}.\n"
            "For a new installation, run: memory-admin init --workspace NAME --admin EMAIL\n"
            "For an existing one, set MEMORY_ADMIN_HOME to its home, or put its secrets back from a backup."
        )
    execute_from_command_line(["memory-admin", *sys.argv[1:]])
