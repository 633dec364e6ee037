"""`x.flat`."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np


def _comparison(compare: Callable[[Any, Any], Any]) -> Any:
    return lambda flat, other: compare(flat.copy(), other)


class Flat:
    """The elements of a traced array, by their positions in row-major order."""

    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __init__(self, array: Any) -> None:
        self.base = array
        self.index = 0

    def __len__(self) -> int:
        return int(self.base.size)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __getitem__(self, index: Any) -> Any:
        return self.base.reshape(-1)[index].copy()

    def __setitem__(self, index: Any, value: Any) -> None:
        value = without_flat(value)
        is_view = self.base._layout.is_row_major
        vector = self.base.reshape(-1, copy=not is_view)
        if not np.size(value):
            return
        if np.ndim(value) and np.shape(value) != (shape := np.shape(vector[index])):
            # NumPy repeats or cuts the values to fit.
            xp = self.base.__array_namespace__()
            places = np.arange(math.prod(shape)).reshape(shape)
            value = xp.take(value, places, mode="wrap")
        vector[index] = value
        if not is_view:
            self.base[...] = vector.reshape(self.base.shape)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.copy(), dtype)

    def copy(self) -> Any:
        return self.base.flatten()


def without_flat(operand: Any) -> Any:
    """As an operand, `x.flat` stands for a vector of the elements."""
    return operand.copy() if type(operand) is Flat else operand
