from types import SimpleNamespace

from records import jobs


def test_a_burst_of_changes_sends_few_messages_and_one_is_due_after_each(monkeypatch):
    clock, due = SimpleNamespace(now=0.0), []
    monkeypatch.setattr(jobs, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(jobs, "transaction", SimpleNamespace(on_commit=lambda send: send()))
    monkeypatch.setattr(jobs, "_last_due", {})
    monkeypatch.setattr(jobs, "_send", lambda task, arguments, countdown: due.append(clock.now + (countdown or 0)))
    for step in range(200):
        clock.now = step / 100
        jobs.enqueue_for_many("task")
        assert clock.now <= due[-1] < clock.now + 1
    assert len(due) == 5
    clock.now = 60
    jobs.enqueue_for_many("task")
    assert (due[0], due[-1]) == (0, 60)
