"""The test suite's references, against kernels that run on host arrays' copies."""

import numpy as np

import mgb
from benchmarks.harness import reference
from benchmarks.suites import load_suite
from support import checks, exact, maths, samples
from support.cases import Case
from support.dtypes import f64
from support.extents import Symbol
from support.graph import Graph, elemwise
from support.jitting import assert_same, numbers
from support.modes import MODES, decompose
from support.printer import to_ir
from support.running import check

# Around a warp, a block, the rows that fit on chip, and a whole grid.
SHAPES = [
    *((1, 1), (3, 7), (700, 3), (65, 31), (33, 129), (68, 132), (129, 1024)),
    *((5, 4099), (2, 70_001), (70_001, 5), (1, 1_000_003)),
]
SAMPLE_SHAPES = [(33, 129), (68, 132), (3, 7), (2, 70_001), (5001, 5)]


def centre(x, axis):
    centred = x - x.max(axis=axis, keepdims=True)
    return centred * centred.min(axis=axis, keepdims=True)


# Apart, since as one function they would fuse into a few reductions. Sums of small
# whole numbers are exact in any order.
SCHEDULED = [
    lambda x, y: x * y[0] + 1,
    lambda x, y: (x.T - y.T).copy(),
    lambda x, y: (centre(x, 1), y.sum(axis=1), y.argmax(axis=1)),
    lambda x, y: (centre(x, 0), (x - y).sum(axis=0)),
    lambda x, y: (x - y).sum(),
]


def say_hello(device):
    compiled = mgb.jit(np.negative, device=device)
    assert_same(compiled(numbers(4)), -numbers(4))
    print(f"{mgb.__file__} on {device} ({compiled.explain(numbers(4)).target})")


def compile_graph(graph, device, backend):
    compiled = mgb.compile(to_ir(graph), device=device, backend=backend)

    def run(*arguments, out=None):
        results = compiled(*arguments)
        return [results] if len(graph.results) == 1 else list(results or ())

    return run


def check_schedules(device, backend, shapes):
    """Static extents first and dynamic ones later, aligned and not."""
    compiled = {f: mgb.jit(f, device=device, backend=backend) for f in SCHEDULED}
    for rows, columns in shapes:
        for offset in (0, 1):
            flat = numbers(2, rows * columns + 4, seed=offset)
            x, y = flat[:, offset : offset + rows * columns].reshape(2, rows, columns)
            for function in SCHEDULED:
                assert_same(compiled[function](x, y), function(x, y))


def check_modes(device, backend, dtype, arity):
    graph = Graph()
    arguments = [graph.argument(dtype, Symbol("n")) for _ in range(arity)]
    outputs = {}
    for name, mode in MODES.items():
        if dtype in mode.types and mode.arity == arity and name != "select":
            outputs[name] = elemwise(name, *arguments)
            if mode.decomposition:
                outputs[name, "parts"] = decompose(name, *arguments)
    run = compile_graph(graph.returns(*outputs.values()), device, backend)
    count = 400 if dtype == f64 else 4000
    with np.errstate(all="ignore"):
        operands = samples.whole_range(np.random.default_rng(0), dtype, arity, count)
    results = dict(zip(outputs, run(*operands), strict=True))

    failures = []
    for name in filter(MODES.__contains__, outputs):
        try:
            with np.errstate(all="ignore"):
                _check_mode(MODES[name], dtype, operands, results)
        except AssertionError as error:
            failures.append(str(error))
    assert not failures, "\n".join(failures)


def _check_mode(mode, dtype, operands, results):
    name, actual = mode.name, results[mode.name]
    if mode.decomposition:
        checks.assert_identical(actual, results[name, "parts"], name, operands)
    elif mode.is_exact(dtype):
        expected = exact.apply(name, *operands)
        if mode.picks_a_zero:
            actual, expected = (x + np.zeros((), x.dtype) for x in (actual, expected))
        checks.assert_identical(actual, expected, name, operands)
    else:
        expected = maths.reference(name, *operands)
        limit = maths.allowed_ulps(name, dtype, on_gpu=True)
        checks.assert_ulps(actual, expected, limit, name, operands)


def check_random_graph(device, backend, seed, is_exact):
    with np.errstate(all="ignore"):
        case = Case(seed, is_exact)
        run = compile_graph(case.graph, device, backend)
        for growth in case.growths:
            check(case.graph, run, *case.call(growth).arguments)


def check_workload(device, backend, name):
    workload = load_suite("core")[name]
    arguments = workload.inputs(1 << 16)
    results = mgb.jit(workload.source, device=device, backend=backend)(*arguments)
    reference.check(results, reference.reference(workload, arguments))


def sample(device, backend):
    """As much as a sanitizer can watch in a few seconds."""
    check_schedules(device, backend, SAMPLE_SHAPES)
    for name in ("softmax", "layer_norm", "image"):
        check_workload(device, backend, name)


def list_checks(device, backend, seeds):
    batches = dict.fromkeys(
        (dtype, mode.arity)
        for mode in MODES.values()
        for dtype in mode.types
        if mode.name != "select"
    )
    cases = [
        *((check_schedules, each) for each in (SHAPES, *([x] for x in SHAPES))),
        *((check_workload, name) for name in load_suite("core")),
        *((check_modes, *batch) for batch in batches),
        *((check_random_graph, x, y) for x in range(seeds) for y in (True, False)),
    ]
    return [
        (f"{backend} {function.__name__}{rest}", function, device, backend, *rest)
        for function, *rest in cases
    ]
