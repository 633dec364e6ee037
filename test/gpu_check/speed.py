"""The benchmark's workloads, beside eager PyTorch, torch.compile and a plain copy."""

import functools
import statistics
import time
import traceback

import torch
import torch._dynamo  # Triton crashes if it loads after PoCL, which exports its LLVM.
from patterns import list_patterns

import mgb
from benchmarks.harness.reference import as_tuple
from benchmarks.suites import load_suite

SMALL = 1 << 10
GOAL_SHARE_OF_COPY = 0.9
GOAL_SHARE_OF_SMALL_CALL = 0.5


def measure(call, wait):
    """The median seconds of a call, in batches of about 10 ms that end by waiting."""

    def time_batch(count):
        start = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - start) / count

    time_batch(2)
    count = max(1, round(0.01 / time_batch(5)))
    return statistics.median(time_batch(count) for _ in range(7))


def assert_close(results, expected, tolerance):
    for found, wanted in zip(as_tuple(results), as_tuple(expected), strict=True):
        floor = tolerance * wanted.abs().mean().item()
        torch.testing.assert_close(found.to(wanted), wanted, rtol=tolerance, atol=floor)


def time_workload(workload, size, options, place, wait):
    """The seconds of each backend, eager and torch.compile, and the bytes moved."""
    arguments = [torch.from_numpy(x).to(place) for x in workload.inputs(size)]
    eager = workload.version_for("torch")
    ours = [
        mgb.jit(workload.source, device=options.device, backend=backend)
        for backend in options.backends
    ]
    expected = eager(*(x.double() if x.is_floating_point() else x for x in arguments))
    for compiled in ours:
        results = compiled(*arguments)
        assert_close(results, expected, workload.tolerance)
    contenders = [*ours, eager, torch.compile(eager, dynamic=False)]
    seconds = [measure(functools.partial(f, *arguments), wait) for f in contenders]
    return seconds, sum(x.nbytes for x in (*arguments, *as_tuple(results)))


def print_row(cells):
    print("|", " | ".join(cells), "|")


def report_patterns(options, place, wait, bandwidth):
    print("\n| Pattern | Shape | Microseconds | Of copy bandwidth |")
    print_row(["---"] * 4)
    for title, function, dtype, shape in list_patterns(1 << options.size):
        arguments = [
            (9 * torch.rand(shape, device=place)).to(getattr(torch, dtype))
            for _ in range(function.__code__.co_argcount)
        ]
        compiled = mgb.jit(function, device=options.device, backend=options.backends[0])
        moved = sum(x.nbytes for x in (*arguments, compiled(*arguments)))
        seconds = measure(functools.partial(compiled, *arguments), wait)
        cells = f"{seconds * 1e6:,.1f}", f"{moved / seconds / bandwidth:.0%}"
        print_row([title, "{} x {}".format(*shape), *cells])


def report(options):
    """Prints a table for each size. A missed goal is shown, and is no failure."""
    place = torch.device(options.device if options.is_cuda else "cpu")
    if options.is_cuda:
        torch.cuda.set_device(place.index or 0)
    wait = torch.cuda.synchronize if options.is_cuda else lambda: None
    large = 1 << options.size
    source, copy = torch.ones(2, 2 * large, device=place)
    bandwidth = 2 * source.nbytes / measure(lambda: copy.copy_(source), wait)
    name = torch.cuda.get_device_name() if options.is_cuda else "the CPU"
    print(f"PyTorch {torch.__version__} on {name} copies {bandwidth / 1e9:,.0f} GB/s")

    suite, failures = load_suite(options.suite), 0
    for size in (large, SMALL):
        print(
            f"\nMicroseconds for {size:,} elements. Goals are for the first backend.\n"
        )
        columns = ["Workload", *options.backends, "eager", "torch.compile"]
        columns += ["Of torch.compile's", "Of copy bandwidth", "Goal"]
        print_row(columns)
        print_row("---" for _ in columns)
        for workload in map(suite.get, options.workloads or suite):
            try:
                seconds, moved = time_workload(workload, size, options, place, wait)
            except Exception:
                failures += 1
                print(f"FAILED {workload.title}\n{traceback.format_exc(limit=-2)}")
                continue
            ratio, share = seconds[0] / seconds[-1], moved / seconds[0] / bandwidth
            if size == SMALL:
                is_met = ratio <= GOAL_SHARE_OF_SMALL_CALL
            else:
                is_met = ratio <= 1 and (
                    share >= GOAL_SHARE_OF_COPY or not workload.memory_bound
                )
            cells = [workload.title, *(f"{x * 1e6:,.1f}" for x in seconds)]
            print_row(
                [*cells, f"{ratio:.2f}", f"{share:.0%}", "met" if is_met else "missed"]
            )
    if not options.workloads:
        report_patterns(options, place, wait, bandwidth)
    return failures
