"""A check of every primitive mode and cast, for paths that call the C library."""

import numpy as np

from . import checks, dtypes, exact, maths, samples
from .dtypes import f64
from .extents import Symbol
from .graph import Graph, elemwise
from .modes import MODES
from .running import compile_graph

N = Symbol("n")

# Such a path promises only its library's bounds, which are looser than mgb's own.
LIBM_ULPS = 5


def check_primitives(dtype, path, rng):
    modes = [
        mode
        for mode in MODES.values()
        if dtype in mode.types and not mode.decomposition and mode.name != "select"
    ]
    graph = Graph()
    x, y = graph.argument(dtype, N), graph.argument(dtype, N)
    graph.returns(*(elemwise(mode.name, *(x, y)[: mode.arity]) for mode in modes))
    graph.returns(*map(x.astype, dtypes.ALL))
    operands = samples.whole_range(rng, dtype, 2, 40 if dtype == f64 else 1000)
    results = compile_graph(graph, path)(*operands)

    for mode, actual in zip(modes, results, strict=False):
        name, inputs = mode.name, operands[: mode.arity]
        if not mode.is_exact(dtype):
            expected = maths.reference(name, *inputs)
            limit = max(maths.allowed_ulps(name, dtype), LIBM_ULPS)
            checks.assert_ulps(actual, expected, limit, name, inputs)
            continue
        expected = exact.apply(name, *inputs)
        if mode.picks_a_zero:
            actual, expected = (z + np.zeros((), dtype) for z in (actual, expected))
        checks.assert_identical(actual, expected, name, inputs)
    for target, actual in zip(dtypes.ALL, results[len(modes) :], strict=True):
        expected = exact.cast(operands[0], target)
        checks.assert_identical(actual, expected, f"cast to {target}", operands[:1])
