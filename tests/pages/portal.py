from records.purposes import declare_purpose
from records.writing.write import write_records
from retention.access.portal_links import issue_link
from tests.cast import draft
from tests.erasing import describe
from tests.pages import ARABIC, MARKUP, Visit


def visits(scene):
    record = scene.write(text=f"{ARABIC} {MARKUP}")
    customer = describe(scene, name=MARKUP)
    own = {"secret": issue_link(customer.id, actor=scene.operator)[1]}
    one = own | {"id": record.id}
    purpose = own | {"id": declare_purpose("offers", "legitimate_interest", MARKUP, actor=scene.operator).id}
    return [
        Visit("portal:answer", purpose, None),
        Visit("portal:answer", purpose, None, post={"answer": "no"}),
        Visit("portal:home", own, None),
        Visit("portal:home", {"secret": "forged"}, None, is_page=False, status=404),
        Visit("portal:download", own, None, post={"download": "html"}),
        Visit("portal:erase", own, None),
        Visit("portal:erase", own, None, post={}),
        Visit("portal:forget", one, None),
        Visit("portal:forget", one, None, post={}),
        Visit("portal:correct", one, None),
        Visit("portal:correct", one, None, post={"text": MARKUP}),
    ]


def grow(scene, count):
    write_records([draft() for _ in range(count)], actor=scene.agent)
