from collections import Counter
from collections.abc import Iterable

from django.db import connection

from records.actions.change import Change
from records.models import Workspace
from records.queries.sql import cursor

# The ORM's upsert can only overwrite a column, not add to it.
_ADD = """
    INSERT INTO records_writetally (workspace_id, day, category, authority, outcome, count)
    VALUES (%s, %s, %s, %s, %s, %s)
    ON CONFLICT (workspace_id, day, category, authority, outcome)
    DO UPDATE SET count = records_writetally.count + excluded.count
"""


def count_writes(tx: Change, writes: Iterable[tuple[str, str, str]]) -> None:
    """Adds writes, each a category, an authority and an outcome, to today's tally."""
    workspace_id = Workspace._meta.pk.get_db_prep_value(tx.workspace.id, connection)
    day = tx.now.astimezone(tx.workspace.zone).date()
    with cursor() as opened:
        for cell, count in Counter(writes).items():
            opened.execute(_ADD, [workspace_id, day, *map(str, cell), count])
