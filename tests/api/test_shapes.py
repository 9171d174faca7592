"""A reply holds what its model documents, and nothing else."""

from types import SimpleNamespace
from typing import Annotated

import pytest
from pydantic import ValidationError

from memory_admin.api.shapes import Read, Reply, TextOrNull, optional, partly
from tests.api.caller import record


class ParcelReply(Reply):
    id: int
    note: TextOrNull
    owner: Annotated[str, Read("sender.name")]
    address: str = optional()


PARCEL = SimpleNamespace(id=1, note="", sender=SimpleNamespace(name="Ada"), address="1 Mill Lane")


def test_an_optional_field_is_shown_only_when_the_route_gives_it():
    assert ParcelReply.render(PARCEL) == {"id": 1, "note": None, "owner": "Ada"}
    assert ParcelReply.render(ParcelReply.of(PARCEL, address="Withheld"))["address"] == "Withheld"


@pytest.mark.parametrize("change", [{"undocumented": 1}, {"owner": None}, {"id": "one"}])
def test_a_reply_that_differs_from_its_description_is_not_sent(change):
    with pytest.raises(ValidationError):
        ParcelReply.render(ParcelReply.of(PARCEL) | change)


def test_a_partial_reply_never_reads_a_whole_object():
    partial = partly(ParcelReply, "id")
    assert partial.render({"id": 1}) == {"id": 1}
    with pytest.raises(TypeError, match="needs a dict"):
        partial.render(PARCEL)


def test_a_problem_can_quote_a_name_that_is_not_unicode(api):
    sent = record(**{"\ud800": 1})
    assert api.agent.post("/records", sent, 400)["field"] == "\ud800"
    assert api.agent.post("/records/batch", {"records": [sent]})["results"][0]["field"] == "\ud800"
