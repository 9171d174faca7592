"""What `import_records` prints."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from uuid import UUID

from memory_admin.dashboard.imports.refused import refused_as_csv
from records.importing.readers.dates import ORDERS
from records.importing.readers.reading import SAMPLE_ITEMS, Layout
from records.importing.readers.refusals import Refusal
from records.importing.rows import Chunk, StagedFile
from records.vocabulary import Outcome

REFUSALS_SHOWN = 20
LABELS = {
    Outcome.ACCEPTED: "accepted",
    Outcome.REVIEW: "waiting for review",
    Outcome.DUPLICATE: "already here",
    Outcome.REFUSED: "refused",
}


@dataclass
class Report:
    is_dry_run: bool
    staged: StagedFile | None = None  # None if the file was refused as a whole
    findings: dict[str, Any] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)
    due_at_next_sweep: int = 0
    import_id: UUID | None = None
    fault: str = ""

    def add(self, chunk: Chunk) -> None:
        assert self.staged
        self.counts += chunk.counts
        self.due_at_next_sweep += chunk.due_at_next_sweep
        self.staged.spool.keep_refusals(chunk.refusals)

    def refusals(self) -> Iterator[Refusal]:
        return self.staged.spool.refusals() if self.staged else iter(())

    def refused_as_csv(self) -> Iterator[str]:
        return refused_as_csv(self.refusals())

    def as_json(self) -> Iterator[str]:
        """In pieces, as there may be an error for each row."""
        summary: dict[str, Any] = {str(outcome): self.counts[outcome] for outcome in LABELS}
        if self.is_dry_run:
            summary["due_at_next_sweep"] = self.due_at_next_sweep
            summary["ids_differing_by_case"] = self.findings.get("ids_differing_by_case", [])
        if self.staged and (left_out := self.staged.layout.left_out):
            summary["columns_left_out"] = left_out
        yield json.dumps(summary).removesuffix("}") + ', "errors": ['
        for place, (row, message) in enumerate(self._errors()):
            yield ", " * bool(place) + json.dumps({"row": row, "message": message})
        yield "]}\n"

    def _errors(self) -> Iterator[tuple[int | None, str]]:
        yield from ((refusal.row, refusal.cause) for refusal in self.refusals())
        if self.fault:
            yield None, self.fault

    def doubt(self) -> str:
        if not self.staged or not (layout := self.staged.layout).has_guessed_encoding:
            return ""
        advice = f"The encoding {layout.encoding} is a guess. If these letters are wrong, name another (--encoding)."
        names = [f"  column: {name[:100]}" for name in layout.columns if not name.isascii()]
        return "\n".join(map(_harmless, [advice, *names[:SAMPLE_ITEMS], *_sample(layout)]))

    def as_text(self) -> Iterator[str]:
        if self.staged and (self.counts or not self.fault):
            yield from (_harmless(line) + "\n" for line in self._lines(self.staged))

    def _lines(self, staged: StagedFile) -> Iterator[str]:
        layout, order = staged.layout, ORDERS.get(staged.drafter.date_order)
        read_as = filter(None, [layout.description, layout.encoding, order and f"dates with the {order}"])
        yield f"{staged.drafter.file_name}: {', '.join(read_as)}"
        if self.is_dry_run:
            yield from (f"  {name} -> {target}" for name, target in layout.columns.items())
            yield from _sample(layout)
        elif kept := [name for name, target in layout.columns.items() if target == "metadata"]:
            yield f"Kept as metadata: {', '.join(kept)}"
        if layout.left_out:
            yield f"Left out: {', '.join(layout.left_out)}. To give agents one of them, add --column NAME=metadata."
        yield "Dry run, nothing is stored:" if self.is_dry_run else "Imported:"
        yield from (f"{self.counts[outcome]:>9,} {label}" for outcome, label in LABELS.items())
        if self.is_dry_run:
            yield f"{self.due_at_next_sweep:>9,} of the new records would be deleted by the next sweep"
        for ids in self.findings.get("ids_differing_by_case", []):
            yield f"These ids differ only by case, and stay separate customers: {', '.join(ids)}"
        yield from (f"Row {each.row}: {each.cause}" for each in islice(self.refusals(), REFUSALS_SHOWN))
        if (more := self.counts[Outcome.REFUSED] - REFUSALS_SHOWN) > 0:
            yield f"And {more:,} more. --refused FILE or --json gives them all."
        if self.import_id and (self.counts[Outcome.ACCEPTED] or self.counts[Outcome.REVIEW]):
            yield f"The import's id, by which it can be quarantined, is {self.import_id}."


def _sample(layout: Layout) -> Iterator[str]:
    for row in layout.preview:
        said = (row.fields.get(name) for name in ("customer", "text", "value"))
        yield f"  row {row.number}: {' | '.join(str(each) for each in said if each)[:100]}"


def _harmless(line: str) -> str:
    """A file's text must not drive the terminal."""
    return "".join(each if each.isprintable() else " " for each in line)
