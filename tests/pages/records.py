from records.models import Record
from records.permissions import Permission
from records.writing.correct import Correction, correct
from retention.forget import forget
from retention.holds import place_hold
from tests.dashboard.memories import EVERY_TEXT, marked_customer, recalled, write_many
from tests.pages import ARABIC, FORMULA, MARKUP, Visit


def visits(scene):
    marked_customer(scene)
    scene.write(text=FORMULA, key=FORMULA)
    source = scene.write(MARKUP, text=ARABIC)
    first = scene.write(
        MARKUP, text=MARKUP, value=MARKUP, metadata={MARKUP: 1}, derived_from=(source.id,), **EVERY_TEXT
    )
    record = correct(first.id, Correction(text=f"{ARABIC} {MARKUP}", reason=MARKUP), actor=scene.operator).record
    scene.write(MARKUP, category="summary", text=MARKUP, derived_from=(record.id,), case=MARKUP, purpose=MARKUP)
    place_hold(MARKUP, record_id=record.id, actor=scene.operator)
    recalled(scene, MARKUP, purpose=MARKUP, case=MARKUP)
    scene.write(MARKUP, text=f"{ARABIC} {MARKUP} again")  # a near copy
    hidden = scene.write()
    forget(hidden.id, actor=scene.agent)
    diagnosis = scene.write(MARKUP)
    Record.objects.filter(id=diagnosis.id).update(sensitive=["health"])
    this = {"id": record.id}
    return [
        Visit("records:index"),
        Visit("records:new", permission=Permission.WRITE),
        Visit("records:new", permission=Permission.WRITE, post={"about": "shared", "text": MARKUP}),
        Visit("records:reveal", permission=Permission.REVEAL, post={"records": diagnosis.id}),
        Visit("records:mask", post={}),
        Visit("records:detail", this),
        Visit("records:correct", this, Permission.CORRECT),
        Visit("records:replace", this, Permission.WRITE),
        Visit("records:labels", this, Permission.REVIEW),
        Visit("records:undo", this, Permission.FORGET),
        Visit("records:forget", this, Permission.FORGET),
        Visit("records:restore", {"id": hidden.id}, Permission.FORGET, post={}),
    ]


def grow(scene, count):
    write_many(scene, count, MARKUP)
