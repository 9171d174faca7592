from django.urls import reverse

from records.credentials import revoke_key
from records.purposes import declare_purpose
from retention.expiry.policies import PolicyDraft, save_policy
from retention.rules.processing import processing_of


def test_each_purpose_has_its_own_facts(cast):
    declare_purpose("delivery", "contract", "To bring your order", actor=cast.system)
    declare_purpose("offers", "consent", "Offers", actor=cast.system)
    cast.write("C-1", purpose="delivery", sensitive=("health",))
    cast.write("C-1", purpose="delivery", category="fact", authority="customer")
    cast.write("C-2")
    cast.key("reader", purposes=["offers"]), cast.key("auditor")
    revoke_key(cast.key("operator").id, actor=cast.system)
    for name, purpose in (("All", ""), ("Offers", "offers")):
        save_policy(PolicyDraft(name=name, purpose=purpose, max_age_days=9), actor=cast.system)

    assert [
        (
            *(each.name, each.records, each.customers, set(each.categories), each.sensitive),
            *([policy.name for policy in each.policies], [key.role for key in each.readers]),
        )
        for each in processing_of(cast.system)
    ] == [
        ("delivery", 2, 1, {"fact", "observation"}, ["health"], ["All"], ["agent"]),
        ("offers", 0, 0, set(), [], ["All", "Offers"], ["agent", "reader"]),
        ("general", 1, 1, {"observation"}, [], ["All"], ["agent", "reader"]),
    ]


def test_the_page_names_a_models_host_and_not_its_key(scene, settings):
    settings.EXTRACTION_URL = "https://user:hunter2@models.example/v1?key=hunter2"
    page = scene.client().get(reverse("purposes:processing")).text
    assert "Chat model, at models.example" in page
    assert "hunter2" not in page
