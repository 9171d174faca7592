"""An import of a CSV file into a new installation, beside the first release's."""

from tests.benchmarks.imports import one_import
from tests.benchmarks.speed.first_release import FirstRelease
from tests.benchmarks.speed.timing import heading, row, verdict
from tests.installation import Installation

ROWS, TARGET = 100_000, 0.5


def imports(_):
    heading(f"Import {ROWS:,} rows", "This version", "First release", "Ratio", "Target")
    for database, postgres in (("SQLite", False), ("PostgreSQL", True)):
        times = [one_import("csv", ROWS, postgres, kind).seconds for kind in (Installation, FirstRelease)]
        row(database, *(f"{each:.1f} s" for each in times), verdict(times[0] / times[1], TARGET), TARGET)
