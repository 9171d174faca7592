from records.rules.permissions import Permission
from retention.actions.erasure import open_erasure
from tests.pages import ARABIC, MARKUP, Visit, add_rows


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
    add_rows(scene.write(category="fact", text=f"probe {count}"), count)
