import time_machine

from retention.erasure import job
from retention.models.connector import CopyErasure
from tests.cast import days
from tests.erasing import approve, verified


def test_erasures_that_wait_for_a_failing_copy_queue_a_task_for_each_attempt_at_most(cast, archive, monkeypatch):
    archive.run("ALTER TABLE notes RENAME TO away")
    for number in range(4):
        cast.write(f"C-{number}")
        approve(cast, verified(cast, f"C-{number}"))
    due, sent = [days(0)] * 4, []

    def enqueue(task, countdown=0):
        sent.append(days(countdown / 86400))
        due.append(sent[-1])

    monkeypatch.setattr(job, "enqueue", enqueue)
    with time_machine.travel(days(0), tick=False) as clock:
        while due and len(sent) < 100:
            due.sort()
            clock.move_to(max(due.pop(0), days(0)))
            job.run_erasures()
    attempts = sum(CopyErasure.objects.values_list("attempts", flat=True))
    assert 4 < len(sent) <= attempts
