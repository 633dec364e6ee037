"""Folding and simplifying around constants never change a bit."""

import numpy as np
import pytest

from support import checks, dtypes, samples
from support.dtypes import FLOATS, bf16, f16, f32, f64, i8, i32, i64, ui8
from support.extents import Symbol
from support.graph import Graph, concat, elemwise
from support.modes import MODES
from support.running import check, compile_graph, run


def modes_of(dtype):
    return [m for m in MODES.values() if dtype in m.types and m.name != "select"]


@pytest.mark.parametrize("dtype", [f16, f32, f64, i8, ui8, i64])
def test_constant_operands_give_what_arguments_do(dtype, path, rng):
    numbers = samples.mixed(rng, dtype, 4)
    known, unknown = Graph(), Graph()
    constants = [known.constant(number, dtype) for number in numbers]
    arguments = [unknown.scalar_argument(dtype) for _ in numbers]
    modes = modes_of(dtype)
    for graph, operands in (known, constants), (unknown, arguments):
        graph.returns(*(elemwise(m.name, *operands[: m.arity]) for m in modes))

    outputs = run(known, path), run(unknown, path, *numbers)
    for mode, folded, computed in zip(modes, *outputs, strict=True):
        checks.assert_identical(folded, computed, mode.name, numbers)


@pytest.mark.parametrize("source", [bf16, f64, i8, i64])
def test_casts_of_constants(source, path):
    graph = Graph()
    constants = [graph.constant(x, source) for x in samples.extreme_values(source)]
    for target in dtypes.ALL:
        graph.returns(
            concat([x.astype(target).broadcast(1) for x in constants[::3]], 0)
        )
    check(graph, compile_graph(graph, path))


@pytest.mark.parametrize("dtype", [bf16, f32, i32, ui8])
def test_identities_of_real_numbers_are_not_assumed(dtype, path, rng):
    """x + 0, x * 0, x - x, x / 3 and their like, on -0, NaN and the rest."""
    if dtype in FLOATS:
        names, numbers = ("add", "sub", "mul", "true_div"), (0, -0.0, 1, -1, 3, np.inf)
    else:
        names, numbers = ("mul", "floor_div", "mod", "shr", "pow"), (0, 1, -1, 7, 16)

    graph = Graph()
    x = graph.argument(dtype, Symbol("n"))
    for name in names:
        graph.returns(elemwise(name, x, x))
        for number in numbers:
            graph.returns(elemwise(name, x, number), elemwise(name, number, x))
    graph.returns(
        elemwise("eq", x, x), elemwise("leq", x, x), -(x - x * 3), (x + 5) - 5
    )
    check(graph, compile_graph(graph, path), *samples.whole_range(rng, dtype, 1, 100))
