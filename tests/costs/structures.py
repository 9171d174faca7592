"""Inputs whose cost could grow faster than their size. Each is set up for a size, and returns the work to measure."""

import io
from contextlib import suppress
from itertools import pairwise

import openpyxl

from records.errors import Invalid
from records.importing.readers.workbooks import open_workbook
from records.models import Derivation, Record
from records.writing.field_schemas import check_value
from records.writing.write import write_records
from retention.expiry.forecast import forecast
from retention.expiry.preview import preview
from retention.expiry.rulebook import Rulebook
from retention.models.policy import Policy
from tests.api.caller import Caller
from tests.benchmarks.costs.texts import PLAIN
from tests.cast import draft
from tests.retention.expiry.shortcuts import add_policy, fill


def alternating_values(cast, size, **parts):
    drafts = [draft(key="mood", text="", value=number % 2, **parts) for number in range(size)]
    agent = cast.agent
    return lambda: write_records(drafts, actor=agent)


def alternating_candidates(cast, size):
    return alternating_values(cast, size, category="fact")


def chain_of_summaries(cast, size):
    """Only the first falls due, and takes the rest along."""
    add_policy(cast, category="observation", max_age_days=30)
    chain = [each.record for each in write_records([draft() for _ in range(size)], actor=cast.agent)]
    Record.objects.filter(pk__in=[each.id for each in chain[1:]]).update(category="summary")
    Derivation.objects.bulk_create(Derivation(input=a, derived=b) for a, b in pairwise(chain))
    return lambda: forecast(cast.workspace)


def preview_of_a_new_workspace(cast, size):
    fill(cast.workspace, size)
    proposed = Rulebook(cast.workspace, [Policy(workspace=cast.workspace, name="All", max_age_days=0)])
    return lambda: preview(Rulebook.of(cast.workspace), proposed)


def unique_objects(_cast, size):
    return lambda: check_value({"uniqueItems": True}, [{"n": number} for number in range(size)])


def workbook(rows, last_column):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["customer", "text"])
    for number in range(2, rows + 2):
        book.active.append(["C-1", f"Note {number}"])
        book.active[f"{last_column}{number}"] = "stray"
    book.save(file)

    def read():
        with open_workbook(file, "", {}) as source:
            return list(source.items)

    return read


def cells_in_the_last_column(_cast, size):
    return workbook(size, "XFD")


def combining_marks(cast, size):
    return lambda: cast.write(text="a" + "\u0301\u0316" * (size // 2))


def large_texts(cast, size):
    drafts = [draft(text=f"{number} {PLAIN[:65_000]}") for number in range(size)]
    return lambda: write_records(drafts, actor=cast.agent)


def letters_against_a_pattern(_cast, size):
    def check():
        with suppress(Invalid):
            check_value({"pattern": "^([A-Za-z]+ ?)*$"}, "a" * size + "!")

    return check


def bytes_of_empty_objects(cast, size):
    body = b'{"records": [' + b"{}," * (size // 3) + b"{}]}"
    return lambda: Caller.of(cast, cast.agent).post("/records/batch", body, 413)


AT_FULL_SIZE = {
    combining_marks: 32_000,
    large_texts: 30,
    alternating_values: 1000,
    alternating_candidates: 1000,
    chain_of_summaries: 1000,
    preview_of_a_new_workspace: 10_000,
    letters_against_a_pattern: 260,
    unique_objects: 2000,
    cells_in_the_last_column: 2000,
    bytes_of_empty_objects: 8_000_000,
}
