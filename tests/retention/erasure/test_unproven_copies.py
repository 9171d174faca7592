from tests.retention.erasure.deciding import Case


def test_a_person_is_asked_again_after_a_hold(api, cast, archive):
    archive.add_manual_task()
    hold = api.operator.post("/holds", {"record": cast.write().id, "reason": "Dispute"}, 201)
    case = Case(api)
    case.approve()
    assert case.run() == "waiting"
    confirm = f"{case.route}/copies/crm/confirm"
    assert api.operator.send("POST", confirm).status_code < 300
    assert case.run() == "held"
    api.operator.post(f"/holds/{hold['id']}/release")
    assert case.run() == "waiting"
    assert api.operator.send("POST", confirm).status_code < 300
    assert case.run() == "completed"


def test_a_text_column_of_json_documents_needs_its_key(api, cast, archive):
    archive.run("UPDATE notes SET owner = json_object('user', owner)")
    cast.write()
    case = Case(api)
    case.approve()
    assert case.run() == "waiting"
