"""Narrows a search for substrings in the index's entries to those that PostgreSQL's trigram index points at."""

from collections.abc import Iterable

from django.db.models import Func, Q, TextField
from django.db.models.lookups import Contains

from records.db.dialect import has_trigram_index

# pg_trgm skips punctuation, which would leave an id such as `c-1` without a trigram. So a letter stands in for it.
_MARKS = "-_.:/#@+"
_STAND_INS = "z" * len(_MARKS)
# The planner uses the index only for this very expression, so a change here needs a migration.
_INDEXED = Func(
    "folded",
    "digits",
    "terms",
    arg_joiner=" || ' ' || ",
    output_field=TextField(),
    template=f"translate(%(expressions)s, '{_MARKS}', '{_STAND_INS}')",
)


def may_hold(clues: Iterable[str]) -> Q:
    """For `IndexEntry`. True at least of each entry that has every clue in its folded text, its digits or its terms.

    Put it after the exact test: where the table is read whole after all, it is the dearer of the two.
    """
    if not has_trigram_index():
        return Q()
    marks = str.maketrans(_MARKS, _STAND_INS)
    return Q(*(Contains(_INDEXED, clue.translate(marks)) for clue in clues if len(clue) >= 3))
