"""Recall, write, erasure and sweep, beside LangGraph and mem0."""

import random
import statistics
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event
from unittest.mock import patch

import numpy as np

from records.recall import answer
from records.recall.ranking import pack
from tests.benchmarks.speed import corpus, stores
from tests.benchmarks.speed.ours import Ours
from tests.benchmarks.speed.peers import LangGraph, Mem0
from tests.benchmarks.speed.timing import heading, medians, ms, row, seconds, verdict

WARM_UP, SWEEPS, CHECKED_QUERIES = 20, 3, 50
RECALL_TARGETS, RECALLS_PER_WRITE = {"48": 0.75, "1,000": 1.0}, 4
SECONDS_BETWEEN_WRITES = 0.1
COLUMNS = (Ours.name, LangGraph.name, Mem0.name)
SIZES = {"48": [each for each in corpus.SMALL if each not in corpus.WITH_A_CANDIDATE], "1,000": corpus.LARGE}


@contextmanager
def contenders():
    with Ours.filled() as ours, LangGraph.filled() as langgraph, Mem0.filled() as mem0:
        yield ours, langgraph, mem0


def calls(rounds):
    chance = random.Random(1)
    with contenders() as everyone:
        _top_ten(everyone, chance)
        heading("Work", *COLUMNS, "Ratio", "Target")
        for size, customers in SIZES.items():
            asked = _questions(everyone, customers, WARM_UP + rounds, chance)
            times, target = medians([each.recall for each in everyone], asked, WARM_UP), RECALL_TARGETS[size]
            ratio = verdict(times[0] / times[1], target)
            row(f"Recall, customer of {size}", *map(ms, times), ratio, f"{target} x LangGraph")

        told = [(chance.choice(corpus.SMALL), corpus.sentence(chance)) for _ in range(WARM_UP + rounds)]
        times = medians([each.write for each in everyone], told, WARM_UP)
        row("Write", *map(ms, times), verdict(times[0] / times[2], 0.7), "0.7 x mem0")
        times[0] += 1000 * seconds(everyone[0].embed_what_waits) / len(told)
        row("Write, with the worker's share for its vector", *map(ms, times), f"{times[0] / times[2]:.2f}", "")


def _questions(everyone, customers, count, chance):
    """Before every few, each store gets a new record of the customer who is asked about next. That is not timed."""
    for number in range(count):
        customer = chance.choice(customers)
        if number % RECALLS_PER_WRITE == 0:
            text = corpus.sentence(chance)
            for each in everyone:
                each.write(customer, text)
            everyone[0].embed_what_waits()
        yield customer, corpus.question(chance)


def erasure(_):
    with contenders() as everyone:
        _expect(everyone, records=1000, mentions=corpus.MENTIONS)
        times = medians([each.erase for each in everyone], [(customer,) for customer in corpus.LARGE])
        _expect(everyone, records=0, mentions=0)
    heading("Work", *COLUMNS, "Ratio", "Target")
    row("Erase a customer of 1,000", *map(ms, times), verdict(times[0] / times[2], 0.15), "0.15 x mem0")


def sweep(_):
    def check(store):
        deleted = []
        taken = seconds(lambda: deleted.append(store.sweep()))
        assert deleted == [corpus.DUE]
        return 1000 * taken

    rounds, waits = [], []
    for _ in range(SWEEPS):
        with Ours.filled() as ours, LangGraph.filled() as langgraph:
            ours.expire()
            langgraph.expire()
            stores.on_server("CHECKPOINT")
            with _writing_meanwhile(ours) as writes:
                taken = check(ours)
            stores.on_server("CHECKPOINT")
            rounds.append((taken, check(langgraph)))
            waits.append((max(writes) / taken, max(writes)))
    times, (share, slowest) = [statistics.median(each) for each in zip(*rounds, strict=True)], max(waits)
    heading("Work", *COLUMNS, "Ratio", "Target")
    row(f"Sweep {corpus.DUE:,}", *map(ms, times), "has none", verdict(times[0] / times[1], 2.5), "2.5 x LangGraph")
    row("The slowest write meanwhile", ms(slowest), "", "", verdict(share, 0.1), "0.1 x its sweep")


@contextmanager
def _writing_meanwhile(ours):
    """Yields the list of the writes' times in ms. They come from a thread with a connection of its own."""
    times, chance, warm, over = [], random.Random(3), Event(), Event()

    def write():
        writer = Ours(ours.url, ours.ledger)
        with closing(writer.connection):
            writer.write(corpus.SMALL[0], corpus.sentence(chance))
            warm.set()
            while not over.wait(SECONDS_BETWEEN_WRITES):
                times.append(1000 * seconds(writer.write, chance.choice(corpus.SMALL), corpus.sentence(chance)))

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        writing.add_done_callback(lambda _: warm.set())
        warm.wait()
        try:
            yield times
        finally:
            over.set()
        writing.result()


def _expect(everyone, records, mentions):
    for customer in corpus.LARGE:
        assert [each.count(customer) for each in everyone] == [records] * len(everyone)
        assert everyone[0].mentions(customer) == mentions


def _top_ten(everyone, chance):
    """With queries that share no part of a word with any record, so that all three rank by cosine alone."""
    ours = "Our ranking, by its stored vectors", "Our ranking, by 32-bit vectors", "Ours, with near copies moved down"
    heading("Share of the true top ten", *ours, *COLUMNS[1:])
    for size, customers in SIZES.items():
        shares = []
        for _ in range(CHECKED_QUERIES):
            customer, query = chance.choice(customers), f"zq{chance.randrange(10**9)}"
            theirs = [each for each in corpus.memories() if each.customer == customer]
            plain = [corpus.embed(each.text) for each in theirs]
            keyed = [corpus.embed(f"{each.text} {each.key}") for each in theirs]  # we embed a record's key too
            packed = [np.frombuffer(pack(vector), np.int8) for vector in keyed]
            found = [set(each.recall(customer, query)) for each in everyone]
            with patch.object(answer, "with_copies_moved_down", lambda ranked, order: (order, ranked.scores[order])):
                as_ranked = set(everyone[0].recall(customer, query))
            pairs = zip([as_ranked, as_ranked, *found], (packed, keyed, keyed, plain, plain), strict=True)
            shares.append([len(texts & _nearest(theirs, vectors, query)) / 10 for texts, vectors in pairs])
        row(f"Customer of {size}", *(f"{share:.1%}" for share in np.mean(shares, axis=0)))


def _nearest(memories, vectors, query):
    matrix = np.array(vectors, float)
    cosines = matrix @ corpus.embed(query) / np.linalg.norm(matrix, axis=1)
    return {memories[each].text for each in np.argsort(-cosines)[:10]}
