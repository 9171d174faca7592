"""Summaries follow their inputs, records follow their sources, and both end with their case."""

import pytest
import time_machine

from records.customers.cases import close_case, reopen_case
from records.errors import Conflict, Forbidden, Problem, Refused
from records.review.stale import confirm, let_go
from records.writing.correct import Correction, correct
from records.writing.sources import publish_source
from tests.cast import days, fresh

AGREEMENT = {"category": "fact", "authority": "system", "source_system": "contracts", "source_ref": "AGR-55"}


def summarise(cast, *inputs, **parts):
    return cast.write(category="summary", authority="model", derived_from=tuple(each.id for each in inputs), **parts)


def test_a_summary_must_name_its_inputs(cast):
    with pytest.raises(Refused, match="derived_from"):
        summarise(cast)


@pytest.mark.parametrize(
    "narrower",
    [{"customer": "C-2"}, {"case": "k"}, {"purpose": "billing"}, {"category": "fact"}],
    ids=["another customer", "a case", "a purpose", "a candidate"],
)
def test_an_input_must_be_recallable_wherever_the_summary_is(cast, narrower):
    source = cast.write(**narrower)
    with pytest.raises(Problem, match="derived_from"):
        summarise(cast, source)
    assert not source.derived_links.exists()


def test_a_summary_ends_with_the_first_of_its_inputs(cast):
    brief, lasting = cast.write(valid_until=days(2)), cast.write(valid_until=days(9))
    assert summarise(cast, brief, lasting).valid_until == brief.valid_until


@pytest.mark.parametrize(
    "disturb",
    [
        lambda cast, record: correct(record.id, Correction(text="Other"), actor=cast.source),
        lambda cast, record: cast.write(**AGREEMENT, key="window", value="pm"),
        lambda cast, record: publish_source("contracts", "AGR-55", "2", actor=cast.source),
    ],
    ids=["corrected", "changed", "made stale"],
)
def test_what_derives_from_a_disturbed_record_is_stale_at_every_level(cast, disturb):
    record = cast.write(**AGREEMENT, key="window", value="am", source_version="1")
    near = summarise(cast, record)
    far = summarise(cast, near)
    assert cast.recallable() == {record, near, far}
    disturb(cast, record)
    assert fresh(near).status == fresh(far).status == "stale"
    assert not {near, far} & (cast.recallable() | cast.recallable(as_of=far.valid_from))


def test_a_change_dated_ahead_makes_the_summary_stale_then(cast):
    summary = summarise(cast, cast.write(key="town", value="Leeds"))
    cast.write(key="town", value="York", valid_from=days(5))
    assert summary in cast.recallable()
    assert summary not in cast.recallable(as_of=days(6))
    with time_machine.travel(days(6)):
        assert fresh(summary).status == "stale"


def test_a_new_source_version_leaves_its_own_records_and_other_sources(cast):
    old, new = (cast.write(**AGREEMENT, source_version=version) for version in "12")
    other = cast.write(**AGREEMENT | {"source_ref": "AGR-56"}, source_version="1")
    assert publish_source("contracts", "AGR-55", "2", actor=cast.source) == 1
    assert (fresh(old).status, cast.recallable()) == ("stale", {new, other})
    assert cast.write(**AGREEMENT, source_version="1").status == "stale"
    with pytest.raises(Forbidden):
        publish_source("contracts", "AGR-55", "3", actor=cast.agent)


def test_a_stale_record_is_confirmed_or_let_go(cast):
    kept, dropped = (cast.write(**AGREEMENT, source_version="1") for _ in range(2))
    summary = summarise(cast, kept)
    publish_source("contracts", "AGR-55", "2", actor=cast.source)
    with pytest.raises(Conflict, match="inputs"):
        confirm(summary.id, actor=cast.operator)
    confirm(kept.id, actor=cast.operator), confirm(summary.id, actor=cast.operator)
    assert let_go(dropped.id, actor=cast.operator).status == "expired"
    publish_source("contracts", "AGR-55", "2", actor=cast.source)
    assert cast.recallable() == {kept, summary}


def test_closing_a_case_ends_its_records_and_no_others(cast):
    ending, general, other = cast.write(case="k1"), cast.write(), cast.write(case="k2")
    neighbours = cast.write("C-2", case="k1")
    assert close_case("C-1", "k1", actor=cast.agent) == 1
    assert (fresh(ending).status, cast.recallable(case="k1")) == ("expired", {general})
    assert fresh(other).status == fresh(neighbours).status == "active"


def test_a_closed_case_takes_records_only_once_reopened(cast):
    ended = cast.write(case="k1")
    close_case("C-1", "k1", actor=cast.agent)
    with pytest.raises(Conflict, match="closed"):
        cast.write(case="k1")
    reopen_case("C-1", "k1", actor=cast.agent)
    assert {cast.write(case="k1")} == cast.recallable(case="k1")
    assert fresh(ended).status == "expired"
