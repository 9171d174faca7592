from records.recall.answer import Question, recall
from records.writing.write import write_records
from tests.cast import draft


def remember(cast, *texts, customer="C-1"):
    return [each.record for each in write_records([draft(customer, text=text) for text in texts], actor=cast.agent)]


def ask(cast, query="", customer="C-1", actor=None, **parts):
    return recall(Question(customer=customer, query=query, **parts), actor=actor or cast.agent)


def found(cast, query="", **parts):
    return [record.text for record in ask(cast, query, **parts).records]
