from records.permissions import Permission
from records.writing.correct import Correction, correct
from tests.dashboard.memories import marked_customer
from tests.dashboard.runs import converse, many_runs
from tests.pages import ARABIC, FORMULA, MARKUP, Visit


def visits(scene):
    marked_customer(scene)
    wrong, mended = scene.write(MARKUP, text=ARABIC), scene.write(MARKUP, text=MARKUP)
    run = converse(scene, MARKUP, MARKUP, "failure", wrong=[wrong], writes=f"{MARKUP} again")
    converse(scene, MARKUP, FORMULA, "success")
    baseline = converse(scene, MARKUP, ARABIC, baseline=True)
    correction = correct(mended.id, Correction(text=f"Not {MARKUP}", reason=MARKUP), actor=scene.operator).record
    many_runs(scene, success=40, failure=6, unreported=2)
    many_runs(scene, success=20, failure=14, unreported=9, baseline=True)
    return [
        Visit("runs:index"),
        Visit("runs:index", query=f"record={wrong.id}"),
        Visit("runs:detail", {"id": run.id}),
        Visit("runs:detail", {"id": baseline.id}),
        Visit("records:detail", {"id": correction.id}),
        Visit("records:correct", {"id": wrong.id}, Permission.CORRECT),
        Visit("runs:effect"),
        Visit("runs:effect", query="before=2020-01-01"),
        Visit("runs:baseline", permission=Permission.MANAGE_POLICIES),
        Visit("runs:baseline", permission=Permission.MANAGE_POLICIES, post={"share": "10"}),
    ]


def grow(scene, count):
    many_runs(scene, success=count)
