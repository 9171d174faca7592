"""A customer on a phone, in their own language."""

import pytest
from django.conf import settings
from django.urls import reverse

from records.purposes import declare_purpose
from retention.access.portal_links import issue_link
from retention.consent import record_answer
from tests.browser.conftest import axe_violations, photograph
from tests.cast import exists
from tests.erasing import describe
from tests.test_translations import english_in

pytestmark = pytest.mark.browser

WORDS = {
    "ar": ("ليلى", "عروض بالبريد", "تحب الشاي الأخضر", "سحب موافقتي", "رفضت", "rtl"),
    "ru": ("Лейла", "Предложения по почте", "Любит зелёный чай", "Отозвать согласие", "Вы отказались", "ltr"),
}


@pytest.mark.parametrize("language", WORDS)
def test_a_customer_withdraws_a_consent(open_tab, scene, language):
    name, description, note, withdraw, refused, direction = WORDS[language]
    customer = describe(scene, name=name)
    declare_purpose("marketing", "consent", description, actor=scene.operator)
    record_answer("C-1", "marketing", True, "form", actor=scene.operator)
    record, kept = scene.write(purpose="marketing", text=note), scene.write(authority="staff", text=f"{note} 2")
    page = open_tab(width=390)

    def check(step):
        text = page.title() + " " + page.inner_text("body")
        for _, own_name in settings.LANGUAGES:
            text = text.replace(own_name, "")
        assert english_in(text) == []
        assert page.evaluate("[document.dir, document.documentElement.scrollWidth]") == [direction, 390]
        assert axe_violations(page) == []
        photograph(page, f"own-page-{language}-{step}")
        page.set_viewport_size({"width": 390, "height": 900})

    page.goto(reverse("portal:home", args=[issue_link(customer.id, actor=scene.operator)[1]], query={"lang": language}))
    check("before")
    page.get_by_role("link", name=withdraw).click()
    page.wait_for_url("**/purposes/*/")
    check("asked")
    assert exists(record)
    page.get_by_role("button", name=withdraw).click()
    page.get_by_text(refused).wait_for()
    check("after")
    assert (exists(record), exists(kept)) == (False, True)
