"""What an officer decided about a privacy request stands after a restore."""

import pytest

from retention.access.requests import (
    answer_access_request,
    complete_access_request,
    extend_access_request,
    open_access_request,
    reject_access_request,
    verify_access_request,
)
from retention.backups import replay_ledger
from retention.erasure.intake import extend_erasure
from tests.erasing import verified
from tests.retention.backups.conftest import refusal


def fresh(request):
    return type(request).objects.get(id=request.id)


def test_a_rejected_requester_gets_no_copy(cast, after_the_backup):
    cast.write()
    request = open_access_request("C-1", "gdpr", identity_verified=True, actor=cast.operator)
    with after_the_backup():
        reject_access_request(request.id, "An impostor", actor=cast.operator)
    assert answer_access_request(request.id, actor=cast.operator)["records"]
    replay_ledger()
    assert (fresh(request).status, fresh(request).closed_by) == ("rejected", cast.operator.id)
    assert refusal(lambda: answer_access_request(request.id, actor=cast.operator)) == 409


def test_a_completed_access_request_is_not_due_again(cast, after_the_backup):
    cast.write()
    request = open_access_request("C-1", "gdpr", actor=cast.operator)
    with after_the_backup():
        verify_access_request(request.id, actor=cast.operator)
        done = complete_access_request(request.id, actor=cast.operator)
    replay_ledger()
    found = fresh(request)
    assert (found.status, found.verified_by) == ("completed", cast.operator.id)
    assert abs(found.closed_at - done.closed_at).total_seconds() < 0.001


@pytest.mark.parametrize("kind", ["access", "erasure"])
def test_an_extension_of_the_due_date_stands(cast, after_the_backup, kind):
    cast.write()
    is_access = kind == "access"
    request = open_access_request("C-1", "gdpr", actor=cast.operator) if is_access else verified(cast)
    extend = extend_access_request if is_access else extend_erasure
    with after_the_backup():
        due_on = extend(request.id, actor=cast.operator).due_on
    replay_ledger()
    assert fresh(request).due_on == due_on > request.due_on
    assert refusal(lambda: extend(request.id, actor=cast.operator)) == 409
