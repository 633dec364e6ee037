"""Small functions that differ in known ways, and what compiling them counts."""

import contextlib
import types

import numpy as np
from numpy.testing import assert_array_equal

from . import capi

X = np.arange(5, dtype=np.float32)


def scale_ir(factor):
    return f"""
func.func @scale(%x: tensor<?xf32>) -> tensor<?xf32> {{
  %c = mgb.sconst {factor}.0 : f32
  %y = mgb.Elemwise mul %x, %c : (tensor<?xf32>, f32) -> tensor<?xf32>
  return %y : tensor<?xf32>
}}"""


def check_scale(factor, **options):
    """Compiles, runs and returns a function that multiplies by `factor`."""
    executable = capi.Executable(scale_ir(factor), **options)
    assert_array_equal(executable(X)[0], X * factor)
    return executable


@contextlib.contextmanager
def counting():
    """Gives an object that afterwards holds how much each counter grew."""
    growth, before = types.SimpleNamespace(), capi.cache_info()
    yield growth
    after = capi.cache_info()
    for name, _ in after._fields_:
        setattr(growth, name, getattr(after, name) - getattr(before, name))
