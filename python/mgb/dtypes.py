"""The types of elements."""

import functools

import numpy as np

from . import _core
from .layout import DType

BOOL: DType = np.dtype(bool)
F32: DType = np.dtype(np.float32)
I32: DType = np.dtype(np.int32)
I64: DType = np.dtype(np.int64)


@functools.lru_cache(maxsize=256)
def is_element_type(dtype: DType) -> bool:
    try:
        _core.type_name(dtype)
    except TypeError:
        return False
    return True


@functools.cache
def dtype_named(name: str) -> DType:
    """The type that IR calls `name`, such as "ui8"."""
    try:
        return _core.Builder().add("scalar", "", name, (), (), (), "", 0)[1]
    except ValueError:
        raise TypeError(f"mgb has no element type {name}") from None


def is_float(dtype: DType) -> bool:
    """For an element type. NumPy does not know that bf16 is a float."""
    return dtype.kind not in "biu"


def widened(dtype: DType) -> DType:
    """What a formula of several steps computes in, so as to round only once."""
    return F32 if is_float(dtype) and dtype.itemsize < F32.itemsize else dtype
