"""The kills."""

import random
import time

from tests.drill.site import PARTS


def victims(kills, chance):
    """Each part once a round. The first round is in a fixed order, so that a short drill is always the same."""
    order = list(PARTS)
    while len(order) < kills:
        order += chance.sample(PARTS, len(PARTS))
    return order[:kills]


def kill_and_restart(site, load, kills, seed=0):
    """Yields each victim once it is back. It is killed just after an approval, when an erasure is under way."""
    chance = random.Random(seed)
    for part in victims(kills, chance):
        load.just_approved.clear()
        while not (load.just_approved.wait(1) or load.faults or site.dead()):
            pass
        if load.faults or site.dead():
            return
        time.sleep(chance.uniform(0, 0.15))
        site.kill(part)
        time.sleep(chance.uniform(0.2, 1.5))
        site.start(part)
        yield part
