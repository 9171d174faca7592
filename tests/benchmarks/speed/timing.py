import statistics
import time


def seconds(call, *arguments):
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def medians(calls, rounds, warm_up=0):
    """Each call's median in ms. They take turns on each round's arguments, and each is first as often as the others."""
    times = [[] for _ in calls]
    for number, arguments in enumerate(rounds):
        for turn in range(len(calls)):
            which = (number + turn) % len(calls)
            times[which].append(seconds(calls[which], *arguments))
    return [1000 * statistics.median(each[warm_up:]) for each in times]


def heading(*columns):
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ms(value):
    return f"{value:,.1f} ms" if value < 100 else f"{value:,.0f} ms"


def verdict(ratio, target):
    return f"{ratio:.2f}" + ("" if ratio <= target else " (missed)")
