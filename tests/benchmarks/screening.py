"""How often screening is right, through the product's own write under the default rules.

python -m tests.benchmarks.screening sentences.tsv locomo10.json harmless.txt
"""

import argparse
import csv
import json
from collections import Counter
from pathlib import Path

from tests.benchmarks.recall_quality import facts_of
from tests.benchmarks.scratch import scratch_cast

FORMATS = """A .tsv file has the columns `result` and `text`. A result is card_number, credential, a sensitive kind, or
`stored` for text that is accepted with no label. Other files hold harmless text: LoCoMo's JSON, or one text a line"""


def results_of(cast, customer, text):
    """The code of a refusal, or else the labels and what else held it back. The grid accepts every observation."""
    from records.errors import Refused

    try:
        record = cast.write(customer, text=text, authority="customer")
    except Refused as refusal:
        return [refusal.code]
    return [*record.sensitive, *(reason for reason in record.reasons if reason != "sensitive")] or ["stored"]


def labelled_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [(row["result"], row["text"]) for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]


def harmless_texts(path):
    if path.suffix == ".json":
        return [text for conversation in json.loads(path.read_bytes()) for text, _ in facts_of(conversation)]
    return [line for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def score(cast, path):
    """A row is right if it gets its result and no other."""
    rows = [
        (wanted, results_of(cast, f"{path.name}-{number}", text), text)
        for number, (wanted, text) in enumerate(labelled_rows(path))
    ]
    right = Counter(wanted for wanted, got, _ in rows if got == [wanted])
    print(f"{path.name}: {right.total()} of {len(rows):,} right ({right.total() / len(rows):.1%})")
    for wanted, count in Counter(wanted for wanted, _, _ in rows).items():
        print(f"  {wanted}: {right[wanted]} of {count}")
    for wanted, got, text in rows:
        if got != [wanted]:
            print(f"  wanted {wanted}, got {', '.join(got)}: {text}")


def count_alarms(cast, path):
    from records.vocabulary import Sensitive

    rows = [(results_of(cast, f"{path.name}-{at}", text), text) for at, text in enumerate(harmless_texts(path))]
    refusals, kinds = {"card_number", "credential"}, set(Sensitive.values)
    refused = sum(bool(refusals & {*got}) for got, _ in rows)
    held = sum(
        bool({*got} - refusals - {"stored"} - kinds or {*got} & {"national_id", "bank_account"}) for got, _ in rows
    )
    labelled = sum(bool(kinds & {*got}) for got, _ in rows)
    print(f"{path.name}: of {len(rows):,}, {refused} refused, {held} held for review, {labelled} labelled")
    for got, text in sorted(rows):
        if got != ["stored"]:
            print(f"  {', '.join(got)}: {text}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", type=Path, nargs="+", help=FORMATS)
    paths = parser.parse_args().paths
    with scratch_cast() as cast:
        for path in paths:
            (score if path.suffix == ".tsv" else count_alarms)(cast, path)


if __name__ == "__main__":
    main()
