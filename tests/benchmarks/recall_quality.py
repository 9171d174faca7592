"""Evidence recall@10 on LoCoMo, through the product's own write, embedding job and recall.

python -m tests.benchmarks.recall_quality locomo10.json [--model local]
"""

import argparse
import json
import re
from pathlib import Path
from statistics import fmean

from tests.benchmarks.scratch import scratch_cast

ANSWERABLE_CATEGORIES = (1, 2, 3, 4)


def facts_of(conversation):
    """Each fact's text, with the turns that it cites."""
    speakers = (facts for session in conversation["observation"].values() for facts in session.values())
    return [(text, turns_in(evidence)) for facts in speakers for text, evidence in facts]


def turns_in(evidence):
    return set(re.findall(r"D[\d:]+", str(evidence)))


def remember(cast, conversation):
    """Returns the turns that each record cites, by its id. What the write policy holds back is simply not found."""
    from records.writing.write import Written, write_records
    from tests.cast import draft

    facts, cited = facts_of(conversation), {}
    drafts = [draft(conversation["sample_id"], text=text, authority="model") for text, _ in facts]
    for result, (_, turns) in zip(write_records(drafts, actor=cast.agent), facts, strict=True):
        if isinstance(result, Written):
            cited.setdefault(result.record.id, set()).update(turns)
    return cited


def evidence_recall(cast, conversations, cited, ranking):
    """The mean share, in percent, of a question's evidence that its top ten cite; and the number of questions."""
    from records.recall.answer import Question, recall

    shares = []
    for conversation in conversations:
        for asked in conversation["qa"]:
            if asked["category"] in ANSWERABLE_CATEGORIES and (wanted := turns_in(asked["evidence"])):
                question = Question(customer=conversation["sample_id"], query=asked["question"], limit=10)
                recalled = recall(question, actor=cast.agent)
                assert recalled.ranking == ranking, recalled.notice
                found = {turn for record in recalled.records for turn in cited[record.id]}
                shares.append(len(wanted & found) / len(wanted))
    return 100 * fmean(shares), len(shares)


def embed_with(model):
    from django.conf import settings

    from records.recall.vectors.embedders import current_embedder
    from records.recall.vectors.job import embed_batch

    is_setting = model in ("local", "multilingual")
    settings.EMBEDDINGS, settings.EMBEDDINGS_MODEL = (model, "") if is_setting else ("local", model)
    current_embedder().embed(["hello"], timeout=600)  # waits for the download
    while embed_batch(current_embedder()):
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--model", action="append", default=[], help="local, multilingual or a model; may be repeated")
    options = parser.parse_args()
    conversations = json.loads(options.path.read_bytes())
    with scratch_cast() as cast:
        cited = {record: turns for each in conversations for record, turns in remember(cast, each).items()}
        score, questions = evidence_recall(cast, conversations, cited, "keyword")
        print(f"{len(cited):,} records, {questions:,} questions\n{score:.1f}  keyword")
        for model in options.model:
            embed_with(model)
            print(f"{evidence_recall(cast, conversations, cited, 'hybrid')[0]:.1f}  keyword and {model}")


if __name__ == "__main__":
    main()
