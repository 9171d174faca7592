"""The ways in which something withheld could still reach the customer's copy."""

import json

from retention.access.report import access_report_of


def test_a_correction_of_a_withheld_record_is_withheld_and_a_change_is_not(api, cast):
    first = api.agent.write(key="complaint", text="A neighbour complained")
    request = api.operator.post("/access-requests", {"customer": "C-1", "regime": "gdpr"}, 201)
    api.operator.post(f"/access-requests/{request['id']}/records/{first['id']}/withhold", {"reason": "Names another"})

    second = api.operator.post(f"/records/{first['id']}/correct", {"text": "A neighbour complained twice"}, 201)
    api.operator.post(f"/records/{second['id']}/correct", {"text": "A neighbour complained three times"}, 201)
    api.operator.write(authority="staff", key="complaint", text="None is open")

    for request_id in (request["id"], None):
        assert [each["text"] for each in access_report_of(cast.customer(), request_id)["records"]] == ["None is open"]


def test_a_case_that_holds_only_withheld_records_is_not_named(api, cast):
    api.operator.put("/purposes/fraud", {"basis": "legitimate_interest", "description": "Checks", "withheld": True})
    for case, purpose in (("chargeback-probe", "fraud"), ("refund", "fraud"), ("refund", "support")):
        api.agent.write(case=case, purpose=purpose)
    for case in ("chargeback-probe", "refund"):
        api.agent.post("/cases/close", {"customer": "C-1", "case": case})

    report = access_report_of(cast.customer())

    assert "chargeback-probe" not in json.dumps(report)
    assert [each["name"] for each in report["closed_cases"]] == ["refund"]
