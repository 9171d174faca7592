"""The ids that an export's rows and people get where it is loaded."""

import re
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from retention.transfer.lines import Line
from retention.transfer.tables import Table

_ID = re.compile(r"[0-9a-f]{8}-(?:[0-9a-f]{4}-){3}[0-9a-f]{12}")


@dataclass(frozen=True)
class Ids:
    mask: int = 0  # rows keep their ids if it is 0. It changes only their random end, so they sort as before
    people: dict[UUID, UUID] = field(default_factory=dict)

    def new(self, old: UUID) -> UUID:
        return self.people.get(old) or UUID(int=old.int ^ self.mask)

    def within(self, value: Any) -> Any:
        """JSON that holds no prose, with each id in it replaced."""
        if isinstance(value, dict):
            return {name: self.within(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self.within(part) for part in value]
        return str(self.new(UUID(value))) if isinstance(value, str) and _ID.fullmatch(value) else value

    def in_row(self, table: Table, row: Line) -> Line:
        changed: Line = {name: self.new(value) for name, value in row.items() if isinstance(value, UUID)}
        for name in row.keys() & table.ids_inside:
            if isinstance(row[name], str):
                changed[name] = " ".join(self.new(UUID(each)).hex for each in row[name].split())
            else:
                changed[name] = self.within(row[name])
        return row | changed
