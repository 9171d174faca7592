"""Whether recall shows how things stand: a note that outdates a result, and distinct notes behind a pile of copies.

python -m tests.benchmarks.free_text pairs.tsv unrelated.txt [--model local]

`pairs.tsv` has the columns relation, language, earlier and later. `unrelated.txt` has a sentence on each line.
"""

import argparse
import csv
import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean

from tests.benchmarks.recall_quality import embed_with
from tests.benchmarks.scratch import scratch_cast
from tests.records.recall.piles import PILES

UNRELATED, DRAWS = 40, 5


def remember(cast, customer, texts):
    """An hour apart."""
    from records.writing.write import write_records
    from tests.cast import draft

    start = datetime.now(UTC) - timedelta(hours=len(texts))
    drafts = [draft(customer, text=text, valid_from=start + timedelta(hours=at)) for at, text in enumerate(texts)]
    write_records(drafts, actor=cast.agent)


def measure(cast, trials, name):
    from tests.records.recall.shortcuts import ask, found

    given = defaultdict(list)
    for customer, pair in trials.items():
        recalled = ask(cast, pair["earlier"], customer, limit=1)
        given[pair["language"]].append(pair["later"] in [each.text for each in (*recalled.records, *recalled.newer)])
    print(name)
    print("  the later note is given:", ", ".join(f"{each} {fmean(hits):.0%}" for each, hits in given.items()))
    for customer, pile in PILES.items():
        counts = [len(set(pile.others) & set(found(cast, each, customer=customer, limit=5))) for each in pile.queries]
        print(f"  {customer}: of three other notes, in the top five for each query: {counts}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pairs", type=Path)
    parser.add_argument("unrelated", type=Path)
    parser.add_argument("--model", action="append", default=[], help="as for recall_quality")
    options, chance = parser.parse_args(), random.Random(1)
    rows = csv.DictReader(options.pairs.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    pairs = [row for row in rows if row["relation"] == "outdates"]
    trials = {f"C-{number}": pair for number, pair in enumerate(pairs * DRAWS)}
    unrelated = options.unrelated.read_text("utf-8").splitlines()
    with scratch_cast() as cast:
        for customer, pair in trials.items():
            later = chance.sample([pair["later"], *chance.sample(unrelated, UNRELATED)], UNRELATED + 1)
            remember(cast, customer, [pair["earlier"], *later])
        for customer, pile in PILES.items():
            notes = [*pile.wordings, *pile.others, *chance.sample(unrelated, UNRELATED)]
            remember(cast, customer, chance.sample(notes, len(notes)))
        measure(cast, trials, "keyword")
        for model in options.model:
            embed_with(model)
            measure(cast, trials, f"keyword and {model}")


if __name__ == "__main__":
    main()
