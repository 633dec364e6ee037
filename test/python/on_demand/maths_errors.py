"""Measures the worst error of each maths function, and fails if one is out of bounds.

Unary functions of f32 get all 2^32 inputs, against SLEEF in f64. The others get a
sample, against the C library in long double.
"""

import argparse
import ctypes
import functools
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from support import capi, checks, maths
from support.build import BUILD_DIR
from support.dtypes import f32, f64, ulp
from support.extents import Symbol
from support.graph import Graph, elemwise
from support.modes import MODES
from support.running import compile_graph

LOOPS = BUILD_DIR / "lib" / "sweep.so"
CHUNK = 2**18
SIGN_BIT = 2**31

ODD = {"asin", "asinh", "atan", "atanh", "cbrt", "erf", "erfinv", "sin", "sinh"}
ODD |= {"tan", "tanh"}
EVEN = {"cos", "cosh"}
AT_MOST_ONE = {"cos", "erf", "sin", "tanh"}


@functools.cache
def loops():
    library = ctypes.CDLL(LOOPS)
    library.worstError.restype = ctypes.c_double
    return library


def address(array):
    return ctypes.c_void_p(array.ctypes.data)


def library_function(name, x):
    """SLEEF's function on doubles, or the C library's on long doubles."""
    values, count = x.copy(), ctypes.c_size_t(x.size)
    if x.dtype == f64:
        lanes = ctypes.c_int.in_dll(loops(), "lanes").value
        symbol = f"Sleef_{name}d{lanes}_u{15 if name == 'erfc' else 10}"
        loops().mapDoubles(loops()[symbol], address(values), count)
    else:
        loops().mapLongDoubles(loops()[f"{name}l"], address(values), count)
    return values


def inverse_reference(name, x, estimate):
    """A Newton step from `estimate`, which doubles its correct digits."""
    centre = 0 if name == "erfinv" else 1
    direction = 1 if name == "erfinv" else -1
    inside = (x > centre - 1) & (x < centre + 1)
    expected = np.full_like(x, np.nan)
    if inside.any():
        y = estimate.astype(x.dtype)
        excess = library_function(name.removesuffix("inv"), y) - x
        step = direction * excess * np.exp(y * y) * (np.sqrt(np.pi) / 2)
        expected = np.where(inside, np.where(step == 0, y, y - step), np.nan)
    expected[x == centre - 1] = -direction * np.inf
    expected[x == centre + 1] = direction * np.inf
    return expected


def reference(name, operands, estimate, dtype):
    wide = [x.astype(dtype) for x in operands]
    if name.endswith("inv"):
        return inverse_reference(name, *wide, estimate)
    if len(wide) == 2:
        return maths.FUNCTIONS[name].double(*wide)
    return library_function(name, *wide)


def compile_function(name, dtype, target):
    graph = Graph()
    arguments = (graph.argument(dtype, Symbol("n")) for _ in range(MODES[name].arity))
    graph.returns(elemwise(name, *arguments))
    return compile_graph(graph, capi.Path.FUSED_VECTOR, target)


def sweep(name, kernels, stride):
    """Each kernel's worst error. A symmetric function's reference serves twice."""
    worst, counting = [0.0] * len(kernels), np.arange(CHUNK, dtype=np.uint32) * stride
    results = [np.empty(CHUNK, f32) for _ in kernels]
    for first in range(0, SIGN_BIT, CHUNK * stride):
        for sign_bit in (0, SIGN_BIT):
            x = (counting + (first + sign_bit)).view(f32)
            for kernel, result in zip(kernels, results, strict=True):
                kernel(x, out=[result])
            is_mirrored = sign_bit and name in ODD | EVEN
            if not is_mirrored:
                expected = reference(name, [x], results[0], f64)
            sign = ctypes.c_double(-1 if is_mirrored and name in ODD else 1)
            for i, result in enumerate(results):
                arrays = address(result), address(expected)
                error = loops().worstError(*arrays, sign, ctypes.c_size_t(CHUNK))
                if name in AT_MOST_ONE and not sign_bit and abs(result).max() > 1:
                    error = np.inf
                worst[i] = max(worst[i], error)
    return worst


def sample(name, dtype, kernels, count):
    """Each kernel's worst error, apart from the special values that tests cover."""
    worst, rng = [0.0] * len(kernels), np.random.default_rng(0)
    for _ in range(max(count // CHUNK, 1)):
        operands = maths.hard_arguments(rng, name, dtype, CHUNK // 16)
        results = [kernel(*operands)[0] for kernel in kernels]
        expected = reference(name, operands, results[0], np.longdouble)
        for i, result in enumerate(results):
            errors = checks.distance(result, expected) / ulp(expected, dtype)
            errors = np.nan_to_num(errors[np.isfinite(expected)], nan=np.inf)
            worst[i] = max(worst[i], float(errors.max()))
    return worst


def measure(options, name, dtype):
    kernels = [compile_function(name, dtype, target) for target in options.targets]
    with np.errstate(all="ignore"):
        if dtype == f32 and MODES[name].arity == 1:
            return sweep(name, kernels, options.stride)
        return sample(name, dtype, kernels, options.samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", nargs="+", choices=maths.FUNCTIONS)
    parser.add_argument("--types", nargs="+", type=np.dtype, default=[f32, f64])
    parser.add_argument("--targets", nargs="+", default=["native"])
    parser.add_argument("--samples", type=int, default=2**22)
    parser.add_argument("--stride", type=int, default=1, help="skip f32 inputs")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    source = Path(__file__).with_name("sweep.c")
    flags = ["-O3", "-march=native", "-shared", "-fPIC", "-Wl,--no-as-needed"]
    subprocess.run(
        ["clang-22", *flags, source, "-lsleef", "-lm", "-o", LOOPS], check=True
    )
    os.environ["MGB_NUM_THREADS"] = "1"

    names = options.functions or maths.FUNCTIONS
    cases = [(name, dtype) for name in names for dtype in options.types]
    print(f"{'':16}{'bound':>5}", *(f"{target:>10}" for target in options.targets))
    all_within = True
    with ProcessPoolExecutor(options.jobs) as pool:
        runs = [pool.submit(measure, options, *case) for case in cases]
        for (name, dtype), run in zip(cases, runs, strict=True):
            bound, errors = maths.allowed_ulps(name, dtype), run.result()
            cells = (f"{np.ceil(100 * error) / 100:10.2f}" for error in errors)
            print(f"{name:8}{dtype!s:8}{bound:5}", *cells, flush=True)
            all_within &= max(errors) <= bound
    sys.exit(0 if all_within else "error: a function is out of its bound")


if __name__ == "__main__":
    main()
