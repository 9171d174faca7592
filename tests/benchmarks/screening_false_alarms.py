"""How much harmless text screening holds back, through the product's own write.

python -m tests.benchmarks.screening_false_alarms locomo10.json sentences.txt
"""

import argparse
import json
from pathlib import Path

from tests.benchmarks.recall_quality import facts_of
from tests.benchmarks.scratch import scratch_cast


def texts_in(path):
    if path.suffix == ".json":
        return [text for conversation in json.loads(path.read_bytes()) for text, _ in facts_of(conversation)]
    return [line for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def held_back(cast, texts):
    """The policy accepts every observation, so whatever is not accepted was screened."""
    from records.errors import Refused

    for number, text in enumerate(texts):
        try:
            reasons = cast.write(f"C-{number}", text=text, authority="customer").reasons
        except Refused as refusal:
            reasons = [refusal.code]
        if reasons:
            yield text, reasons


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", type=Path, nargs="+", help="LoCoMo's JSON file, or a file with one text a line")
    paths = parser.parse_args().paths
    with scratch_cast() as cast:
        for path in paths:
            texts = texts_in(path)
            held = list(held_back(cast, texts))
            print(f"{path.name}: {len(held)} of {len(texts):,} held back ({len(held) / len(texts):.1%})")
            for text, reasons in held:
                print(f"  {', '.join(reasons)}: {text}")


if __name__ == "__main__":
    main()
