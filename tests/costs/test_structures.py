import json
import tracemalloc
from functools import partial
from unittest.mock import Mock

import phonenumbers
import pytest
from django.db import connection, connections
from django.test.utils import CaptureQueriesContext

from records.customers.many import Description, describe_customers
from records.db.dialect import is_postgresql
from records.errors import Invalid
from records.models import Record, Workspace
from records.validation import check_json, strings_in
from records.writing.field_schemas import check_schema, check_value
from records.writing.replace import slot_from
from tests.api.caller import record
from tests.cast import Cast
from tests.costs import structures
from tests.costs.counting import calls_of


@pytest.mark.parametrize(
    "structure",
    [
        structures.alternating_values,
        structures.alternating_candidates,
        structures.chain_of_summaries,
        structures.unique_objects,
    ],
)
def test_ten_times_the_structure_takes_at_most_twelve_times_the_calls(db, structure):
    def calls(size):
        return calls_of(structure(Cast(Workspace.objects.create(slug=f"w{size}", name="W")), size))

    calls(2)  # fills the caches
    assert calls(200) <= 12 * calls(20)


def test_a_batch_reads_each_replaced_number_once(cast, monkeypatch):
    monkeypatch.setattr(phonenumbers, "parse", parse := Mock(wraps=phonenumbers.parse))
    rows = [Description("C-1", {"phones": [f"+44 20 7946 {1000 + number}"]}) for number in range(30)]
    describe_customers(rows, actor=cast.operator)
    assert (len(cast.customer().former_phones), parse.call_count) == (29, 30)


def test_walking_a_json_value_takes_few_calls_for_each_part():
    numbers, nested = [1] * 1000, [[[[[[[[[[1]]]]]]]]]] * 112
    for value in (numbers, nested):
        assert calls_of(partial(check_json, "value", value)) + calls_of(partial(strings_in, value)) < 6000


@pytest.mark.sqlite_only
def test_finding_and_guarding_a_slot_does_not_read_its_history(cast):
    def steps_after(changes):
        structures.alternating_values(cast, changes)()
        latest, steps = Record.objects.get(valid_until=None), []
        connection.connection.set_progress_handler(lambda: steps.append(1), 10)
        slot_from(latest), latest.save(update_fields=["valid_until"])
        connection.connection.set_progress_handler(None, 0)
        return len(steps)

    few = steps_after(4)
    assert steps_after(100) < 1.5 * few


def test_a_forecast_does_not_ask_for_each_link_of_a_chain(cast):
    work = structures.chain_of_summaries(cast, 50)
    with CaptureQueriesContext(connection) as queries:
        assert sum(work().values()) == 50
    assert len(queries) < 20


def rows_read(plan):
    own = (plan["Actual Rows"] + sum(count for name, count in plan.items() if "Rows Removed" in name)) * plan[
        "Actual Loops"
    ]
    return own + sum(map(rows_read, plan.get("Plans", [])))


def test_a_preview_reads_each_row_a_few_times_when_the_statistics_do_not_know_the_workspace(cast, outsider):
    structures.preview_of_a_new_workspace(outsider, 300)
    connection.cursor().execute("ANALYZE records_record")
    work, read = structures.preview_of_a_new_workspace(cast, 600), []

    def explain(execute, sql, parameters, many, context):
        if is_postgresql() and sql.lstrip("(").startswith("SELECT"):
            execute(f"EXPLAIN (ANALYZE, FORMAT JSON) {sql}", parameters, many, context)
            read.append((rows_read(context["cursor"].fetchone()[0][0]["Plan"]), sql))
        return execute(sql, parameters, many, context)

    with connection.execute_wrapper(explain):
        assert work().delete_now == 600
    assert [(rows, sql) for rows, sql in read if rows > 20 * 600] == []


def test_a_cell_in_the_last_column_costs_little_more_than_a_near_one():
    near, far = structures.workbook(30, "C"), structures.workbook(30, "XFD")
    assert far() == near()
    assert calls_of(far) < 3 * calls_of(near)


@pytest.mark.parametrize("item", [b"{},", b"[],", b'"ab",', b"1.5,"])
def test_a_body_of_countless_parts_is_refused_before_it_is_built(api, settings, item):
    body = b'{"records": [' + item * (settings.MAX_REQUEST_BYTES // len(item) - 10) + b"1]}"
    agent = api.agent
    tracemalloc.start()
    try:
        agent.post("/records/batch", body, 413)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5 * len(body)


def test_brackets_and_commas_inside_a_text_are_no_parts(api, settings):
    settings.MAX_REQUEST_BYTES = 200_000
    text = '\\"{[,' * 12_000 + "\\"
    api.agent.write(text=text, metadata={"again": text[:30_000]})
    assert Record.objects.get().text == text


@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "one"}])
def test_the_work_under_the_lock_does_not_grow_with_a_batchs_content(api, headers):
    database = connections["default"]
    depth = len(database.savepoint_ids)

    def is_locked():
        return len(database.savepoint_ids) > depth

    api.operator.put("/fields/sizes", {"schema": {"items": {"type": "integer"}}, "consequence": "low"})

    def calls_under_the_lock(words):
        records = [record(text=" ".join(f"Wörd{n}x{each}" for each in range(words))) for n in range(3)]
        records.append(record(f"C-{words}", key="sizes", text="Sizes", value=list(range(words // 10))))
        return calls_of(lambda: send(records, words), only_while=is_locked)

    def send(records, words):
        keyed = {name: f"{value}-{words}" for name, value in headers.items()}
        reply = api.agent.send("POST", "/records/batch", {"records": records}, keyed)
        assert all("id" in each for each in json.loads(reply.content)["results"])

    calls_under_the_lock(1)
    assert calls_under_the_lock(4000) < 2.5 * calls_under_the_lock(10)


def test_nor_with_that_of_one_write_that_has_an_idempotency_key(api):
    database = connections["default"]
    depth = len(database.savepoint_ids)

    def calls_under_the_lock(words):
        sent = record(text=" ".join(f"Wörd{each}" for each in range(words)))
        write = partial(api.agent.post, "/records", sent, 201, idempotency_key=str(words))
        return calls_of(write, only_while=lambda: len(database.savepoint_ids) > depth)

    calls_under_the_lock(1)
    assert calls_under_the_lock(4000) < 2.5 * calls_under_the_lock(10)


def test_a_long_list_of_choices_is_not_walked_for_each_item():
    def calls(choices):
        schema = {"items": {"enum": [{"n": number} for number in range(choices)]}}
        return calls_of(lambda: check_value(schema, [{"n": choices - 1}] * 300))

    assert calls(300) < 3 * calls(3)


def test_each_check_of_uniqueness_counts_towards_the_limit_of_steps():
    with pytest.raises(Invalid, match="too many steps"):
        check_value({"allOf": [{"uniqueItems": True}] * 25}, [[[[number]]] for number in range(4500)])


def test_a_wide_range_of_characters_costs_no_more_than_a_narrow_one():
    def calls(last):
        return calls_of(lambda: check_schema({"pattern": "(?i)" + f"[!-{last}]" * 3}))

    calls("y")  # fills the caches
    assert calls("\uffff") < 3 * calls("z")
