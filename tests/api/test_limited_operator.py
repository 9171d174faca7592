"""An operator key that is limited to some purposes reads no other purpose's words."""

import json

import pytest


@pytest.fixture
def limited(api):
    return api.key("operator", purposes=["support"])


def test_it_gets_neither_a_customers_copy_nor_a_link_to_it(api, limited):
    api.agent.write(purpose="fraud")
    request = api.operator.post("/access-requests", {"customer": "C-1", "regime": "gdpr"}, 201)
    limited.post(f"/access-requests/{request['id']}/verify")

    assert limited.get(f"/access-requests/{request['id']}/report", 403)["code"] == "purpose_not_allowed"
    assert limited.post("/customer-links", {"customer": "C-1"}, 403)["code"] == "purpose_not_allowed"


def test_a_policys_preview_quotes_only_its_purposes(api, limited):
    api.agent.write(purpose="fraud", text="Two chargebacks")
    api.agent.write(purpose="support", text="Has a side gate")

    preview = limited.post("/policies/preview", {"max_age_days": 0})

    assert [each["text"] for each in preview["samples"]] == ["Has a side gate"]


def test_an_erasures_preview_quotes_only_its_purposes(api, limited):
    api.agent.write()
    api.operator.put("/customers", {"customer": "C-1", "emails": ["ana@mail.example"]})
    api.agent.write("C-2", purpose="fraud", text="Shares chargebacks with ana@mail.example")
    api.agent.write("C-2", purpose="support", text="Sent a gift to ana@mail.example")
    request = api.operator.post("/erasures", {"customer": "C-1", "regime": "gdpr"}, 201)
    api.operator.post(f"/erasures/{request['id']}/verify")

    preview = limited.get(f"/erasures/{request['id']}/preview")

    assert preview["found"]["mentions"] == 2
    assert "gift" in json.dumps(preview)
    assert "chargebacks" not in json.dumps(preview)
