"""What is measured of a case: its first step, its later ones, and their parts."""

import itertools
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest import mock

import torch
from torch._C._profiler import _RecordFunctionFast
from torch._inductor.codecache import PyCodeCache
from torch._inductor.cpu_vec_isa import pick_vec_isa

import mgb.torch

from .cases import Case

Step = Callable[[], Any]

# Both backends call the same libraries for these.
_LIBRARY_CALLS = ("mm", "convolution", "scaled_dot_product")


def compile_for(backend: str, function: Callable[..., Any], **options: Any) -> Any:
    if backend == "inductor" and not pick_vec_isa():
        raise RuntimeError("Inductor's vector probe failed: its code would be scalar")
    named = mgb.torch.backend if backend == "mgb" else backend
    return torch.compile(
        function, backend=named, options=options or None, dynamic=False, fullgraph=True
    )


def seconds_of(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def compile_seconds(case: Case, backend: str) -> float:
    """The first step's time beyond the second's.

    A small function goes first, and pays for imports and for Inductor's probes and
    precompiled header.
    """
    small = compile_for(backend, lambda x: x.softmax(0).sum())
    small(torch.ones(64, requires_grad=True)).backward()
    case.step(case.forward)
    forward = compile_for(backend, case.forward)
    first, second = (seconds_of(lambda: case.step(forward)) for _ in range(2))
    return first - second


def medians_in_turns(
    measure: Callable[[Step], float], steps: Mapping[str, Step], rounds: int
) -> dict[str, float]:
    """The order changes, as a step inherits the heap and caches of the one before."""
    samples: dict[str, list[float]] = {name: [] for name in steps}
    for order in itertools.islice(
        itertools.cycle(itertools.permutations(steps)), rounds
    ):
        for name in order:
            samples[name].append(measure(steps[name]))
    return {name: statistics.median(times) for name, times in samples.items()}


def bytes_moved(report: mgb.torch.Report) -> int:
    """What the kernels read and write in one step, each array once for each kernel."""
    explanations = (x.explain() for graph in report.graphs for x in graph.regions)
    kernels = (kernel for x in explanations if x for kernel in x.kernels)
    return sum((x.bytes_read or 0) + (x.bytes_written or 0) for x in kernels)


def copy_rate(size: int) -> float:
    """The bytes that PyTorch reads and writes in a second, as it copies `size`."""
    source, destination = torch.ones(size // 4), torch.ones(size // 4)
    times = (seconds_of(lambda: destination.copy_(source)) for _ in range(15))
    return 2 * size / statistics.median(times)


@contextmanager
def _inductor_kernels_recorded() -> Iterator[None]:
    """Inductor's own switch for this would have it compile other code."""

    def recorded(name: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any) -> Any:
            with _RecordFunctionFast(f"inductor::{name}"):
                return kernel(*args)

        return call

    with ExitStack() as stack:
        for module in PyCodeCache.modules:
            kernels = {
                name: recorded(name, kernel)
                for name, kernel in vars(module).items()
                if name.startswith("cpp_fused")
            }
            stack.enter_context(mock.patch.dict(vars(module), kernels))
        yield


def profile(step: Step) -> Counter[str]:
    """The seconds in each kernel or operator, without those that another calls."""
    with _inductor_kernels_recorded(), torch.autograd.profiler.profile() as profiler:
        step()
    seconds: Any = Counter()
    pending = [x for x in profiler.function_events if x.cpu_parent is None]
    for event in pending:
        if event.name.startswith(("aten::", "mgb::", "inductor::")):
            seconds[event.name] += event.cpu_time_total * 1e-6
        else:
            pending += event.cpu_children
    return Counter(seconds)


def fused_seconds(step: Step) -> float:
    """The time in a backend's kernels, and in whatever it leaves to PyTorch but for
    matrix products, convolutions and attention."""
    return sum(
        seconds
        for name, seconds in profile(step).items()
        if not (name.startswith("aten::") and any(x in name for x in _LIBRARY_CALLS))
    )
