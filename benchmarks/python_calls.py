"""What it costs to call mgb from Python: at first, each time, and as shapes change."""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
import timeit
import types
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special
from workloads import Workload, workloads

import mgb

SIZE = 1 << 16


def in_new_process(function: Callable[..., Any]) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function).result()


def check(results: Any, workload: Workload) -> None:
    expected = workload.function(*workload.arguments)
    pairs = (
        zip(results, expected, strict=True)
        if type(expected) is tuple
        else [(results, expected)]
    )
    for found, wanted in pairs:
        limit = workload.tolerance * np.abs(wanted).max()
        np.testing.assert_allclose(found, wanted, rtol=0, atol=limit)


def time_first_calls(calls: dict[str, Callable[[], Any]]) -> dict[str, float]:
    references, seconds = workloads(np, scipy.special, SIZE), {}
    for name, call in calls.items():
        start = time.perf_counter()
        results = call()
        seconds[name] = time.perf_counter() - start
        check(results, references[name])
    return seconds


def our_first_calls() -> dict[str, float]:
    def prepare(workload: Workload) -> Callable[[], Any]:
        return lambda: mgb.jit(workload.function)(*workload.arguments)

    cases = workloads(np, scipy.special, SIZE).items()
    return time_first_calls({name: prepare(workload) for name, workload in cases})


def xla_first_calls() -> dict[str, float]:
    import jax.scipy.special

    jax.config.update("jax_enable_x64", True)

    def prepare(workload: Workload) -> Callable[[], Any]:
        arguments = jax.block_until_ready(jax.device_put(workload.arguments))
        return lambda: jax.block_until_ready(jax.jit(workload.function)(*arguments))

    cases = workloads(jax.numpy, jax.scipy.special, SIZE).items()
    return time_first_calls({name: prepare(workload) for name, workload in cases})


def medians(*timers: timeit.Timer, number: int) -> list[float]:
    """Seconds for each, taken in turns so that all meet the same noise."""
    rounds = [[timer.timeit(number) / number for timer in timers] for _ in range(31)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def verdict(text: str, is_met: bool) -> bool:
    print(f"  {text}: {'met' if is_met else 'NOT MET'}")
    return is_met


def report_first_calls() -> list[bool]:
    columns = [
        in_new_process(f) for f in (xla_first_calls, our_first_calls, our_first_calls)
    ]
    print(f"\n{'First call, ms':20}{'XLA':>8}{'mgb':>8}{'cached':>8}")
    for name in columns[0]:
        print(f"  {name:18}" + "".join(f"{1e3 * x[name]:8.1f}" for x in columns))
    xla, cold, cached = (statistics.median(column.values()) for column in columns)
    print(f"  {'median':18}" + "".join(f"{1e3 * x:8.1f}" for x in (xla, cold, cached)))
    return [
        verdict(f"{cold / xla:.2f} of XLA's, against a half", cold <= xla / 2),
        verdict(f"{cached / xla:.2f} from disk, against a tenth", cached <= xla / 10),
    ]


def report_tiny_calls() -> list[bool]:
    config = types.SimpleNamespace(scale=0.5, bias=np.ones(8, np.float32))
    a, b, c = np.ones((3, 8), np.float32)
    scope = {
        **{"np": np, "a": a, "b": b, "c": c},
        "add": mgb.jit(lambda a, b: a + b),
        "fma": mgb.jit(lambda a, b, c: a * b + c),
        "softmax": mgb.jit(workloads(np, scipy.special, 1024)["softmax"].function),
        "step": mgb.jit(lambda a, b, rate: a - (1 - rate) * b),
        "captured": mgb.jit(lambda a: np.sqrt(a) * config.scale + config.bias),
    }
    calls = [
        "np.add(a, b)",
        "add(a, b)",
        "fma(a, b, c)",
        "softmax(a)",
        "step(a, b, 0.1)",
        "captured(a)",
        "add(a, b, out=c)",
    ]
    ufunc, *ours = medians(
        *(timeit.Timer(x, x, globals=scope) for x in calls), number=10_000
    )
    print(f"\nOn 8 elements, against {calls[0]} at {1e6 * ufunc:.2f} us, plus 0.3")
    return [
        verdict(f"{call:18}{1e6 * seconds:5.2f} us", seconds <= ufunc + 0.3e-6)
        for call, seconds in zip(calls[1:], ours, strict=True)
    ]


def report_shapes() -> list[bool]:
    softmax = workloads(np, scipy.special, 1024)["softmax"]
    compiled, rng = mgb.jit(softmax.function), np.random.default_rng(0)
    before, seconds = mgb.cache_info().compiles, []
    for shape in rng.integers(1, 100, (200, 2)):
        x = rng.random(shape, np.float32)
        start = time.perf_counter()
        result = compiled(x)
        seconds.append(time.perf_counter() - start)
        check(result, softmax._replace(arguments=[x]))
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
    for name, workload in workloads(np, scipy.special, SIZE).items():
        function, arguments, _ = workload
        static, dynamic = mgb.jit(function), mgb.jit(function)
        for extra in (1, 2):
            dynamic(*(other_shape(x, extra) for x in arguments))
        calls = [partial(f, *arguments) for f in (static, dynamic)]
        for call in calls:
            check(call(), workload)
        fixed, free = medians(*map(timeit.Timer, calls), number=50)
        text = f"{name:18}{1e6 * fixed:7.1f} us {free / fixed:5.2f}"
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
    reports = [
        report_first_calls,
        report_tiny_calls,
        report_shapes,
        report_dynamic_kernels,
        report_memory,
    ]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MGB_CACHE_DIR"] = cache
        verdicts = [is_met for report in reports for is_met in report()]
    sys.exit(0 if all(verdicts) else f"\n{verdicts.count(False)} goals are not met")


if __name__ == "__main__":
    main()
