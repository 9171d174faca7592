"""How an import's time and memory grow with the file, and how quickly one past the limit is refused.

    python -m tests.benchmarks.imports [--format csv xlsx json jsonl] [--postgres]

Each figure is of one whole `import_records` process in a new installation. Exits 1 if a target is missed.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import openpyxl

from tests.installation import Installation, scratch_database

SIZES = (10_000, 100_000)
MAX_TIME_RATIO, MAX_MEMORY_RATIO = 12, 1.5
ROWS_OF_A_CUSTOMER = 50
HEADER = ["customer", "category", "text", "valid_from"]


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    report: dict

    def __str__(self):
        return f"{self.seconds:7.1f} s {self.cpu_seconds:7.1f} s of CPU {self.megabytes:6.0f} MB"


def rows(count):
    """Every text differs, and each customer's rows are spread over the whole file."""
    for each in range(count):
        text = f"Asked on visit {each} for the parcel to be left at gate {each % 97}, and for a call beforehand"
        category = "preference" if each % 3 else "observation"
        yield [
            f"C-{each % (count // ROWS_OF_A_CUSTOMER)}",
            category,
            text,
            f"2025-{each % 12 + 1:02}-{each % 28 + 1:02}",
        ]


def write_file(path, count):
    if path.suffix == ".xlsx":
        workbook = openpyxl.Workbook(write_only=True)
        sheet = workbook.create_sheet()
        sheet.append(HEADER)
        for row in rows(count):
            sheet.append(row)
        workbook.save(path)
        return
    objects = (json.dumps(dict(zip(HEADER, row, strict=True))) for row in rows(count))
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            csv.writer(file).writerow(HEADER)
            csv.writer(file).writerows(rows(count))
        elif path.suffix == ".jsonl":
            file.writelines(f"{each}\n" for each in objects)
        else:
            file.writelines(f"{',' if place else '['}{each}" for place, each in enumerate(objects))
            file.write("]")


def measure(installation, path):
    command = [*installation.command, "import_records", path, "--workspace", "northwind", "--json"]
    started = time.monotonic()
    with subprocess.Popen(command, env=installation.env, cwd=installation.folder, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    return Run(time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, json.loads(printed))


def new_installation(stack, postgres, kind=Installation):
    settings = {"DATABASE_URL": stack.enter_context(scratch_database())} if postgres else {}
    return kind(stack.enter_context(tempfile.TemporaryDirectory()), **settings).init()


def refusals():
    """Returns the quickest, which is all but the cost of starting the command."""
    with ExitStack() as stack:
        installation = new_installation(stack, postgres=False)
        large, packed = installation.folder / "large.csv", installation.folder / "packed.xlsx"
        with large.open("wb") as file:
            file.truncate(500_000_001)
        write_file(packed, 100)
        with (
            zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("x", "w") as part,
        ):
            for _ in range(501):
                part.write(b" " * 1_000_000)
        runs = {path.name: measure(installation, path) for path in (large, packed)}
    for name, run in runs.items():
        assert "over the limit" in run.report["errors"][0]["message"], run.report
        print(f"{name:>14} {run}  refused")
    return min(runs.values(), key=lambda run: run.cpu_seconds)


def one_import(suffix, count, postgres, kind=Installation):
    with ExitStack() as stack:
        installation = new_installation(stack, postgres, kind)
        write_file(path := Path(installation.folder, f"notes.{suffix}"), count)
        run = measure(installation, path)
    assert run.report["accepted"] == count, run.report
    return run


def growth(suffix, postgres, start):
    runs = []
    for count in SIZES:
        runs.append(one_import(suffix, count, postgres))
        print(f"{suffix:>6} {count:>7,} {runs[-1]}", flush=True)
    small, large = runs
    ratios = large.seconds / small.seconds, large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
    net = (large.cpu_seconds - start.cpu_seconds) / (small.cpu_seconds - start.cpu_seconds)
    print("{:>14} {:7.1f} x {:7.1f} x {:13.2f} x   CPU without the start: {:.1f} x".format("ratio", *ratios, net))
    return max(ratios[:2]) <= MAX_TIME_RATIO and ratios[2] <= MAX_MEMORY_RATIO


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", nargs="+", choices=["csv", "xlsx", "json", "jsonl"], default=["csv"])
    parser.add_argument("--postgres", action="store_true", help="on TEST_DATABASE_URL, and not on SQLite")
    options = parser.parse_args()
    start = refusals()
    met = [growth(suffix, options.postgres, start) for suffix in options.format]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
