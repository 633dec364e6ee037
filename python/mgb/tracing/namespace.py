"""The array API namespace of traced arrays: NumPy's, with an `asarray` that traces."""

from typing import Any

import numpy as np

from .trace import Traced


def asarray(
    obj: Any, /, *, dtype: Any = None, device: Any = None, copy: Any = None
) -> Any:
    if not (isinstance(obj, Traced) and hasattr(obj, "__array_namespace__")):
        return np.asarray(obj, dtype=dtype, device=device, copy=copy)
    array: Any = obj
    converted = array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))
    if copy is False and converted is not array:
        raise ValueError("Unable to avoid copy while creating an array as requested.")
    return converted


def __getattr__(name: str) -> Any:
    return getattr(np, name)
