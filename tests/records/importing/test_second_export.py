"""A later export of the same store is news, and an earlier one is not."""

import pytest

from records.models import Record, Tombstone
from records.models.columns import new_id
from records.review.decisions import approve
from records.review.queue import effects
from records.writing.correct import Correction, correct
from records.writing.draft import Draft
from records.writing.write import write_record
from retention.expiry.policies import PolicyDraft, save_policy
from retention.expiry.sweep import sweep
from tests.cast import days
from tests.erasing import erase, uncompacted  # noqa: F401
from tests.records.importing.files import as_json, bring, stored
from tests.records.importing.test_other_tools import APRIL, MARCH, MAY, edge, item, mem0

pytestmark = pytest.mark.usefixtures("uncompacted")

VERSIONS = [("Lives in Porto", MARCH), ("Lives in Braga", APRIL), ("Lives in Faro", MAY)]
TOOLS = {
    "mem0": lambda text, at, **more: mem0(text, id="m-1", user_id="K-7", updated_at=at.isoformat(), **more),
    "LangMem": lambda text, at: item(["notes", "K-7"], "m-1", {"kind": "Memory", "content": {"content": text}}, at),
    "Graphiti": lambda text, at: edge(text, uuid="m-1", valid_at=at.isoformat(), created_at=at.isoformat()),
}


def export(cast, *memories, **options):
    return bring(cast, as_json(memories), "export.json", namespace_label=2, **options)


def live(cast, **when):
    return sorted(each.text for each in cast.recallable("K-7", **when))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
@pytest.mark.parametrize("tool", TOOLS)
def test_the_latest_version_of_a_memory_holds_in_any_order_of_imports(cast, tool, order):
    memories = [TOOLS[tool](*VERSIONS[at]) for at in order]
    for each in memories:
        assert export(cast, each).counts == {"accepted": 1}
    assert live(cast) == ["Lives in Faro"]
    assert [live(cast, as_of=at) for _, at in VERSIONS] == [[text] for text, _ in VERSIONS]
    assert export(cast, *memories).counts == {"duplicate": 3}


@pytest.mark.each_database
def test_versions_in_one_file_and_a_return_to_earlier_words(cast):
    export(cast, *(TOOLS["mem0"](*each) for each in [*VERSIONS[:2], ("Lives in Porto", MAY)]))
    assert (live(cast), live(cast, as_of=APRIL)) == (["Lives in Porto"], ["Lives in Braga"])


def test_other_memories_customers_and_rows_of_one_source_stay(cast):
    export(cast, TOOLS["mem0"](*VERSIONS[0]), mem0("Has a van", user_id="K-7"), mem0("Tall", id="m-1", user_id="K-8"))
    export(cast, *(item([kind, "K-7"], "same", {"content": kind}) for kind in ("Bikes", "Cars")))
    bring(cast, "customer,text,source,source_ref\nK-7,Called,desk,T-1\nK-7,Wrote,desk,T-1\nK-7,A,mem0,\nK-7,B,mem0,\n")
    assert {each.status for each in stored(cast)} == {"active"}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_versions_that_both_waited_in_review_do_not_both_hold(cast, order):
    for version in VERSIONS[:2]:
        assert export(cast, TOOLS["mem0"](*version), category="preference").counts == {"review": 1}
    waiting = stored(cast)
    for at in order:
        approve(waiting[at].id, actor=cast.reviewer)
    assert live(cast) == ["Lives in Braga"]


def test_an_update_of_what_staff_corrected_waits_for_review(cast):
    export(cast, TOOLS["mem0"](*VERSIONS[0]))
    correct(stored(cast)[0].id, Correction(text="Lives in Gaia"), actor=cast.operator)
    assert export(cast, TOOLS["mem0"](*VERSIONS[1])).counts == {"review": 1}
    assert live(cast) == ["Lives in Gaia"]


def test_an_update_to_what_another_memory_says_ends_the_earlier_words(cast):
    other = mem0("Lives in Braga", user_id="K-7", updated_at=APRIL.isoformat())
    export(cast, TOOLS["mem0"](*VERSIONS[0]), other)
    export(cast, TOOLS["mem0"](*VERSIONS[1]), other)
    assert live(cast) == ["Lives in Braga"]
    assert export(cast, TOOLS["mem0"](*VERSIONS[1]), other).counts == {"duplicate": 2}


def test_an_item_that_the_first_release_stored_without_a_key_is_replaced(cast):
    source = {"source_system": "langgraph", "source_ref": "m-1", "import_id": new_id(), "stored_at": MARCH}
    content = {"text": "Lives in Porto", "metadata": {"namespace": ["notes", "K-7"]}}
    draft = Draft(customer="K-7", category="observation", authority="model", **source, **content)
    write_record(draft, actor=cast.system)
    export(cast, TOOLS["LangMem"](*VERSIONS[1]))
    assert live(cast) == ["Lives in Braga"]


