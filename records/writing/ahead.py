"""The work that grows with a write's content is done before the lock, so that other changes need not wait for it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from records.content import text_from_value
from records.errors import Problem
from records.models import Record, Workspace
from records.recall.index import entry_for
from records.remembering import remembering
from records.vocabulary import TRUSTED_AUTHORITIES
from records.writing import field_schemas, labels, screening
from records.writing.draft import Draft
from records.writing.propose import COPIED, secret_in, shown_beside_text


@contextmanager
def worked_ahead(drafts: Collection[Draft], workspace: Workspace) -> Iterator[None]:
    """Decides nothing: whatever has changed by the time of the lock is worked out again there."""
    with remembering() as is_first:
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


def _read(draft: Draft, workspace: Workspace) -> None:
    record, beside = Record(**{name: getattr(draft, name) for name in COPIED}), shown_beside_text(draft)
    record.text = draft.text or text_from_value(draft.key, draft.value)
    labels.guessed(draft)
    if secret_in(draft):
        return
    if draft.import_id or draft.authority not in TRUSTED_AUTHORITIES:
        screening.suspicions([record.text, *beside], workspace.screened_terms)
    entry_for(record)
