"""Takes samples of a call's time."""

import math
import statistics
import time
from collections.abc import Callable
from resource import RUSAGE_SELF, getrusage
from timeit import Timer

SAMPLE_SECONDS = 1e-3
MIN_SAMPLES = 7
SETTLING_CALLS, SETTLING_SECONDS = 12, 1


def wait_for_idle_threads() -> None:
    """A pool's threads spin after a loop, which would slow the next contender."""
    pause = 4e-3
    for _ in range(100):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return


def _call_until_memory_settles(timer: Timer) -> float:
    """Repeats a call that is mostly page faults, and gives the last one's seconds.

    In a virtual machine, the first calls may get pages that the host has yet to back,
    and run 20 times slower than later ones.
    """
    end = time.perf_counter() + SETTLING_SECONDS
    for _ in range(SETTLING_CALLS):
        before = getrusage(RUSAGE_SELF).ru_stime
        seconds = timer.timeit(1)
        in_kernel = getrusage(RUSAGE_SELF).ru_stime - before
        if in_kernel < seconds / 2 or time.perf_counter() > end:
            break
    return seconds


def take_samples(
    call: Callable[[], object], seconds: float, hopeless: float = math.inf
) -> list[float]:
    """Seconds for a call, each over a millisecond or more, for `seconds` in all.

    Calls too slow to fit are still sampled MIN_SAMPLES times, unless they keep taking
    longer than `hopeless`.
    """
    timer = Timer(call)
    last = _call_until_memory_settles(timer)
    if last > max(seconds / 2, hopeless):
        return [last]

    # Wakes the threads, warms the caches, and finds how many calls fill a sample.
    number, warm_until = 1, time.perf_counter() + seconds / 4 - last
    while time.perf_counter() < warm_until:
        number = math.ceil(SAMPLE_SECONDS * number / timer.timeit(number))

    samples: list[float] = []
    end = time.perf_counter() + seconds
    while True:
        samples.append(timer.timeit(number) / number)
        needed = 3 if min(samples) > hopeless else MIN_SAMPLES
        if len(samples) >= needed and time.perf_counter() >= end:
            return samples


def medians_in_turns(timers: list[Timer], number: int) -> list[float]:
    """Seconds for each, taken in turns so that all meet the same noise."""
    rounds = [[timer.timeit(number) / number for timer in timers] for _ in range(31)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
