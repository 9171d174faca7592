from uuid import UUID

from records.models import Record, Workspace
from retention.queries.outlook import going_now


def count_due(workspace: Workspace, record_ids: list[UUID]) -> int:
    """How many of these records a sweep would delete now."""
    return len(going_now(workspace, Record.objects.filter(workspace=workspace, id__in=record_ids))) if record_ids else 0
