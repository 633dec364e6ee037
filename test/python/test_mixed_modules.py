"""Modules that mix mgb with other dialects, through the JIT."""

import subprocess

import numpy as np
import pytest

from support.build import BUILD_DIR, SOURCE_DIR
from support.capi import CallError, Executable
from support.cases import Case
from support.checks import assert_identical
from support.dtypes import f32
from support.printer import to_ir
from support.running import check
from support.tools import mgb_opt

SOURCE = SOURCE_DIR / "test/Integration/Inputs/mixed.mlir"


@pytest.fixture
def run(any_path):
    """Calls a function of SOURCE, which must leave its arguments as they are."""

    def call(name, *arguments):
        copies = [np.array(argument) for argument in arguments]
        results = Executable(SOURCE.read_text(), any_path, function=name)(*copies)
        for copy, argument in zip(copies, arguments, strict=True):
            assert_identical(copy, argument, "an argument")
        return results

    return call


def integers(rng, *shape):
    return rng.integers(-3, 4, shape).astype(f32)


def test_beside_matmul(run, rng):
    x, w, total = integers(rng, 5, 7), integers(rng, 7, 19), integers(rng, 5, 19)
    (actual,) = run("dense", x, w, total)
    np.testing.assert_array_equal(actual, np.maximum(-x @ w + total, 0) - total)


@pytest.mark.parametrize("count", [0, 3])
def test_loops(run, count, rng):
    x = y = integers(rng, 37)
    assert_identical(run("double", x, count)[0], x * 2**count)
    for _ in range(count):
        y = y * y + y[::-1]
    assert_identical(run("mirror", x, count)[0], y)
    assert run("grow", x, 37 * count + 1)[0] == [x.sum() * (count + 1)]


@pytest.mark.parametrize("negate", [False, True])
def test_branch(run, negate, rng):
    x = integers(rng, 37)
    assert_identical(run("choose", x, negate)[0], -x if negate else x)


def test_check_in_a_branch(run, rng):
    x, y = integers(rng, 2, 5)
    assert run("maybe_add", x, y, False)[0] == [(x + y).sum()]
    assert run("maybe_add", x, y[:3], True)[0] == [x.sum()]
    with pytest.raises(CallError, match="requires equal extents on axis 0"):
        run("maybe_add", x, y[:3], False)


def test_views_of_an_argument(run, rng):
    x = integers(rng, 4)
    whole, half = run("views", x)
    assert_identical(whole, x)
    assert_identical(half, x[:2])


def test_mgb_run(tmp_path, rng):
    x, w, total = integers(rng, 5, 7), integers(rng, 7, 3), integers(rng, 5, 3)
    command = [BUILD_DIR / "bin" / "mgb-run", SOURCE, "--function=dense", "--check"]
    for name, array in {"x": x, "w": w, "total": total}.items():
        np.save(tmp_path / name, array)
        command.append(f"--input={name}.npy")
    subprocess.run([*command, "--output=y.npy"], cwd=tmp_path, check=True)
    expected = np.maximum(-x @ w + total, 0) - total
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), expected)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("first", ["--mgb-import-buffers", "--mgb-fuse"])
def test_random_graph_through_stock_passes(first, seed):
    case = Case(seed, exact=True)
    # Upstream would return one buffer twice, which the runtime's entry cannot.
    case.graph.results = list(dict.fromkeys(case.graph.results))
    bufferized = mgb_opt(
        to_ir(case.graph),
        first,
        "--one-shot-bufferize=bufferize-function-boundaries"
        " function-boundary-type-conversion=identity-layout-map",
        "--buffer-deallocation-pipeline",
        "--convert-bufferization-to-memref",
    )
    check(case.graph, Executable(bufferized), *case.call().arguments)
