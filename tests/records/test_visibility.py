"""One more condition on what agents get is one edit."""

from django.db.models import Q
from django.urls import reverse

from records import visibility
from tests.api.caller import Callers

REASON = "Nobody may be told of pets."


def test_every_way_of_reading_follows_a_new_condition(scene, monkeypatch):
    pet, tea = (scene.write(text=text, authority="system", category="fact") for text in ("Has a cat", "Has a teapot"))
    agent, browser = Callers(scene).agent, scene.client()

    def shown():
        replies = {
            "recall": agent.post("/recall", {"customer": "C-1"}),
            "search": agent.post("/recall", {"customer": "C-1", "query": "has"}),
            "profile": agent.post("/profile", {"customer": "C-1"}),
            "get": [agent.get(f"/records/{record.id}") for record in (pet, tea)],
        }
        page = browser.get(reverse("customers:agent", args=[pet.customer_id]))
        replies["dashboard"] = [record.text for record in page.context["given"]]
        assert all(tea.text in str(reply) for reply in replies.values())
        explained = [page, browser.get(reverse("records:detail", args=[pet.id]))]
        return {way for way, reply in replies.items() if pet.text in str(reply)}, [
            REASON in each.text for each in explained
        ]

    assert shown() == ({"recall", "search", "profile", "get", "dashboard"}, [False, False])

    no_pets = visibility.Condition("pets", lambda _: ~Q(text__contains="cat"), REASON)
    monkeypatch.setattr(visibility, "CONDITIONS", (*visibility.CONDITIONS, no_pets))

    assert shown() == (set(), [True, True])
