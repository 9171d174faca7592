import os
import uuid

import pytest
import redis

from records.models import Customer
from tests.installation import scratch_redis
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


@pytest.mark.parametrize(
    ("patterns", "own", "kept", "fault"),
    [
        (["app:*:{customer}:*"], ["app:chat:7:log", "app:chat:7:log:2"], ["app:chat:42:7:log"], "bad_id"),
        (["app:*:{customer}:*"], ["app:chat:7:42:log"], ["app:chat:42:log", "app:chat:42:7"], ""),
        (["app:*:user:{customer}:*", "*:{customer}"], ["app:eu:chat:user:7:log", "a:b:7"], ["a:b:17"], ""),
        (["chat:{customer}:*", "chat:7:old:{customer}"], ["chat:7:log"], ["chat:7:old:42"], "bad_id"),
        (["chats:{customer}:*"], [], ["chat:7:log"], "no_match"),
        (["chat:{customer}:*"], [], ["order:17"], ""),
    ],
)
def test_only_keys_that_read_as_the_customers_go(declare, erase, tmp_path, patterns, own, kept, fault):
    with scratch_redis(tmp_path) as url, redis.Redis.from_url(url, decode_responses=True) as client:
        client.mset(dict.fromkeys(own + kept, "Hello"))
        declare("redis", url=url, keys=patterns)
        assert (erase("7").fault, set(client.keys())) == (fault, set(kept))


def test_once_ids_have_the_separator_a_longer_key_may_be_of_one_that_only_redis_knows(cache, erase, shop):
    Customer.objects.create(workspace=shop, external_id="x:y")
    cache.set(f"{cache.prefix}:memory:a:b:1", "Hello")
    assert (erase("a").fault, cache.exists(f"{cache.prefix}:memory:a:b:1")) == ("bad_id", 1)


def test_a_pattern_that_stops_short_of_the_keys_proves_nothing(cache, erase):
    cache.mset({f"{cache.prefix}:card[1]:{id_}:front": "x" for id_ in ("C-1", "C-2")})
    assert erase("C-1").fault == "no_match"
