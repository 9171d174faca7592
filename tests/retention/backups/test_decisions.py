import pytest

from records.models import Customer
from retention.backups import replay_ledger
from retention.erasure.intake import open_erasure
from retention.models.erasure import ErasureRequest
from tests.cast import exists, fresh
from tests.erasing import NAME, describe
from tests.retention.erasure.deciding import Case


@pytest.mark.parametrize("is_finished", [True, False])
def test_what_was_decided_in_an_erasure_outlives_a_restore(cast, api, after_the_backup, is_finished):
    describe(cast), describe(cast, "C-2", name="Wendy Oyelaran", phones=[]), describe(cast, "C-3", name="", emails=[])
    twin, brother = cast.write("C-2"), cast.write("C-3")
    told, left = cast.write("ACME", text=f"{NAME} is pregnant"), cast.write("C-4", text=f"Reads {NAME}")
    late, asked = cast.write("C-4", text="Knows Wendy Oyelaran"), open_erasure(["C-2"], "ccpa", actor=cast.agent)
    with after_the_backup():
        case = Case(api)
        case.approve(same_person=["C-2"], redact=[], delete=[told])
        assert case.run() == "waiting"
        if is_finished:
            case.approve(redact=[late])
            assert case.run() == "completed"
    assert all(map(exists, (twin, told)))

    replay_ledger()

    assert [exists(each) for each in (twin, told, brother)] == [False, False, True]
    if not is_finished:
        assert (case.run(), case.mentions(), case.others()) == ("waiting", {str(late.id)}, {})
        case.approve(redact=[late])
    assert (case.run(), fresh(late).text, fresh(left).text) == ("completed", "Knows [redacted]", left.text)
    assert set(Customer.objects.values_list("external_id", flat=True)) == {"ACME", "C-3", "C-4"}
    assert ErasureRequest.objects.get(id=asked.id).receipt["regime"] == "ccpa"
    assert case.receipt()["counts"]["mentioning_records"] == 1
