"""The work that grows with a write's content is done before the lock, so that other changes need not wait for it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from records.content import text_from_value
from records.db.sql import unsaved
from records.errors import Problem
from records.models import Record, Workspace
from records.recall.index import entry_for
from records.remembering import Results, remembering
from records.vocabulary import TRUSTED_AUTHORITIES
from records.writing import field_schemas, screening
from records.writing.draft import Draft
from records.writing.propose import COPIED

_LINE = 200  # characters


@contextmanager
def worked_ahead(drafts: Collection[Draft], workspace: Workspace, known: Results | None = None) -> Iterator[None]:
    """Decides nothing: whatever has changed by the time of the lock is worked out again there."""
    with remembering(known) as is_first:
        if is_first:
            # A single write is spared the query.
            keys = {draft.key for draft in drafts if draft.key and draft.value is not None and len(drafts) > 1}
            schemas = dict(workspace.fields.filter(key__in=keys).values_list("key", "schema")) if keys else {}
            for draft in drafts:
                with suppress(Problem):
                    if draft.key in schemas and draft.value is not None:
                        field_schemas.check_value(schemas[draft.key], draft.value)
                    _read(draft, workspace)
        yield


def worked_out(drafts: Collection[Draft], workspace: Workspace) -> Results:
    """For another process to use as `known`. It needs no database."""
    with remembering():  # the drafts keep these two, so the steps that led to them need not be handed over
        for draft in drafts:
            _ = draft.guessed_kinds, draft.secret
    results: Results = {}
    with remembering(results):
        for draft in drafts:
            with suppress(Problem):
                _read(draft, workspace, lines_too=True)
    return results


def _read(draft: Draft, workspace: Workspace, *, lines_too: bool = False) -> None:
    text, _ = draft.text or text_from_value(draft.key, draft.value), draft.guessed_kinds
    if draft.secret:
        return
    if draft.import_id or draft.authority not in TRUSTED_AUTHORITIES:
        screening.suspicions([text, *draft.shown_beside_text], workspace.screened_terms)
    is_a_line = len(text) <= _LINE and draft.value is None and not (draft.metadata or draft.source_excerpt)
    if lines_too or not is_a_line:  # whose terms cost less than making its record twice
        entry_for(unsaved(Record, **{name: getattr(draft, name) for name in COPIED} | {"text": text}))
