"""Sums, extremes and statistics."""

import math
from collections.abc import Sequence
from typing import Any

from ...dtypes import BOOL, I64
from ...graph import Value
from .op import Op, lowers, wrap_axis

Axes = Sequence[int] | int | None


class _Reduction:
    def __init__(self, op: Op, x: Value, dim: Axes, keepdim: bool) -> None:
        self._graph = op.graph
        rank = len(x.shape)
        named = [dim] if isinstance(dim, int) else dim or range(rank)
        self._axes = sorted(wrap_axis(axis, x) for axis in named) if rank else []
        self._kept = [a for a in range(rank) if keepdim or a not in self._axes]
        self.count = math.prod(x.shape[axis] for axis in self._axes)

    def apply(self, mode: str, x: Value) -> Value:
        """The reduced axes stay."""
        if self._axes:
            return self._graph.reduce(mode, x, self._axes)
        return self._graph.reshape(
            self._graph.reduce(mode, self._graph.reshape(x, (1,)), [0]), ()
        )

    def finish(self, x: Value) -> Value:
        return self._graph.dimshuffle(x, self._kept)

    def __call__(self, mode: str, x: Value) -> Value:
        return self.finish(self.apply(mode, x))


def _truth(op: Op, mode: str, x: Value, reduction: _Reduction) -> Value:
    """Whether any element is true, for "max", or all are, for "min"."""
    if reduction.count > 0:
        return reduction(mode, op.convert(x, BOOL))
    shape = reduction("sum", op.convert(x, I64)).shape
    return op.graph.broadcast(op.convert(mode == "min", BOOL), shape)


def _define_accumulation(overloads: str, mode: str, for_bools: str = "") -> None:
    @lowers(overloads)
    def _lower(
        op: Op, x: Value, dim: Axes = None, keepdim: bool = False, *, dtype: Any = None
    ) -> Value:
        reduction = _Reduction(op, x, dim, keepdim)
        if op.dtype == BOOL:
            return _truth(op, for_bools, x, reduction)
        return reduction(mode, op.promote(x, op.dtype))


def _define_truth(name: str, mode: str) -> None:
    @lowers(f"{name} {name}.dim {name}.dims")
    def _lower(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Value:
        # Unlike the other reductions, these take an empty list to mean no axes.
        if isinstance(dim, Sequence) and not dim:
            return op.convert(x, BOOL)
        return _truth(op, mode, x, _Reduction(op, x, dim, keepdim))


def _define_selection(overloads: str, *modes: str) -> None:
    @lowers(overloads)
    def _lower(op: Op, x: Value, dim: Axes = None, keepdim: bool = False) -> Any:
        reduction = _Reduction(op, x, dim, keepdim)
        results = [reduction(mode, x) for mode in modes]
        return results if len(modes) > 1 else results[0]


_define_accumulation("sum sum.dim_IntList", "sum", "max")
_define_accumulation("prod prod.dim_int", "product", "min")
_define_accumulation("mean mean.dim", "mean")
_define_truth("any", "max")
_define_truth("all", "min")
_define_selection("aminmax", "min", "max")
for _name in ("min", "max"):
    _define_selection(f"{_name} a{_name}", _name)
    _define_selection(f"arg{_name}", f"arg{_name}")
    _define_selection(f"{_name}.dim", _name, f"arg{_name}")


@lowers("var_mean.correction")
def _variance_and_mean(
    op: Op,
    x: Value,
    dim: Axes = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
) -> list[Value]:
    reduction = _Reduction(op, x, dim, keepdim)
    x = op.promote(x, op.dtype)
    mean = reduction.apply("mean", x)
    squares = reduction.apply("sum_sqr", op.apply("sub", x, mean))
    freedom = max(reduction.count - (1 if correction is None else correction), 0)
    variance = op.apply("true_div", squares, freedom)
    return [reduction.finish(variance), reduction.finish(mean)]


@lowers("var.correction")
def _variance(op: Op, *args: Any, **kwargs: Any) -> Any:
    return _variance_and_mean(op, *args, **kwargs)[0]


@lowers("std.correction")
def _deviation(op: Op, *args: Any, **kwargs: Any) -> Value:
    return op.apply("sqrt", _variance(op, *args, **kwargs))


@lowers("std_mean.correction")
def _deviation_and_mean(op: Op, *args: Any, **kwargs: Any) -> list[Value]:
    variance, mean = _variance_and_mean(op, *args, **kwargs)
    return [op.apply("sqrt", variance), mean]
