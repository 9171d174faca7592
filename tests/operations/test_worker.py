import pytest
import redis
from celery import Celery

from tests.installation import wait_for
from tests.services import Redis

pytestmark = [pytest.mark.process, pytest.mark.services]


def test_a_worker_that_holds_a_delayed_job_outlives_redis(install, tmp_path):
    broker = Redis(tmp_path)
    broker.start()
    try:
        installation = install(REDIS_URL=broker.url)
        worker = installation.start("worker")

        def is_back(times):
            assert worker.poll() is None
            return installation.log.read_text().count("The worker is taking jobs") == times

        wait_for(lambda: is_back(1), "the worker")
        with Celery(broker=broker.url, set_as_current=False) as sender, redis.from_url(broker.url) as client:
            sender.send_task("memory_admin.pick_up", countdown=600)
            wait_for(lambda: not client.llen("celery"), "the job to be held")
            # The order in which the worker sees its two connections end decides how it closes them.
            client.client_kill_filter(_type="pubsub")
            client.shutdown(nosave=True)
        broker.process.wait()
        broker.start()
        wait_for(lambda: is_back(2), "the worker")
    finally:
        broker.kill()
