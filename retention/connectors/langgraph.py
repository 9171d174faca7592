from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from pydantic import Field, field_validator

from retention.connectors import databases
from retention.connectors.base import CUSTOMER, Text
from retention.connectors.databases import PostgresUrl, Rows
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
        spellings = [each.replace(".", self.replace_dots_with or ".") for each in ids]
        with databases.postgresql(self.url, self.timeout) as cursor:
            rows = Rows(cursor, self.table)
            # Label by label, so that the id "a.b" never matches customer a's namespace b.
            for place, label in enumerate(self.namespace, 1):
                if label != "*":
                    wanted = [label.replace(CUSTOMER, each) for each in spellings] if CUSTOMER in label else [label]
                    rows.where(f"split_part(prefix, '.', {place})", wanted)
            yield rows

    def caveat(self) -> str:
        return f"LangGraph's checkpoints of conversations are not part of its store. {databases.POSTGRESQL_CAVEAT}"
