"""Checks GPT-2 and ResNet-18 against eager PyTorch, and times mgb against Inductor."""

import argparse
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import mgb.torch

from . import cases, measure

BACKENDS = ("mgb", "inductor")
# It runs Dynamo and AOTAutograd, as every backend must, and compiles nothing.
TRACING_ONLY = "aot_eager"
TOLERANCE, F64_TOLERANCE = 1e-4, 1e-10
# Within a typical last-level cache, and far beyond it.
COPY_BYTES = 4 << 20, 256 << 20


def in_new_process(function: Callable[..., Any], *args: Any) -> Any:
    """This process has only imported PyTorch, so it has no threads yet."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *args).result()


def time_compilation(name: str, backend: str) -> float:
    return measure.compile_seconds(cases.load(name), backend)


def compare_compilation(name: str) -> None:
    tracing = in_new_process(time_compilation, name, TRACING_ONLY)
    ours, theirs = (
        in_new_process(time_compilation, name, x) - tracing for x in BACKENDS
    )
    print(
        f"  compiling, beyond {tracing:.1f} s of tracing: mgb {ours:.1f} s, "
        f"Inductor {theirs:.1f} s; {ours / theirs:.2f} of Inductor's"
    )


def compare_steps(name: str, rounds: int) -> bool:
    case = cases.load(name)
    report = mgb.torch.Report()
    steps = {
        x: partial(case.step, measure.compile_for(x, case.forward, **options))
        for x, options in (("mgb", {"report": report}), ("inductor", {}))
    }
    eager = partial(case.step, case.forward)
    expected = eager()
    errors = {x: cases.worst_error(step(), expected) for x, step in steps.items()}
    del expected
    for backend, (error, tensor) in errors.items():
        print(f"  {backend}'s largest relative error: {error:.1e}, in {tensor}")

    whole = measure.medians_in_turns(
        measure.seconds_of, steps | {"eager": eager}, rounds
    )
    fused = measure.medians_in_turns(measure.fused_seconds, steps, rounds)
    for label, times in (("whole step", whole), ("fused parts", fused)):
        listed = ", ".join(
            f"{x} {seconds * 1e3:.1f} ms" for x, seconds in times.items()
        )
        print(f"  {label}: {listed}; {times['inductor'] / times['mgb']:.2f}x Inductor")
    compare_with_copies(measure.bytes_moved(report))
    return errors["mgb"][0] <= TOLERANCE or agrees_in_f64(case)


def compare_with_copies(moved: int) -> None:
    cached, uncached = (moved / measure.copy_rate(x) * 1e3 for x in COPY_BYTES)
    print(
        f"  mgb's kernels move {moved / 1e6:.0f} MB, as plain copies do in "
        f"{cached:.1f} ms within the cache, or {uncached:.1f} ms beyond it"
    )


def agrees_in_f64(case: cases.Case) -> bool:
    """In f32, a last bit can turn a ReLU on or off, which changes the gradients."""
    case.widen()
    found = case.step(measure.compile_for("mgb", case.forward))
    error, tensor = cases.worst_error(found, case.step(case.forward))
    print(f"  in f64, mgb's largest relative error: {error:.1e}, in {tensor}")
    return error <= F64_TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.models", description=__doc__
    )
    parser.add_argument("--cases", nargs="+", choices=cases.NAMES, default=cases.NAMES)
    parser.add_argument("--only", choices=("compilation", "steps"))
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument(
        "--cache",
        help="a folder to keep compiled code in; only the first run is then cold",
    )
    options = parser.parse_args()

    is_right = True
    with tempfile.TemporaryDirectory() as temporary:
        for name in options.cases:
            print(name, flush=True)
            folder = os.path.join(options.cache or temporary, name)
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = os.path.join(folder, "inductor")
            os.environ["MGB_CACHE_DIR"] = os.path.join(folder, "mgb")
            if options.only != "steps":
                compare_compilation(name)
            if options.only != "compilation":
                is_right &= in_new_process(compare_steps, name, options.rounds)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
