"""Recall, write and the dashboard's pages at 1,000,000 records, beside the same at 100,000."""

import random
from contextlib import contextmanager
from functools import partial
from uuid import UUID

from memory_admin.addresses import address_in
from records.models import Record
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.sweep import sweep
from retention.models import Policy
from tests import erasing
from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.ours import Ours
from tests.benchmarks.speed.timing import heading, medians, ms, row, verdict

WARM_UP, PAGE_ROUNDS, TARGET = 20, 5, 2
COLUMNS = ("100,000", "1,000,000", "Ratio")
PLAIN_PAGES = {
    "overview": ["index"],
    "review": ["index", "stale"],
    "records": ["index", "new"],
    "customers": ["index"],
    "quarantine": ["index", "new"],
    "requests": ["index", "new", "new_many", "access_index", "receipts", "check_receipt"],
    "holds": ["index"],
    "retention": ["index", "policy_new", "defaults", "decisions", "sweeps", "schedule"],
    "imports": ["index", "new", "export"],
    "audit": ["index"],
    "connectors": ["index"],
    "settings": ["index", "fields", "keys", "team", "workspace", "account"],
}
QUERIES = (
    ("records:index", "status=candidate"),
    ("records:index", "status=rejected"),
    ("records:index", "category=preference"),
    # These match few records or none, so without an index each reads them all.
    *(("records:index", query) for query in ("category=procedure", "group=working", "authority=staff")),
    *(("records:index", query) for query in ("key=gate", "source_system=crm", "source_ref=chat-7", "case=T-7")),
    *(("records:index", query) for query in ("purpose=marketing", "verified=true", "sensitive=health", "shared=true")),
    ("records:index", f"author_id={UUID(int=7)}"),
    ("records:index", "created_until=2020-01-01"),
    ("records:index", "key=interest.7"),
    ("records:index", "source_system=chat&authority=tool"),
    ("records:index", "customer=C-7"),
    ("records:index", "q=kettle"),
    ("customers:index", "q=Karimova"),
    ("audit:index", "topic=retention"),
    ("audit:index", "customer=C-7"),
    *(("audit:index", query) for query in ("actor=customer", "actor=system", "record=0123abcd", "customer=0123abcd")),
    *(("audit:index", query) for query in ("before=2020-01-01", "since=2020-01-01", "since=2999-01-01")),
    ("audit:index", f"request_id={UUID(int=7)}"),
    ("search:index", "q=kettle"),
    ("search:index", "q=dilnoza1@post.example"),
    ("search:index", "q=nothing+like+it"),
)


@contextmanager
def both_sizes():
    with Ours.filled() as small, Ours.filled("million") as large:
        yield small, large


def scale(rounds):
    with both_sizes() as both:
        _calls(both, rounds)
        heading("Page", *COLUMNS)
        small, large = map(urls_in, both)
        for name in small:
            visits = [partial(both[0].get, small[name]), partial(both[1].get, large[name])]
            _report(f"`{name}`", medians(visits, [()] * (1 + PAGE_ROUNDS), warm_up=1))


def _calls(both, rounds):
    chance = random.Random(2)

    def spread(method):
        """Over all the customers of each store."""
        small, large = (getattr(each, method) for each in both)
        suffixes = ["", *(f"-{number}" for number in range(1, 10))]
        return [small, lambda customer, text: large(customer + chance.choice(suffixes), text)]

    heading("Work", *COLUMNS)
    for name, method, customers, words in (
        ("Recall, customer of 48", "recall", corpus.SMALL, corpus.question),
        ("Recall, customer of 1,000", "recall", corpus.LARGE, corpus.question),
        ("Write", "write", corpus.SMALL, corpus.sentence),
    ):
        given = [(chance.choice(customers), words(chance)) for _ in range(WARM_UP + rounds)]
        _report(name, medians(spread(method), given, WARM_UP))


def _report(name, times):
    row(name, *map(ms, times), verdict(times[1] / times[0], TARGET))


def urls_in(ours):
    ours.use()
    ours.embed_what_waits()
    sweep(ours.scene.workspace)
    customer = ours.scene.customer(corpus.LARGE[0])
    record = customer.records.first()
    candidate = Record.objects.filter(state="candidate").first()
    request = erasing.verified(ours.scene, corpus.LARGE[1])
    about = {
        "customers": dict.fromkeys(("detail", "agent", "edit"), customer),
        "records": dict.fromkeys(("detail", "correct", "replace", "forget"), record),
        "review": {"context": candidate},
        "requests": dict.fromkeys(("detail", "preview"), request),
        "retention": {"policy": Policy.objects.get()},
        "settings": {"key": ours.agent},
    }
    at = partial(address_in, ours.agent.workspace.slug)
    urls = {f"{area}:{page}": at(f"{area}:{page}") for area, pages in PLAIN_PAGES.items() for page in pages}
    for area, pages in about.items():
        urls |= {f"{area}:{page}": at(f"{area}:{page}", each.id) for page, each in pages.items()}
    idleness = save_policy(PolicyDraft(name="Idle", idle_days=800), actor=ours.scene.operator)
    urls["retention:policy, on idleness"] = at("retention:policy", idleness.id)
    urls["audit:index?actor=KEY"] = f"{at('audit:index')}?actor={ours.agent.id}"
    urls["audit:index?record=ID"] = f"{at('audit:index')}?record={record.id}"
    return dict(sorted((urls | {f"{name}?{query}": f"{at(name)}?{query}" for name, query in QUERIES}).items()))
