"""Random graphs against NumPy. MGB_TEST_SEEDS=FIRST:END chooses other seeds."""

import numpy as np
import pytest

from support import graph as ops
from support.capi import Executable
from support.cases import Case, check_case, choose_seeds
from support.evaluator import evaluate
from support.printer import to_ir
from support.running import NARROW_TARGET, check
from support.schedules import as_if_large, scheduled, with_split_rows

DEFAULT_SEEDS = range(200)
SEEDS = choose_seeds(DEFAULT_SEEDS)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "bounded"])
def test_random_graph(exact, seed, any_path):
    check_case(Case(seed, exact), any_path, NARROW_TARGET if seed % 4 == 3 else None)


@pytest.mark.parametrize("seed", SEEDS[:100])
def test_random_graph_with_edited_schedules(seed):
    case = Case(seed, exact=seed % 4 < 2)
    ir = scheduled(to_ir(case.graph), NARROW_TARGET if seed % 3 == 0 else None)
    edit = with_split_rows if seed % 2 else as_if_large
    executable = Executable(edit(ir))
    for growth in case.growths:
        call = case.call(growth)
        check(case.graph, executable, *call.arguments, out=call.out)


def expected_outputs(exact):
    for seed in DEFAULT_SEEDS:
        case = Case(seed, exact)
        yield from evaluate(case.graph, *case.call().arguments)


def test_exact_graphs_have_one_answer():
    assert all(bounds.is_exact for bounds in expected_outputs(exact=True))


def test_bounds_are_tight():
    """Intervals that admitted anything would let every graph pass."""
    shares = [
        np.mean(high - low <= 1e-3 * np.maximum(np.abs(high), 1))
        for bounds in expected_outputs(exact=False)
        if not bounds.is_exact and bounds.low.size and bounds.dtype.itemsize >= 4
        for low, high in [(bounds.low, bounds.high)]
    ]
    assert len(shares) >= 50
    assert np.mean(shares) >= 0.8


def test_generator_reaches_every_feature():
    cases = [Case(seed, exact=True) for seed in DEFAULT_SEEDS]
    nodes = [node for case in cases for node in case.graph.body]
    arrays = [array for case in cases for array in case.call().arguments]

    kinds = {*ops.Value.__subclasses__(), ops.Assign} - {ops.Argument}
    assert set(map(type, nodes)) == kinds
    assert any(min(node.steps) < 0 for node in nodes if isinstance(node, ops.Subtensor))
    assert any(case.overlap for case in cases)
    assert any(len(case.growths) > 1 for case in cases)
    assert any(min(array.strides, default=0) < 0 for array in arrays)
    assert {0, 1} <= {array.size for array in arrays}
    assert max(array.size for array in arrays) > 2**16
