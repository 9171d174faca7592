"""What was decided about one of two sources holds after a restore."""

import pytest

from memory_admin.startup import prepare_to_start
from records.models import Record
from tests.records.writing.test_two_sources import WAYS, say, sources


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("order", [("crm", "billing"), ("billing", "crm")])
def test_only_the_other_source_stands_after_a_restore(cast, after_the_backup, order, way):
    for system in order:
        say(cast, system)
    with after_the_backup():
        WAYS[way](cast, "crm")
    assert sources(cast) == [order[0]]
    prepare_to_start()
    assert sources(cast) == ["billing"]
    WAYS["withdraw"](cast, "billing")
    assert sources(cast) == []


def test_a_backup_from_before_the_other_source_spoke_loses_the_withdrawn_record(cast, after_the_backup):
    say(cast, "crm")
    with after_the_backup():
        say(cast, "billing")
        WAYS["withdraw"](cast, "crm")
    assert Record.objects.exists()
    prepare_to_start()
    assert not Record.objects.exists()
