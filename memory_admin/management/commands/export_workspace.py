from memory_admin.exports import workspace_lines
from memory_admin.management.exporting import ExportCommand


class Command(ExportCommand):
    help = "Writes a whole workspace, with its history and settings, as the JSON Lines that load_workspace reads."
    lines = staticmethod(workspace_lines)
