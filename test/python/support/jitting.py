"""Runs a function through `mgb.jit` and through NumPy, and compares the two."""

import copy

import ml_dtypes
import numpy as np

import mgb

from .checks import assert_identical
from .dtypes import FLOATS


def flatten(tree):
    """The leaves in order, and the types of the containers among them."""
    if isinstance(tree, dict):
        return [dict, *tree, *flatten(list(tree.values()))]
    if isinstance(tree, tuple | list):
        return [type(tree), *(leaf for item in tree for leaf in flatten(item))]
    return [tree]


def assert_same(actual, expected, ulps=0):
    """The same containers, types, shapes and values, the last within `ulps`."""
    for found, wanted in zip(flatten(actual), flatten(expected), strict=True):
        assert type(found) is type(wanted)
        if not isinstance(wanted, np.ndarray | np.generic):
            assert repr(found) == repr(wanted)
        elif ulps and wanted.dtype in FLOATS:
            assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
            limit = ulps * float(ml_dtypes.finfo(wanted.dtype).eps)
            tiny = float(ml_dtypes.finfo(wanted.dtype).smallest_normal)
            wide = found.astype(np.float64), wanted.astype(np.float64)
            np.testing.assert_allclose(*wide, rtol=limit, atol=tiny)
        else:
            assert_identical(np.asarray(found), np.asarray(wanted))


def assert_same_order(actual, expected):
    for found, wanted in zip(flatten(actual), flatten(expected), strict=True):
        if isinstance(wanted, np.ndarray):
            assert found.flags["F" if wanted.flags.fnc else "C"]


def check(function, *args, ulps=0, compiled=None, **kwargs):
    """Compares the results, and what becomes of the arguments. Returns the former."""
    compiled = compiled or mgb.jit(function)
    theirs, their_keywords = copy.deepcopy((args, kwargs))
    expected = function(*theirs, **their_keywords)
    actual = compiled(*args, **kwargs)
    assert_same(actual, expected, ulps)
    assert_same((args, kwargs), (theirs, their_keywords), ulps)
    return actual


def numbers(*shape, dtype=np.float32, seed=0):
    """Small whole numbers, of which every sum is exact."""
    return np.random.default_rng(seed).integers(1, 8, shape).astype(dtype)


class Counted:
    """`mgb.jit` of a function, with counts of its traces and its loads of code."""

    def __init__(self, function, **options):
        self.traces = self.kernels = 0
        self.compiled = mgb.jit(function, **options)
        make_plan = self.compiled._make_plan

        def counting(*arguments):
            self.traces += 1
            before = sum(mgb.cache_info()[:3])
            plan = make_plan(*arguments)
            self.kernels += sum(mgb.cache_info()[:3]) - before
            return plan

        self.compiled._make_plan = counting

    def __call__(self, *args, **kwargs):
        return self.compiled(*args, **kwargs)
