from memory_admin.portal.notices import send_notices
from tests.client.in_process import client_of


def test_an_access_request_with_a_withheld_record(api):
    record, officer = api.agent.write(text="A neighbour complained"), client_of(api.operator)
    request = officer.for_customer("C-1").request_access()
    officer.verify_access(request.id)

    officer.withhold(request.id, record["id"], "Names another")
    withheld = officer.get_withheld(request.id)
    assert (withheld.records, [each.reason for each in withheld.by_officer]) == ([record["id"]], ["Names another"])
    assert officer.get_access_report(request.id)["records"] == []

    officer.stop_withholding(request.id, record["id"])
    assert [each["text"] for each in officer.get_access_report(request.id)["records"]] == ["A neighbour complained"]
    assert officer.complete_access(request.id).status == "completed"


def test_notices_of_both_kinds_of_request(api, settings, mailoutbox):
    settings.EMAIL_URL = "memorymail://"
    api.agent.write()
    officer = client_of(api.operator)
    theirs = officer.for_customer("C-1")

    officer.notify_of_access(theirs.request_access().id, "ann@example.org")
    officer.notify_of_erasure(theirs.request_erasure().id, "anna@example.org", language="ru")
    send_notices()

    in_russian = {each.to[0]: "Мы получили" in each.body for each in mailoutbox}
    assert in_russian == {"ann@example.org": False, "anna@example.org": True}
