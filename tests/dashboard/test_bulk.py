from records.models import Record
from retention.expiry.policies import PolicyDraft, save_policy
from retention.models import BulkFix
from tests.dashboard.filling import form_on


def test_an_old_tabs_preview_is_refused_and_shown_anew(scene):
    scene.write(text="Lives in Elder Street")
    browser = scene.client("reviewer")
    form = form_on(browser.get("/records/bulk/new/?action=forget&q=elder"))
    scene.write("C-2", text="Works in Elder Street")
    reply = form.send(browser)
    assert "changed since the preview" in reply.text
    assert "Forget 2 records" in reply.text
    assert not BulkFix.objects.exists()


def test_a_filter_or_a_selection_that_cannot_be_read_chooses_nothing(scene):
    scene.write()
    for query in ("status=activ", "ids=7", "custmer=C-1"):
        assert scene.client().get(f"/records/bulk/new/?action=forget&{query}").status_code == 400


def test_a_corrections_form_says_when_it_moves_the_date_of_deletion(scene):
    save_policy(PolicyDraft(name="Model notes", authority="model", max_age_days=90), actor=scene.operator)
    moved, unmoved = (
        scene.client().get(f"/records/{scene.write(authority=authority).id}/correct/").text
        for authority in ("model", "tool")
    )
    assert all(words in moved for words in ("changes the date of deletion", "Model notes", "will be kept"))
    assert "date of deletion" not in unmoved


def test_a_sensitive_sample_is_masked_before_and_after(scene):
    scene.write(text="Attends the Tuesday circle in Elder Street")
    address = "/records/bulk/new/?action=correct&find=Elder&replace=Alder"
    assert "Tuesday circle" in scene.client().get(address).text
    Record.objects.update(sensitive=["religion"])
    page = scene.client().get(address).text
    assert ("Tuesday circle" in page, "Masked" in page) == (False, True)
