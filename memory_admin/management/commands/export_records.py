from memory_admin.exports import record_lines
from memory_admin.management.exporting import ExportCommand


class Command(ExportCommand):
    help = "Writes a workspace's records of every status as JSON Lines. To move a workspace, use export_workspace."
    lines = staticmethod(record_lines)
