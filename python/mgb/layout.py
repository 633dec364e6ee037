"""Strides, counted in elements, and the orders of axes that NumPy chooses."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ._core import DeviceArray

Shape = tuple[int, ...]
DType = np.dtype[Any]
Array = NDArray[Any]
View = Array | DeviceArray  # An array as a kernel takes it.


def is_view(value: Any) -> TypeGuard[View]:
    return type(value) in (np.ndarray, DeviceArray)


def is_writeable(view: View) -> bool:
    return view.is_writeable if isinstance(view, DeviceArray) else view.flags.writeable


def replaced(items: Sequence[Any], position: int, item: Any) -> tuple[Any, ...]:
    return (*items[:position], item, *items[position + 1 :])


def inverse(order: Sequence[int]) -> list[int]:
    """The permutation that undoes `order`."""
    return sorted(range(len(order)), key=order.__getitem__)


class Layout(NamedTuple):
    shape: Shape
    strides: Shape

    @staticmethod
    def of(array: View) -> "Layout":
        return Layout(array.shape, tuple(s // array.itemsize for s in array.strides))

    @staticmethod
    def dense(shape: Shape, order: Sequence[int] | None = None) -> "Layout":
        """Without gaps. `order` has the axes from the outermost in memory."""
        strides, stride = [0] * len(shape), 1
        for axis in reversed(range(len(shape)) if order is None else order):
            strides[axis] = stride
            stride *= shape[axis] or 1
        return Layout(shape, tuple(strides))

    @staticmethod
    def fortran(shape: Shape) -> "Layout":
        return Layout.dense(shape, range(len(shape))[::-1])

    @property
    def order(self) -> list[int]:
        return sorted(range(len(self.shape)), key=lambda a: -abs(self.strides[a]))

    @property
    def is_row_major(self) -> bool:
        packed = 1
        for extent, stride in zip(self.shape[::-1], self.strides[::-1], strict=True):
            if extent > 1 and stride != packed:
                return 0 in self.shape
            packed *= extent
        return True

    @property
    def is_fortran(self) -> bool:
        """Whether it is column-major, and not row-major as well."""
        reverse = Layout(self.shape[::-1], self.strides[::-1])
        return not self.is_row_major and reverse.is_row_major

    @property
    def dense_order(self) -> Sequence[int] | None:
        """An order of the axes in which there are no gaps, if there is one."""
        if self.is_row_major:
            return range(len(self.shape))
        return self.order if self.pick(self.order).is_row_major else None

    def pick(self, axes: Iterable[int]) -> "Layout":
        """These axes in this order. -1 is a new one, of extent 1."""
        shape, strides, axes = (*self.shape, 1), (*self.strides, 0), list(axes)
        return Layout(tuple(shape[a] for a in axes), tuple(strides[a] for a in axes))

    def reshaped(self, shape: Shape) -> "Layout | None":
        """The layout of NumPy's reshape, if that is a view."""
        if self.is_row_major:
            return Layout.dense(shape)
        try:
            # Nothing reads this array, which has only one byte behind it.
            view = as_strided(np.empty(1, np.uint8), *self).reshape(shape, copy=False)
        except ValueError:
            return None
        return Layout(shape, view.strides)

    def miniature(self) -> "Layout":
        """A tiny layout whose axes NumPy would put in the same order."""
        ranks = sorted({0, *map(abs, self.strides)})
        return Layout(
            tuple(min(extent, 2) for extent in self.shape),
            tuple(ranks.index(abs(stride)) for stride in self.strides),
        )


def result_layout(shape: Shape, operands: Sequence[Layout], order: str = "K") -> Layout:
    """The layout that NumPy gives a new array computed from `operands`."""
    order = order.upper()
    if order not in ("C", "F", "A", "K"):
        raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got {order!r})")
    if order == "F" or (order == "A" and all(x.is_fortran for x in operands)):
        return Layout.fortran(shape)
    if order != "K" or 0 in shape or all(x.is_row_major for x in operands):
        return Layout.dense(shape)
    frame = Layout(shape, (0,) * len(shape))
    miniatures = tuple(layout.miniature() for layout in (frame, *operands))
    return Layout.dense(shape, _ask_for_order(miniatures))


@lru_cache(maxsize=256)
def _ask_for_order(operands: tuple[Layout, ...]) -> list[int]:
    memory = bytes(1 + max(sum(layout.strides) for layout in operands))
    arrays: list[Any] = [
        np.ndarray(shape, np.uint8, memory, strides=strides)
        for shape, strides in dict.fromkeys(operands)
    ]
    return Layout.of(np.nditer([*arrays, None]).operands[-1]).order
