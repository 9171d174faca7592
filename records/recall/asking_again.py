"""Fields whose value is to be confirmed in each new case."""

from collections.abc import Iterable, Sequence

from records.models import Field
from records.recall.fetch import RecalledRecord
from records.visibility import Scope


def mark_unconfirmed(records: Sequence[RecalledRecord], rivals: Iterable[RecalledRecord], scope: Scope) -> None:
    """Sets `ask_again`. To say a value in a case is to write it there, so the case then has a record of that key."""
    if not scope.case:
        return
    confirmed = {rival.key for rival in rivals if rival.case and rival.customer_id}
    carried_over = [each for each in records if each.key and each.customer_id and each.key not in confirmed]
    if carried_over:
        fields = Field.objects.filter(workspace=scope.workspace_id, confirm_each_case=True)
        keys = set(fields.values_list("key", flat=True))
        for record in carried_over:
            record.ask_again = record.key in keys
