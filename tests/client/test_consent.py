import pytest

from memory_admin_client import Conflict, Refused
from tests.client.in_process import client_of

NOTE = {"category": "observation", "authority": "tool", "source": ("chat", "1")}


def test_purposes_answers_and_restrictions(api):
    operator, memory = client_of(api.operator), client_of(api.agent).for_customer("C-1", purpose="offers/mail")
    declared = operator.declare_purpose("offers/mail", "consent", "Offers by mail")
    assert memory.list_purposes() == [declared]
    with pytest.raises(Refused, match="no_consent"):
        memory.write("Likes tea", **NOTE)
    memory.record_consent("offers/mail", True, source="Checkout")
    memory.write("Likes tea", **NOTE)

    restriction = operator.for_customer("C-1").restrict("Contested")
    with pytest.raises(Conflict, match="customer_restricted"):
        memory.write("Likes jam", **NOTE)
    assert operator.lift_restriction(restriction.id).lifted_at

    assert memory.record_consent("offers/mail", False, source="A call").forgotten.deleted == 1
    assert [(each.given, each.stands) for each in memory.list_consents()] == [(False, True), (True, False)]
