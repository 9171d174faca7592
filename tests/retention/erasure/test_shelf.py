import pytest
from django.utils import timezone

from records.db.dialect import is_postgresql
from records.models import Access
from records.recall import access_log
from records.visibility import Scope
from tests.erasing import EMAIL, approve, describe, run, uncompacted, verified  # noqa: F401


@pytest.mark.usefixtures("uncompacted")
def test_an_erasure_reaches_access_entries_that_a_crash_left_on_the_shelf(cast, monkeypatch):
    describe(cast)
    request = approve(cast, verified(cast))
    # On PostgreSQL nothing is ever shelved.
    monkeypatch.setattr(access_log, "write_when_free", lambda note, instead: note() if is_postgresql() else instead())
    scope = Scope(cast.workspace.id, "C-2", f"call {EMAIL}", "", timezone.now())
    access_log.note_use("recall", scope, [], cast.agent)

    assert run(request).status == "completed"
    access_log.log_what_was_shelved()
    (purpose,) = Access.objects.values_list("purpose", flat=True)
    assert purpose.startswith("call ")
    assert EMAIL not in purpose
