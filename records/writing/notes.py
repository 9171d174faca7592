"""What a person writes beside a decision. It is stored, so it may not hold what a record may not."""

from records.actor import Actor
from records.errors import Refused
from records.validation import clean_note
from records.writing import labels, screening
from records.writing.propose import refusal_of
from records.writing.reasons import explain


def checked_note(text: str, actor: Actor, *, field: str = "reason", required: bool = False) -> str:
    note = clean_note(field, text, required=required)
    if secret := screening.find_secret([note]):
        raise Refused(f"{field}: {explain(secret)}", code=secret, field=field)
    if refused := labels.refused_in(note, actor.workspace.sensitive_actions):
        raise Refused(f"{field}: {refusal_of(refused).detail}", code="sensitive", field=field)
    return note
