import os
import uuid

import pytest
import redis

from records.models import Customer
from tests.retention.connectors.conftest import AWKWARD_IDS, NEIGHBOURS

pytestmark = pytest.mark.services


@pytest.fixture
def cache(declare):
    url = os.environ["TEST_REDIS_URL"]
    with redis.Redis.from_url(url, decode_responses=True) as client:
        client.prefix = prefix = uuid.uuid4().hex
        declare("redis", url=url, keys=[f"{prefix}:memory:{{customer}}:*", f"{prefix}:card[1]:{{customer}}"]).probe()
        yield client
        for key in client.scan_iter(f"{prefix}:*", count=1000):
            client.delete(key)


def test_an_id_matches_only_itself(cache, each_id_matches_only_itself):
    for id_ in AWKWARD_IDS + NEIGHBOURS:
        cache.rpush(f"{cache.prefix}:memory:{id_}:turns", "Hello")
        cache.hset(f"{cache.prefix}:card[1]:{id_}", "language", "ar")
    each_id_matches_only_itself(lambda: [key.split(":")[2] for key in cache.scan_iter(f"{cache.prefix}:*", 1000)], 2)


def test_deletion_does_not_stop_at_the_end_of_a_page(cache, erase):
    cache.mset({f"{cache.prefix}:memory:C-1:{number}": "x" for number in range(2500)})
    assert erase("C-1").found == 2500
    assert not list(cache.scan_iter(f"{cache.prefix}:*", 1000))


def test_an_id_with_the_separator_is_left_to_a_person(cache, erase):
    cache.set(f"{cache.prefix}:memory:a:b:1", "customer a's note b:1")
    copy = erase("a:b")
    assert (copy.fault, copy.can_be_confirmed, copy.retry_at) == ("bad_id", True, None)
    assert cache.exists(f"{cache.prefix}:memory:a:b:1")


def test_so_is_an_id_whose_pattern_would_reach_another_customers_keys(cache, erase, shop):
    Customer.objects.create(workspace=shop, external_id="a:b")
    cache.mset({f"{cache.prefix}:memory:{id_}:1": "Hello" for id_ in ("a", "a:b", "ab")})
    assert (erase("a").fault, erase("ab").found) == ("bad_id", 1)
    assert cache.exists(f"{cache.prefix}:memory:a:b:1")
