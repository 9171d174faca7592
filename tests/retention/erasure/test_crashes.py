import json
import signal

import pytest
import redis

from tests.cast import marker
from tests.installation import wait_for
from tests.retention.erasure.conftest import Archive
from tests.retention.erasure.dump import dump, rows_holding
from tests.retention.erasure.dying_workers import POINTS

pytestmark = [pytest.mark.process, pytest.mark.services]

APPROVE = """
from records.models import Workspace
from tests.cast import Cast
from tests.erasing import approve, describe, verified
from tests.retention.erasure.dying_workers import kill_one_at_each_point

cast = Cast(Workspace.objects.get())
for number in range(5):
    cast.write(text=f"{word} {{number}}")
describe(cast, emails=["{word}@post.example"])
cast.write("C-2", text="Gift for {word}@post.example")
approve(cast, verified(cast))
kill_one_at_each_point()
"""


@pytest.mark.parametrize("postgres", [False, True])
def test_a_worker_killed_at_each_step_and_lost_messages_end_in_one_correct_receipt(install, tmp_path, postgres):
    installation, word = install(postgres=postgres, redis=True), marker()
    archive = Archive(tmp_path)
    archive.connectors.rename(installation.home / "connectors.toml")

    deaths = installation.python(APPROVE.format(word=word)).splitlines()
    assert deaths == [f"{point} {signal.SIGKILL.value}" for point in POINTS]
    (request,) = dump(installation)["retention_erasurerequest"]
    assert (request["status"], request["receipt"]) == ("running", "None")

    with redis.Redis.from_url(installation.env["REDIS_URL"]) as broker:
        broker.flushall()
    installation.start("worker")
    wait_for(lambda: dump(installation)["retention_erasurerequest"][0]["status"] == "completed", "the erasure")

    database = dump(installation)
    receipt = database["retention_erasurerequest"][0]["receipt"]
    counts, (copy,) = json.loads(receipt)["counts"], json.loads(receipt)["outside_copies"]["copies"]
    assert (counts["records"], counts["mentions"], counts["customers"], copy["found"]) == (5, 1, 1, 2)
    assert [each["action"] for each in database["records_auditevent"]].count("erasure.completed") == 1
    assert [each["text"] for each in database["records_record"]] == ["Gift for [redacted]"]
    assert (rows_holding(database, word), installation.files_holding(word), archive.owners()) == ([], [], ["C-2"])
    (tmp_path / "receipt.json").write_text(receipt)
    verify = "from django.core.management import call_command as run; run('verify_audit'); run('verify_receipt', %r)"
    installation.python(verify % str(tmp_path / "receipt.json"))
