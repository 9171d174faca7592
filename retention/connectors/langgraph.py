from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import Field, field_validator

from retention.connectors import databases
from retention.connectors.base import CUSTOMER, Subject, Text
from retention.connectors.databases import PostgresUrl, Rows
from retention.connectors.spellings import as_a_word, with_uuid_spellings
from retention.connectors.sql import RowStore


class LangGraphStore(RowStore):
    """A PostgresStore. Its `prefix` column joins a namespace's labels with dots; vectors go with their row."""

    kind = "langgraph"
    title = "LangGraph store"

    url: PostgresUrl
    namespace: list[Text]
    table: Text = "store"
    replace_dots_with: str | None = Field(None, pattern=r"^[^.]+$")

    @field_validator("namespace")
    @classmethod
    def _names_the_customer(cls, labels: list[str]) -> list[str]:
        if sum(label.count(CUSTOMER) for label in labels) != 1:
            raise ValueError(f'must have {CUSTOMER} once, as in ["memories", "{CUSTOMER}"]')
        if any("." in label or ("*" in label and label != "*") for label in labels):
            raise ValueError("a label cannot have a dot, and * must be a whole label")
        return labels

    @contextmanager
    def rows_of(self, ids: Sequence[str]) -> Iterator[Rows]:
        with databases.postgresql(self.url, self.timeout) as cursor:
            yield self._rows(cursor, ids)

    def confusable(self, ids: Sequence[str], others: Sequence[str]) -> set[str]:
        """Where ids have both dots and what replaces them, `ann_lee` may be either of two customers, known or not."""
        if not (mark := self.replace_dots_with):
            return set()
        taken = set(map(self._spelling, others))
        any_dotted, any_marked = (any(sign in other for other in others) for sign in (".", mark))
        return {
            each
            for each in ids
            if self._spelling(each) in taken or ("." in each and any_marked) or (mark in each and any_dotted)
        }

    def has_doubtful(self, subject: Subject) -> bool:
        with databases.postgresql(self.url, self.timeout) as cursor:
            if any("." in self._spelling(each) for each in subject.ids):  # so any namespace may be how it was written
                return self._rows(cursor).any()
            return self._rows(cursor, with_uuid_spellings(subject.ids)).any()

    def misses(self, subject: Subject) -> bool:
        """Whether the subject is in the store, though not at the place that `namespace` gives."""
        ids = [self._spelling(each) for each in subject.ids]
        fixed = [label for label in self.namespace if label != "*" and CUSTOMER not in label]
        labels = [label.replace(CUSTOMER, each) for label in self.namespace if CUSTOMER in label for each in ids]
        with databases.postgresql(self.url, self.timeout) as cursor:
            rows = Rows(cursor, self.table)
            if self._rows(cursor).any():
                rows.meeting(f"string_to_array(prefix, '.') @> {rows.parameter(fixed)}::text[]")
                return rows.meeting(f"string_to_array(prefix, '.') && {rows.parameter(labels)}::text[]").any()
            if any("." in each for each in ids):
                return rows.any()
            # The entry fits nobody's items, so any trace of the subject counts.
            in_namespace = f"prefix ~ {rows.parameter(as_a_word(ids))}::text"
            return rows.meeting(f"{in_namespace} OR ({rows.is_among('key', subject.ids)})").any()

    def _spelling(self, id_: str) -> str:
        return id_.replace(".", self.replace_dots_with or ".")

    def _rows(self, cursor: Any, ids: Sequence[str] | None = None) -> Rows:
        """Of these customers, or of any. Label by label, so that "a.b" never matches customer a's namespace b."""
        rows = Rows(cursor, self.table)
        for place, label in enumerate(self.namespace, 1):
            stored = f"split_part(prefix, '.', {place})"
            if CUSTOMER in label and ids is None:
                before, after = (f"{rows.parameter(each)}::text" for each in label.split(CUSTOMER))
                rows.meeting(f"{stored} != '' AND starts_with({stored}, {before})")
                rows.meeting(f"right({stored}, length({after})) = {after}")
            elif CUSTOMER in label:
                rows.where(stored, [label.replace(CUSTOMER, self._spelling(each)) for each in ids or ()])
            elif label != "*":
                rows.where(stored, [label])
        return rows

    def caveat(self) -> str:
        return f"LangGraph's checkpoints of conversations are not part of its store. {databases.POSTGRESQL_CAVEAT}"
