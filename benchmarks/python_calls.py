"""What mgb costs as shapes change, and over many calls."""

import os
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import Timer
from typing import Any

import numpy as np

import mgb

from .harness.reference import check, reference
from .harness.timing import medians_in_turns
from .suites import load_suite

SIZE = 1 << 16


def verdict(text: str, is_met: bool) -> bool:
    print(f"  {text}: {'met' if is_met else 'NOT MET'}")
    return is_met


def report_shapes() -> list[bool]:
    softmax = load_suite("core")["softmax"]
    compiled, rng = mgb.jit(softmax.source), np.random.default_rng(0)
    before, seconds = mgb.cache_info().compiles, []
    for shape in rng.integers(1, 100, (200, 2)):
        x = rng.random(shape, np.float32)
        start = time.perf_counter()
        result = compiled(x)
        seconds.append(time.perf_counter() - start)
        check(result, reference(softmax, [x]))
    compiles = mgb.cache_info().compiles - before
    print(f"\n200 shapes, at a median {1e6 * statistics.median(seconds):.0f} us")
    return [verdict(f"{compiles} compilations, against 4", compiles <= 4)]


def report_dynamic_kernels() -> list[bool]:
    def other_shape(array: Any, extra: int) -> Any:
        """Every extent changes, apart from a batch of 1 and three colours."""
        shape = [n + extra if n > 3 else n for n in array.shape]
        return np.ones(shape, array.dtype)

    print("\nKernels with dynamic extents, against 1.2 times the static one")
    verdicts = []
    for workload in load_suite("core").values():
        function, arguments = workload.source, workload.inputs(SIZE)
        static, dynamic = mgb.jit(function), mgb.jit(function)
        for extra in (1, 2):
            dynamic(*(other_shape(x, extra) for x in arguments))
        calls = [partial(f, *arguments) for f in (static, dynamic)]
        for call in calls:
            check(call(), reference(workload, arguments))
        fixed, free = medians_in_turns([Timer(call) for call in calls], 50)
        text = f"{workload.title:18}{1e6 * fixed:7.1f} us {free / fixed:5.2f}"
        verdicts.append(verdict(text, free <= 1.2 * fixed))
    return verdicts


def resident_bytes() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE")


def report_memory() -> list[bool]:
    compiled = mgb.jit(lambda x, k: {"scaled": x * (k / 2), "sum": x.sum()})
    arrays = [np.ones(length, np.float32) for length in (3, 100, 10_000)]

    def resident_after(calls: int) -> int:
        for call in range(calls):
            compiled(arrays[call % len(arrays)], float(call))
        return resident_bytes()

    before = resident_after(10_000)
    growth = resident_after(1_000_000) - before
    print("\nA million calls")
    return [verdict(f"memory grew by {growth >> 10} KiB", growth < 1 << 20)]


def main() -> None:
    reports = [report_shapes, report_dynamic_kernels, report_memory]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MGB_CACHE_DIR"] = cache
        verdicts = [is_met for report in reports for is_met in report()]
    sys.exit(0 if all(verdicts) else f"\n{verdicts.count(False)} goals are not met")


if __name__ == "__main__":
    main()
