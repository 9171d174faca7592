from tests.api.caller import ids


def feed(number):
    return {"system": "feed", "ref": f"item-{number}"}


def test_from_preview_to_closing(api, cast):
    good, bad = (api.agent.write(source=feed(number)) for number in (1, 2))
    assert ids(api.agent.recall()) == ids([good, bad])

    preview = api.operator.post("/quarantines/preview", {"source_system": "feed"})
    assert preview["counts"]["records"] == 2
    assert [(each["key_id"], each["records"]) for each in preview["recalled_by"]] == [(str(cast.agent.id), 2)]

    body = {"source_system": "feed", "note": "Poisoned"}
    opened = api.operator.post("/quarantines", body, 201, idempotency_key="once")
    assert api.operator.post("/quarantines", body, 201, idempotency_key="once") == opened
    assert ids(api.operator.get("/quarantines")["results"]) == {opened["id"]}
    assert ids(api.operator.get(f"/records?quarantine={opened['id']}")["results"]) == ids([good, bad])
    assert api.agent.recall() == []

    path = f"/quarantines/{opened['id']}"
    assert api.operator.post(f"{path}/release", {"records": [good["id"]]})["closed_at"] is None
    assert api.operator.post(f"{path}/reject", {"reason": "Not true"})["closed_at"]
    assert api.operator.get(path)["counts"] == {"marked": 2, "released": 1, "rejected": 1}
    assert ids(api.agent.recall()) == ids([good])
    assert api.operator.post(f"{path}/release", {}, 409)["code"] == "already_decided"


def test_refusals(api):
    api.agent.write(source=feed(1))
    assert api.operator.post("/quarantines", {}, 400)["code"] == "no_criteria"
    api.agent.post("/quarantines", {"source_system": "feed"}, 403)
    path = f"/quarantines/{api.operator.post('/quarantines', {'source_system': 'feed'}, 201)['id']}"

    api.operator.post(f"{path}/reject", {}, 400)
    api.operator.post(f"{path}/release", {"records": []}, 400)  # it must not pass for "all"
    limited = api.key("operator", purposes=["support"])
    for read in ("/quarantines", path):
        limited.get(read, 403)
    assert api.agent.recall() == []
