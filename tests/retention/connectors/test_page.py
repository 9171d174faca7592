import pytest
from django.urls import reverse

from tests.dashboard.reading import words
from tests.retention.connectors.servers import SECRET


@pytest.fixture
def shop(workspace):
    return workspace


def page(scene, role="administrator"):
    return scene.client(role).get(reverse("connectors:index"))


def test_with_none_declared_it_shows_an_entry_that_works(scene, declare, settings, monkeypatch):
    response = page(scene)
    assert "No outside copy is declared" in words(response)
    monkeypatch.setenv("CRM_DATABASE_URL", "postgresql://crm")
    settings.CONNECTORS_FILE.write_text(response.context["example"])
    assert "CRM notes Not tested" in words(page(scene))


def test_it_calls_nothing_and_shows_no_address_no_secret_and_no_other_workspace(scene, declare, receiver):
    declare("webhook", url=f"{receiver.url}/hunter2", secret=SECRET)
    declare("manual", instructions="Shred the folder.")
    declare("manual", label="Of another", workspace="contoso", instructions="Ask.")
    text = page(scene).text
    assert "Shred the folder." in text
    assert not [each for each in ("hunter2", receiver.url, SECRET, "Of another") if each in text]
    assert receiver.messages == []
    button = reverse("connectors:test", args=["webhook"])
    assert (button in text, button in page(scene, "reviewer").text) == (True, False)


def test_a_receiver_of_announcements_alone_is_not_said_to_hold_up_erasures(scene, declare, receiver):
    declare("webhook", url=receiver.url, secret=SECRET, events=["record.stale"])
    receiver.status = 500
    scene.client().post(reverse("connectors:test", args=["webhook"]))
    overview = words(scene.client().get(reverse("overview:index")))
    assert ("webhook is failing" in overview, "Erasures wait" in overview) == (True, False)
