"""How often the sentence that answers a question is among recall's top three, in each language of XQuAD.

python -m tests.benchmarks.languages sentences.json [--model multilingual]

The file gives each language its `sentences`, and its `questions` as pairs of a text and the answering sentence's index.
The questions are the same in each language, and in the same order.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from tests.benchmarks.recall_quality import embed_with
from tests.benchmarks.scratch import scratch_cast


def remember(cast, language, sentences):
    """Each sentence's record. What the write policy refuses or holds back is simply not found."""
    from records.writing.write import Written, write_records
    from tests.cast import draft

    results = write_records([draft(language, text=text) for text in sentences], actor=cast.agent)
    return [result.record if isinstance(result, Written) else None for result in results]


def report(cast, data, records, name, asked_in=None):
    from tests.records.recall.shortcuts import ask

    scores = {}
    for language in (each for each in data if each != asked_in):
        questions = zip(data[asked_in or language]["questions"], data[language]["questions"], strict=True)
        hits = (records[language][at] in ask(cast, text, language, limit=3).records for (text, _), (_, at) in questions)
        scores[language] = 100 * fmean(hits)
    each = "  ".join(f"{language} {score:.1f}" for language, score in scores.items())
    print(f"{each}  mean {fmean(scores.values()):.1f}  {name}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path)
    parser.add_argument("--model", action="append", default=[], help="as for recall_quality")
    options = parser.parse_args()
    data = json.loads(options.path.read_bytes())
    with scratch_cast() as cast:
        records = {language: remember(cast, language, each["sentences"]) for language, each in data.items()}
        report(cast, data, records, "keyword")
        for model in options.model:
            embed_with(model)
            report(cast, data, records, f"keyword and {model}")
            report(cast, data, records, f"keyword and {model}, asked in English", asked_in="en")


if __name__ == "__main__":
    main()