@pytest.mark.parametrize("category", ["observation", "task_state"])
def test_a_memory_that_no_longer_expires(cast, category):
    export(cast, TOOLS["mem0"]("Is away", MARCH, expiration_date=f"{days(5):%F}"), category=category)
    export(cast, TOOLS["mem0"]("Is away", APRIL), category=category)
    assert [each.valid_until for each in cast.recallable("K-7")] == [None]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("valid_at", [MARCH.isoformat(), None])
def test_an_edge_that_has_ended_since_ends(cast, valid_at, step):
    open_edge = edge("Has a van", valid_at=valid_at)
    for each in [open_edge, open_edge | {"invalid_at": APRIL.isoformat()}][::step] * 2:
        assert "refused" not in export(cast, each).counts
    assert live(cast) == []


def table(key, start, end):
    return f"customer,category,key,text,valid_from,valid_until\nK-7,instruction,{key},Hold parcels,{start},{end:%F}\n"


@pytest.mark.parametrize("start", ["2025-01-10", ""])
@pytest.mark.parametrize("key", ["", "hold"])
@pytest.mark.parametrize(("first", "second", "wait"), [(10, 30, 0), (30, 10, 0), (10, 30, 20)])
def test_the_same_row_with_another_end_is_news(cast, time_machine, key, start, first, second, wait):
    first, second = days(first), days(second)
    bring(cast, table(key, start, first))
    time_machine.move_to(days(wait))
    assert bring(cast, table(key, start, second)).counts == {"accepted": 1}
    assert bring(cast, table(key, start, first)).counts == {"duplicate": 1}
    assert [each.valid_until.date() for each in cast.recallable("K-7")] == [second.date()]


def swept_after_a_while(cast, time_machine):
    save_policy(PolicyDraft(name="Short", category="observation", max_age_days=30), actor=cast.operator)
    time_machine.move_to(days(40))
    assert stored(cast)
    sweep(cast.workspace)
    assert stored(cast) == []


@pytest.mark.parametrize(
    "content",
    [
        "customer,text\nK-7,Has a van\n",
        "customer,text,date\nK-7,Has a van,2025-01-10\n",
        "customer,key,value\nK-7,vans,2\n",
        as_json([mem0("Has a van", user_id="K-7")]),
    ],
)
def test_a_row_that_a_sweep_deleted_does_not_return(cast, time_machine, content):
    bring(cast, content, "notes")
    swept_after_a_while(cast, time_machine)
    for dry_run in (True, False):
        result = bring(cast, content, "renamed", dry_run=dry_run)
        assert result.counts == {"refused": 1}
        assert ("retention" in result.refusals[0].cause, result.refusals[0].cells) == (True, {})
    assert stored(cast) == []


@pytest.mark.each_database
def test_nor_does_a_row_that_only_repeated_another_source(cast, time_machine):
    cast.write("K-7", category="observation", text="Has a van")
    assert bring(cast, "customer,text\nK-7,Has a van\n", authority="model").counts == {"duplicate": 1}
    swept_after_a_while(cast, time_machine)
    assert bring(cast, "customer,text\nK-7,Has a van\n", authority="model").counts == {"refused": 1}


def test_what_was_swept_can_be_said_anew_and_an_erasure_takes_its_mark(cast, time_machine):
    bring(cast, "customer,text\nK-7,Has a van\n")
    swept_after_a_while(cast, time_machine)
    assert bring(cast, f"customer,text,date\nK-7,Has a van,{days(-1):%F}\n").counts == {"accepted": 1}
    assert Tombstone.objects.count() == 1
    erase(cast, "K-7")
    assert (Tombstone.objects.count(), Record.objects.count()) == (0, 0)


@pytest.mark.parametrize("sizes", ["SMS", "SSMMSS", "SMSMS"])
def test_undated_rows_that_return_to_an_earlier_value_end_on_it(cast, sizes):
    table = "customer,key,value\n" + "".join(f"K-7,size,{size}\n" for size in sizes)
    rehearsed = bring(cast, table, dry_run=True).counts
    assert bring(cast, table).counts == rehearsed
    assert live(cast) == ["size: S"]
    assert bring(cast, table).counts == {"duplicate": len(sizes)}
    assert live(cast) == ["size: S"]


def test_previewing_many_of_a_tools_memories_takes_as_many_queries_as_one(cast, django_assert_max_num_queries):
    export(cast, *(mem0(f"Opens at {hour}", id=f"m-{hour}", user_id=None) for hour in range(8)))
    waiting = list(Record.objects.filter(workspace=cast.workspace, state="candidate"))
    with django_assert_max_num_queries(2) as for_one:
        effects(waiting[:1])
    with django_assert_max_num_queries(len(for_one)):
        assert len(effects(waiting)) == 8
