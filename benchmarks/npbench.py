"""Runs the NumPy kernels of an NPBench checkout, unmodified, through `mgb.jit`.

Prints a Markdown table. See docs/numpy.md.
"""

import argparse
import importlib
import json
import multiprocessing
import os
import runpy
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import mgb

from .harness.timing import wait_for_idle_threads

STENCILS = ("fdtd_2d", "hdiff", "heat_3d", "jacobi_2d")
ROUNDS, MIN_CALLS = 3, 3


class Kernel:
    """One of NPBench's kernels, with the inputs of a preset."""

    def __init__(self, checkout: Path, name: str, preset: str) -> None:
        described = checkout / "bench_info" / f"{name}.json"
        self.info = info = json.loads(described.read_text())["benchmark"]
        self.checkout = checkout
        self.folder = checkout / "npbench" / "benchmarks" / info["relative_path"]
        data = dict(info["parameters"][preset])
        if init := info.get("init"):
            initialize = getattr(self._import(info["module_name"]), init["func_name"])
            made = initialize(*(data[key] for key in init["input_args"]))
            names = init["output_args"]
            data |= zip(names, made if len(names) > 1 else [made], strict=True)
        self.inputs = [data[key] for key in info["input_args"]]

    def _import(self, module: str) -> Any:
        package = ".".join(self.folder.relative_to(self.checkout).parts)
        return importlib.import_module(f"{package}.{module}")

    def versions(self, pattern: str) -> list[Callable[..., Any]]:
        files = sorted(self.folder.glob(f"{self.info['module_name']}_{pattern}.py"))
        return [getattr(self._import(x.stem), self.info["func_name"]) for x in files]

    def run(self, function: Callable[..., Any]) -> tuple[float, list[Any]]:
        """The seconds for one call on fresh inputs; its results, and those inputs."""
        args = [np.copy(x) if isinstance(x, np.ndarray) else x for x in self.inputs]
        start = time.perf_counter()
        results = function(*args)
        seconds = time.perf_counter() - start
        outputs = list(results) if isinstance(results, tuple | list) else [results]
        return seconds, [x for x in outputs + args if x is not None]

    def is_valid(self, expected: list[Any], found: list[Any]) -> bool:
        """By NPBench's own function and tolerances."""
        utilities = self.checkout / "npbench" / "infrastructure" / "utilities.py"
        validate = runpy.run_path(str(utilities))["validate"]
        keys = self.info.keys() & {"rtol", "atol", "norm_error"}
        limits = {key: self.info[key] for key in keys}
        is_alike = list(map(np.shape, expected)) == list(map(np.shape, found))
        return is_alike and bool(validate(expected, found, "mgb", **limits))

    def time(self, functions: list[Callable[..., Any]], seconds: float) -> list[float]:
        """The median call of each. They take turns, so that drift affects all alike."""
        samples: list[list[float]] = [[] for _ in functions]
        for _ in range(ROUNDS):
            for function, taken in zip(functions, samples, strict=True):
                wait_for_idle_threads()
                end = time.perf_counter() + seconds / ROUNDS
                wanted = len(taken) + MIN_CALLS
                while time.perf_counter() < end or len(taken) < wanted:
                    taken.append(self.run(function)[0])
        return list(map(statistics.median, samples))


def measure(name: str, options: argparse.Namespace) -> list[str]:
    """A row of the table."""
    sys.path.insert(0, str(options.checkout))
    warnings.simplefilter("ignore", mgb.LongTraceWarning)
    kernel = Kernel(options.checkout, name, options.preset)
    (original,) = kernel.versions("numpy")
    compiled = mgb.jit(original)
    try:
        first, found = kernel.run(compiled)
    except mgb.TraceError as error:
        reason = str(error).splitlines()[0].removeprefix(f"{kernel.folder}/")
        return [name, f"refused: {reason}"]
    expected = kernel.run(original)[1]
    if not all(kernel.is_valid(expected, x) for x in (found, kernel.run(compiled)[1])):
        return [name, "WRONG"]
    if not options.seconds:
        return [name, "valid", f"{first:.2f}"]

    rivals = kernel.versions("numba_n*") if options.numba and name in STENCILS else []
    for rival in rivals:
        kernel.run(rival)
    ours, numpy, *numba = kernel.time([compiled, original, *rivals], options.seconds)
    figures = [f"{x:.2f}" for x in (first, numpy * 1e3, ours * 1e3, numpy / ours)]
    return [name, "valid", *figures, f"{min(numba) / ours:.2f}" if numba else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=lambda path: Path(path).resolve(strict=True))
    parser.add_argument("kernels", nargs="*", help="all by default")
    parser.add_argument("--preset", default="S", choices=["S", "M", "L", "paper"])
    parser.add_argument(
        "--seconds", type=float, default=0.5, help="to time each for; 0 only validates"
    )
    parser.add_argument("--no-numba", dest="numba", action="store_false")
    options = parser.parse_intermixed_args()
    known = sorted(x.stem for x in options.checkout.glob("bench_info/*.json"))
    if unknown := sorted(set(options.kernels) - set(known)) or not known:
        parser.error(f"{options.checkout} is not NPBench, or has no kernel {unknown}")

    heads = "Kernel", "Outcome", "First call, s", "NumPy, ms", "mgb, ms"
    print("|", " | ".join(heads), "| Times NumPy | Times Numba |\n" + "|---" * 7 + "|")
    outcomes = []
    for name in options.kernels or known:
        # A new process with an empty cache, so that the first call compiles.
        context = multiprocessing.get_context("fork")
        with tempfile.TemporaryDirectory() as cache:
            os.environ["MGB_CACHE_DIR"] = cache
            with ProcessPoolExecutor(1, context) as pool:
                row = pool.submit(measure, name, options).result()
        print("|", " | ".join(row), "|", flush=True)
        outcomes.append(row[1])
    print(f"\n{outcomes.count('valid')} of {len(outcomes)} trace and validate.")
    sys.exit("WRONG" in outcomes)


if __name__ == "__main__":
    main()
