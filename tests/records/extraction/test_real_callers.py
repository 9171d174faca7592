"""Conversations as the SDKs keep them, and replies as endpoints give them."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
import time_machine
from django.utils import timezone

from records.models import Customer, Record, Transcript
from tests.cast import days
from tests.records.extraction.test_extraction import (  # noqa: F401
    COURIER,
    SAID,
    WET,
    configured,
    counts,
    delivery,
    hand_in,
    outcome,
)
from tests.records.recall.endpoint import HANG_UP, Reply, lists, says

# ruff: noqa: F811

ANSWER = json.dumps({"memories": [WET]})
HEARD = [("user", SAID), ("tool", "Parcel 7: delivered"), ("assistant", "Sorry about that.")]
CALL = {"id": "c1", "type": "function", "function": {"name": "track", "arguments": '{"parcel": 7}'}}
PICTURE = "A" * 300_000
CONVERSATIONS = {
    "chat completions": [
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": [{"type": "text", "text": "Be kind."}]},
        {
            "role": "user",
            "name": "ava",
            "content": [{"type": "text", "text": SAID}, {"type": "image_url", "image_url": {"url": PICTURE}}],
        },
        {"role": "assistant", "content": None, "refusal": None, "tool_calls": [CALL]},
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "Parcel 7: delivered"},
        {"role": "assistant", "content": "Sorry about that.", "annotations": []},
    ],
    "functions and speech": [
        {"role": "user", "content": SAID},
        {"role": "assistant", "content": None, "function_call": CALL["function"]},
        {"role": "function", "name": "track", "content": "Parcel 7: delivered"},
        {"role": "assistant", "content": None, "audio": {"id": "a", "data": "AA", "transcript": "Sorry about that."}},
    ],
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": SAID}]},
        {"type": "reasoning", "id": "r", "summary": [], "content": [{"type": "reasoning_text", "text": "Hm."}]},
        {"type": "function_call", "call_id": "c1", "name": "track", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "Parcel 7: delivered"},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Sorry about that."}]},
    ],
    "anthropic": [
        {"role": "user", "content": [{"type": "image", "source": {"data": PICTURE}}, {"type": "text", "text": SAID}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "id": "c1"}]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "content": [{"type": "text", "text": "Parcel 7: delivered"}]}],
        },
        {"role": "assistant", "type": "message", "content": [{"type": "text", "text": "Sorry about that."}]},
    ],
}


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_only_what_was_said_is_kept_and_shown_to_the_model(api, endpoint, outcome, name):
    hand_in(api.agent, messages=CONVERSATIONS[name])
    expected = [{"role": role, "content": content} for role, content in HEARD]
    assert Transcript.objects.get().messages == expected
    assert counts(outcome()) == {"accepted": 1}
    assert json.loads(endpoint.requests[0]["messages"][1]["content"]) == expected


@pytest.mark.parametrize(
    "message",
    [
        {"role": "customer", "content": "Hello"},
        {"role": "user", "text": "Hello"},
        {"content": "Hello"},
        {"type": "human", "content": "Hello"},
        {"role": "user", "content": 7},
        {"role": "user", "content": [7]},
        {"role": "user", "content": [{"text": "Hello"}]},
        {"role": "user", "content": [{"type": "text", "text": ["Hello"]}]},
        {"role": "user", "content": [{"type": "text", "text": "a\0"}]},
    ],
)
def test_a_message_whose_words_would_be_lost_is_refused(api, message):
    problem = hand_in(api.agent, messages=[{"role": "user", "content": SAID}, message], status=400)
    assert problem["field"].startswith("messages")


def test_an_old_conversation_is_dated_from_when_it_was_said(api, endpoint, delivery, outcome):
    newer = api.cast.write(
        category="preference", authority="model", key="delivery", value="pickup", valid_from=days(-9)
    )
    endpoint.script = [lists(WET, COURIER)]
    hand_in(api.agent, said_at="2024-03-05T10:00:00Z")
    assert counts(outcome()) == {"accepted": 2}
    assert "Tuesday 2024-03-05" in endpoint.requests[0]["messages"][0]["content"]
    assert {each.valid_from for each in Record.objects.exclude(pk=newer.pk)} == {datetime(2024, 3, 5, 10, tzinfo=UTC)}
    assert {each.text for each in api.cast.recallable()} == {newer.text, WET["text"]}


def test_nothing_is_said_in_the_future_or_before_an_erasure(api):
    assert hand_in(api.agent, said_at=days(1).isoformat(), status=400)["detail"].endswith("future.")
    api.cast.write()
    Customer.objects.update(not_before=days(-1))
    assert hand_in(api.agent, said_at=days(-2).isoformat(), status=410)["code"] == "predates_erasure"
    assert not Transcript.objects.exists()


@pytest.mark.parametrize("end", ["null", "None", "", None])
def test_a_models_word_for_no_end_is_no_end(api, endpoint, outcome, end):
    endpoint.script = [lists(WET | {"valid_until": end})]
    hand_in(api.agent)
    assert counts(outcome()) == {"accepted": 1}


def test_a_wish_until_today_holds_today(api, endpoint, outcome):
    endpoint.script = [lists(WET | {"valid_until": timezone.now().date().isoformat()})]
    hand_in(api.agent)
    outcome()
    assert len(api.cast.recallable()) == 1


@pytest.mark.parametrize(
    "content",
    [
        f'With nothing, I would say {{"memories": []}}.\n</think>\n\n{ANSWER}',
        f'<thinking>Perhaps {{"memories": [{{"text": "No"}}]}}</thinking>{ANSWER}',
        f'The form is {{"memories": []}}, so: {ANSWER}',
        f'{ANSWER} Otherwise it would be {{"memories": []}}',
        json.dumps({"memories": [WET | {"note": "</think> <think>"}]}),
        [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": ANSWER}],
    ],
)
def test_reasoning_is_not_taken_for_the_answer(api, endpoint, outcome, content):
    endpoint.script = [says(content)]
    hand_in(api.agent)
    assert counts(outcome()) == {"accepted": 1}


def ends(reason, content=None, **message):
    return Reply(body={"choices": [{"finish_reason": reason, "message": {"content": content, **message}}]})


@pytest.mark.parametrize(
    ("reply", "code", "status"),
    [
        (ends("stop", refusal="I cannot help with that."), "model_refused", "failed"),
        (ends("content_filter"), "content_filtered", "failed"),
        (Reply(400, {"error": {"code": "content_filter"}}), "content_filtered", "failed"),
        (ends("content_filter: PROHIBITED_CONTENT"), "content_filtered", "failed"),
        (ends("model_length", ANSWER[:30]), "reply_cut_off", "waiting"),
        (ends("max_tokens", 'I could say {"memories": []}, but'), "reply_cut_off", "waiting"),
        (ends("length", ANSWER[:30]), "reply_cut_off", "waiting"),
        (ends("length", 'I could say {"memories": []}, but'), "reply_cut_off", "waiting"),
        (says('<think>I could say {"memories": []}, but'), "malformed_reply", "waiting"),
        (says('I could say {"memories": []}</think>'), "malformed_reply", "waiting"),
        (Reply(body={"error": {"code": 502}}), "endpoint_error", "waiting"),
    ],
)
def test_each_way_of_not_answering_has_its_own_code(api, endpoint, outcome, reply, code, status):
    endpoint.usual = reply
    hand_in(api.agent)
    failed = outcome()
    assert (failed["status"], (failed["error"] or {}).get("code")) == (status, code)


@pytest.mark.parametrize("reply", [Reply(503), Reply(429), HANG_UP])
def test_a_conversation_outlasts_days_of_outage(api, endpoint, outcome, reply):
    endpoint.usual = reply
    hand_in(api.agent)
    assert [outcome(days(number / 2))["status"] for number in range(8)] == ["waiting"] * 8
    endpoint.script, endpoint.usual = [says("Warming up")], lists(WET)
    assert outcome(days(3.55))["error"]["code"] == "malformed_reply"
    assert counts(outcome(days(3.6))) == {"accepted": 1}


@pytest.mark.parametrize("form", ["fraction", "date", "milliseconds"])
def test_retry_after_is_read_in_each_form(api, endpoint, outcome, form):
    started = timezone.now()
    headers = {
        "fraction": {"Retry-After": "600.5"},
        "date": {"Retry-After": format_datetime(started + timedelta(minutes=10), usegmt=True)},
        "milliseconds": {"Retry-After-Ms": "600000"},
    }
    endpoint.script = [Reply(503, headers=headers[form])]
    with time_machine.travel(started, tick=False):
        hand_in(api.agent)
    assert [outcome(started + timedelta(minutes=minutes))["attempts"] for minutes in (0, 9, 11)] == [1, 1, 2]


@pytest.mark.parametrize("asked", ["nan", "-5", "soon", "1e999"])
def test_a_senseless_retry_after_stops_nothing(api, endpoint, outcome, asked):
    endpoint.script = [Reply(429, headers={"Retry-After": asked})]
    hand_in(api.agent)
    assert [outcome(at)["status"] for at in (None, days(1.1))] == ["waiting", "completed"]
