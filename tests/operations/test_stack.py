"""Deep calls do not ask the system for memory again and again."""

import resource

from memory_admin.threads import Threads


def page_faults_of_deep_calls():
    def descend(depth):
        return depth and descend(depth - 1)

    descend(600)
    before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
    for _ in range(200):
        descend(600)
    return resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - before


def test_a_requests_thread_keeps_its_stack():
    assert Threads(1).submit(page_faults_of_deep_calls).result() < 100
