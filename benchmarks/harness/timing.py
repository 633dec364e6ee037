"""Takes samples of a call's time."""

import math
import statistics
import time
from collections.abc import Callable
from timeit import Timer

SAMPLE_SECONDS = 1e-3
MIN_SAMPLES = 5


def wait_for_idle_threads() -> None:
    """A pool's threads spin after a loop, which would slow the next contender."""
    pause = 4e-3
    for _ in range(100):
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return


def take_samples(
    call: Callable[[], object], seconds: float, hopeless: float = math.inf
) -> list[float]:
    """Seconds for a call, each over a millisecond or more, for `seconds` in all.

    Calls too slow to fit are still sampled MIN_SAMPLES times, unless they all take
    longer than `hopeless`.
    """
    timer = Timer(call)
    last = timer.timeit(1)
    if last > max(seconds, hopeless):
        return [last]

    # Wakes the threads, warms the caches, and finds how many calls fill a sample.
    number, warm_until = 1, time.perf_counter() + seconds / 4 - last
    while time.perf_counter() < warm_until:
        number = math.ceil(SAMPLE_SECONDS * number / timer.timeit(number))

    samples: list[float] = []
    end = time.perf_counter() + seconds
    while True:
        samples.append(timer.timeit(number) / number)
        is_enough = len(samples) >= MIN_SAMPLES or min(samples) > hopeless
        if is_enough and time.perf_counter() >= end:
            return samples


def medians_in_turns(timers: list[Timer], number: int) -> list[float]:
    """Seconds for each, taken in turns so that all meet the same noise."""
    rounds = [[timer.timeit(number) / number for timer in timers] for _ in range(31)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
