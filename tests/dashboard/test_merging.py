from django.urls import reverse

from retention.merging.merge import merge_customers
from tests.cast import days


def test_the_previews_mask_sensitive_text(scene):
    for day, customer in enumerate(("C-1", "guest"), -2):
        scene.write(customer, key="diet", text=f"Quokka {customer}", valid_from=days(day), sensitive=("health",))
        scene.write(customer, text=f"Zebra {customer}")
    browser, guest = scene.client("reviewer"), scene.customer("guest").id
    pages = [browser.get(reverse("customers:merge_into", args=[guest, scene.customer().id])).text]
    merge_customers("guest", "C-1", actor=scene.agent)
    pages.append(browser.get(reverse("customers:unmerge", args=[guest])).text)
    assert [("Zebra guest" in each, "Quokka" in each) for each in pages] == [(True, False)] * 2
