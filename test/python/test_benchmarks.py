"""The benchmarks' checks and arithmetic. Nothing here depends on a time."""

import numpy as np
import pytest

import mgb
from benchmarks.harness.case import Cell
from benchmarks.harness.reference import WrongResult, check, reference
from benchmarks.harness.report import NOT_SIDE_BY_SIDE, report
from benchmarks.harness.results import Measurement, Phase, Results
from benchmarks.harness.runner import Runner
from benchmarks.suites import SIZES, SUITES, load_suite

CORE = load_suite("core")
SMALL, LARGE = Cell("core", "softmax", SIZES[0]), Cell("core", "softmax", SIZES[-1])


@pytest.mark.parametrize(
    "workload",
    [pytest.param(w, id=name) for s in SUITES for name, w in load_suite(s).items()],
)
def test_source_meets_its_tolerance_and_traces(workload):
    arguments = workload.inputs(SIZES[0])
    check(workload.source(*arguments), reference(workload, arguments))
    assert "func.func" in mgb.jit(workload.source).ir(*arguments)


def test_reference_widens_written_casts():
    x, mean, std = arguments = CORE["image"].inputs(SIZES[0])
    (expected,) = reference(CORE["image"], arguments)
    exact = (x / 255.0 - mean.astype(float)) / std.astype(float)
    np.testing.assert_array_equal(expected.values, exact.transpose(0, 3, 1, 2))
    assert expected.dtype == np.float32


def with_last(x, value):
    x.flat[-1] = value
    return x


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: with_last(x, x.flat[-1] + 1e-4), "element 65535"),
        (lambda x: with_last(x, np.nan), "element 65535 is nan"),
        (lambda x: x.astype(np.float64), "is float64"),
        (lambda x: x[:1], r"is float32\[1, 256\]"),
        (np.asfortranarray, "not C-contiguous"),
    ],
)
def test_check_refuses(spoil, message):
    workload = CORE["transpose_add"]
    arguments = workload.inputs(1 << 16)
    with pytest.raises(WrongResult, match=message):
        check(spoil(workload.source(*arguments)), reference(workload, arguments))


@pytest.fixture
def results():
    times = {
        SMALL: {"mgb": 1e-6, "numpy": 9e-6, "numba": 8e-6},
        LARGE: {"mgb": 2e-3, "numpy": 9e-3, "jax": 1e-3},
    }
    return Results(
        "a machine",
        [
            Measurement(Phase.CALLS, cell, name, "run", seconds)
            for cell, row in times.items()
            for name, seconds in row.items()
        ],
    )


def test_report_compares_with_the_fastest_peer(results):
    text = report(results, [SMALL, LARGE], list(Phase))
    assert "| softmax | **8.00x** Numba (1) | **0.50x** JAX (2,000) |" in text
    assert "2 cells is **2.00x**. The worst is **0.50x**: softmax at 2^24" in text
    assert NOT_SIDE_BY_SIDE not in text


def test_report_admits_saved_times(results, tmp_path):
    results.save(tmp_path / "results.json")
    results = Results.load(tmp_path / "results.json")
    results.add(Measurement(Phase.CALLS, SMALL, "mgb", "later", 2e-6))
    text = report(results, [SMALL], list(Phase))
    assert "**4.00x** Numba" in text
    assert NOT_SIDE_BY_SIDE in text


def test_report_takes_the_best_copy(results):
    for name, seconds, moved in [("mgb", 1, 3e9), ("a", 2, 4e9), ("b", 1, 4e9)]:
        results.add(Measurement(Phase.BANDWIDTH, LARGE, name, "run", seconds, moved))
    assert "| 3 | 4 | b | 75% |" in report(results, [LARGE], [Phase.BANDWIDTH])


def test_contenders_run_side_by_side(tmp_path):
    results = Results("a machine")
    with Runner(["mgb", "numpy"], tmp_path, results) as runner:
        runner.time_calls(SMALL, list(Phase))
    assert runner.failures == []
    assert [x.contender for x in results.measurements] == ["mgb", "numpy"]
    assert results.is_side_by_side([SMALL], list(Phase))
