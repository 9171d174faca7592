"""Records as a key-value store, which is how the adapters and task state use them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Unpack, get_args

from memory_admin_client._errors import Conflict, HeldForReview, Invalid, NotFound
from memory_admin_client._models import Authority, Category, Record, RecordParts, Written
from memory_admin_client._routes.records import forget, recall, write
from memory_admin_client._steps import PAGE, Caller, Steps, given, to_json

_HIGHEST_FIRST = get_args(Authority)


def holders(caller: Caller, category: Category | None, key: str) -> Steps[list[Record]]:
    """The customer's records under a key, the one that prevails first. A wider case or purpose may add some.

    No category means any but task state, which is the application's alone.
    """
    if not key.strip():
        raise ValueError("The key must not be empty.")
    found = yield from recall(caller, category=category, key=key, limit=PAGE)
    own = [each for each in found.records if each.customer is not None and (category or each.category != "task_state")]
    # The sort is stable, so the newer stays first.
    return sorted(own, key=lambda record: (_HIGHEST_FIRST.index(record.authority), record.case is None))


def current(caller: Caller, category: Category | None, key: str) -> Steps[Record | None]:
    return next(iter((yield from holders(caller, category, key))), None)


def read(
    caller: Caller,
    *,
    under: str | None = None,
    outside: str | None = None,
    query: str = "",
    wanted: Callable[[Record], bool] | None = None,
    most: int | None = None,
) -> Steps[list[Record]]:
    """The customer's records under a prefix of keys, or outside one: one for each key, and no task state.

    Those that match the query come first, and the rest follow, newest first. A framework takes an empty result for an
    empty store, and writes its defaults over what is there.
    """
    found: list[Record] = []
    seen: set[str] = set()
    for asked in dict.fromkeys([query, ""]):
        # All that is fetched is logged as recalled, so the first page is no larger than it has to be.
        offset, limit = 0, PAGE if wanted or most is None else min(most, PAGE)
        score_of_the_rest = min([0.0, *(record.score or 0.0 for record in found)]) if query else None
        while most is None or len(found) < most:
            narrowed = given(key_prefix=under, not_key_prefix=outside, shared=False, newer=False)
            page = yield from recall(caller, asked, limit=limit, offset=offset, **narrowed)
            for record in page.records:
                if record.category == "task_state" or (name := record.key or record.id) in seen:
                    continue
                seen.add(name)
                holder = (yield from current(caller, None, name)) if page.overruled_by(record) else record
                if holder and (wanted is None or wanted(holder)):
                    found.append(holder.model_copy(update={"score": record.score if asked else score_of_the_rest}))
            if not page.has_more:
                break
            offset, limit = offset + limit, PAGE
    return found[:most]


def put(caller: Caller, text: str | None = None, **parts: Unpack[RecordParts]) -> Steps[Written]:
    """A write that takes effect now, or raises."""
    written = yield from write(caller, text, **parts)
    if written.is_held:
        raise HeldForReview(written)
    return written


def swap(caller: Caller, expected: str | None, text: str | None = None, **parts: Unpack[RecordParts]) -> Steps[Written]:
    """A `put` that is a conflict unless the key still has the record `expected`, or for None, no record."""
    if expected is not None:
        replacing = parts.copy()
        replacing["replaces"] = expected
        try:
            return (yield from put(caller, text, **replacing))
        except Invalid as error:
            if error.field != "replaces":
                raise
            # It was read from a wider scope. The new one starts this scope's own slot, if it would prevail there.
            wider = yield from current(caller, parts["category"], parts.get("key") or "")
            outranked = wider and _HIGHEST_FIRST.index(wider.authority) < _HIGHEST_FIRST.index(parts["authority"])
            if outranked:
                raise
    parts["if_absent"] = True
    return (yield from put(caller, text, **parts))


def remove(caller: Caller, key: str, expected: str | None = None) -> Steps[None]:
    """Forgets every record under a key, so that none shows through."""
    records = yield from holders(caller, None, key)
    if expected and expected not in [record.id for record in records]:
        raise Conflict({"status": 409, "code": "not_current", "detail": "The record has changed since it was read."})
    # The one that prevails goes last, so that a refusal leaves what is read as it was.
    for record in reversed(records):
        with suppress(NotFound):
            yield from forget(caller, record.id)


def is_vouched_for(record: Record) -> bool:
    return record.verified or record.authority in ("system", "staff")


def says_only_its_value(record: Record) -> bool:
    """Whether the server made the text from the value. If not, someone wrote those words, perhaps to correct it."""
    shown = record.value if isinstance(record.value, str) and record.value.strip() else to_json(record.value)
    return record.value is not None and record.text == (f"{record.key}: {shown}" if record.key else shown)
