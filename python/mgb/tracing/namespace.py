"""The array API namespace of traced arrays: NumPy's, as traced code sees it."""

from typing import Any


def __getattr__(name: str) -> Any:
    from .interception import numpy_attribute

    return numpy_attribute(name)
