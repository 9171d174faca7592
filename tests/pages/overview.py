from records.permissions import Permission
from records.writing.write import write_records
from retention.erasure.intake import open_erasure
from tests.cast import draft
from tests.pages import ARABIC, MARKUP, Visit


def visits(scene):
    scene.write(MARKUP, category="fact", text=MARKUP)
    scene.write("C-2", category="fact", text=ARABIC)
    open_erasure([MARKUP], "gdpr", actor=scene.actor())
    return [
        Visit("overview:index"),
        Visit("overview:checklist", permission=Permission.ADMINISTER, post={"hide": ""}),
        Visit("search:index"),
        Visit("search:index", query="q=probe"),
        Visit("search:index", query=f"q={ARABIC}"),
        Visit("search:index", query="q=nothing+like+it"),
    ]


def grow(scene, count):
    drafts = [draft(f"probe-{count}-{number}", category="fact", text="probe") for number in range(count)]
    write_records(drafts, actor=scene.agent)
    for each in drafts[-10:]:
        open_erasure([each.customer], "gdpr", actor=scene.operator)
