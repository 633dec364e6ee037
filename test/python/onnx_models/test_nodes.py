"""ONNX's own node tests, for each operator that mgb imports."""

import importlib
import pkgutil
import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto
from onnx.backend.test.case import node as generators
from onnx.reference import ReferenceEvaluator

import mgb
from mgb.onnx import Backend, UnsupportedError
from support.build import SOURCE_DIR
from support.dtypes import ALL, bf16

OPERATORS = mgb.onnx.operators()
ELEMENT_TYPES = set(map(onnx.helper.np_dtype_to_tensor_dtype, ALL))
IMPOSSIBLE = "Fail in ONNX's reference evaluator too"


def operators_of(graph):
    inner = (x.g for node in graph.node for x in node.attribute if x.HasField("g"))
    return {node.op_type for node in graph.node}.union(*map(operators_of, inner))


def collect():
    """Importing a module makes its tests, which for a pool or a convolution is slow."""
    names = re.compile('"({})"'.format("|".join(OPERATORS)))
    for folder, name, is_package in pkgutil.iter_modules(generators.__path__):
        if not is_package and names.search(Path(folder.path, f"{name}.py").read_text()):
            with warnings.catch_warnings(action="ignore"):
                importlib.import_module(f"{generators.__name__}.{name}")
    return [
        case
        for case in generators._NodeTestCases
        if operators_of(case.model.graph).issubset(OPERATORS)
    ]


def as_array(x):
    return onnx.numpy_helper.to_array(x) if isinstance(x, TensorProto) else x


def find_exclusion(case):
    graph = case.model.graph
    types = [x.type for x in (*graph.input, *graph.output)]
    if not all(x.HasField("tensor_type") for x in types):
        return "Sequences and optionals"
    if not ELEMENT_TYPES.issuperset(x.tensor_type.elem_type for x in types):
        return "Other element types"
    if case.name.startswith("test_training_dropout") and "zero_ratio" not in case.name:
        return "Random numbers"
    # These spell log(sum(exp(x))) node by node, but expect what log1p gives.
    if re.match(
        r"test_logsoftmax_small_log_probability_.*_expanded(_ver18)?$", case.name
    ):
        return IMPOSSIBLE
    return None


CASES = {case.name: case for case in collect()}
EXCLUDED = {name: why for name, case in CASES.items() if (why := find_exclusion(case))}


def find_excluded(reason):
    return [name for name, why in EXCLUDED.items() if why == reason]


def check(case, run):
    """Compares as ONNX's own runner does."""
    for inputs, outputs in case.data_sets:
        results = run(list(map(as_array, inputs)))
        for actual, expected in zip(results, map(as_array, outputs), strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            if actual.dtype.kind in "iub":
                np.testing.assert_array_equal(actual, expected)
                continue
            rtol = max(case.rtol, 2**-6) if actual.dtype == bf16 else case.rtol
            wide = actual.astype(np.float64), expected.astype(np.float64)
            np.testing.assert_allclose(*wide, rtol=rtol, atol=case.atol)


@pytest.mark.parametrize("name", [name for name in CASES if name not in EXCLUDED])
def test_node(name):
    check(CASES[name], Backend.prepare(CASES[name].model).run)


def test_exclusions_are_refused():
    for name in EXCLUDED.keys() - find_excluded(IMPOSSIBLE):
        with pytest.raises(UnsupportedError):
            Backend.run_model(CASES[name].model, CASES[name].data_sets[0][0])


@pytest.mark.parametrize("name", find_excluded(IMPOSSIBLE))
def test_reference_evaluator_fails_too(name):
    reference = ReferenceEvaluator(CASES[name].model)
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        check(CASES[name], lambda inputs: reference.run(None, {"x": inputs[0]}))


def test_docs_are_current():
    docs = (SOURCE_DIR / "docs/onnx.md").read_text()
    assert set(OPERATORS) <= set(re.findall(r"\w+", docs))
    counts = {"Pass": len(CASES) - len(EXCLUDED), **Counter(EXCLUDED.values())}
    for row, count in counts.items():
        assert f"| {row} | {count:,} |" in docs
