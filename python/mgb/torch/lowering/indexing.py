"""Operators that count, or that read by index."""

from collections.abc import Sequence
from typing import Any

from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq

from ...dtypes import I64, is_float
from ...graph import NEW_AXIS, Value
from ...layout import replaced
from ..tensors import example_of
from .op import Kind, Op, UnsupportedError, lowers, wrap_axis

# Beyond any extent.
_FAR = 1 << 62


@lowers("arange.start arange.start_step", Kind.GENERATED)
def _range(op: Op, start: int, end: int, step: int = 1, **options: Any) -> Value:
    if any(isinstance(x, float) for x in (start, end, step)) or is_float(op.dtype):
        raise UnsupportedError(
            "PyTorch's kernels round a range of floats in their own way"
        )
    counter = op.graph.iota((len(range(start, end, step)),), 0, I64)
    return op.apply("add", op.apply("mul", counter, step), start)


@lowers("arange", Kind.GENERATED)
def _count(op: Op, end: int, **options: Any) -> Any:
    return _range(op, 0, end)


def _without_wrapping(op: Op, index: Value) -> Value:
    """Puts a negative index out of range, as most of PyTorch's operators refuse one."""
    index = op.convert(index, I64)
    below = op.apply("sub", index, _FAR)
    return op.apply("select", op.apply("lt", index, 0), below, index)


def restore_index(error: IndexError) -> None:
    """Has a kernel's complaint name the index that `_without_wrapping` was given."""
    start, _, index = str(error).rpartition(", but has -")
    if start and index.isdigit() and int(index) > _FAR:
        start = start.rpartition(" requires ")[0]
        problem = f"requires an index of 0 or more, but has {_FAR - int(index)}"
        error.args = (f"{start} {problem}",)


def _at_least_vector(op: Op, x: Value) -> Value:
    return x if x.shape else op.graph.dimshuffle(x, [NEW_AXIS])


@lowers("embedding")
def _embedding(op: Op, weight: Value, indices: Value, *_: Any, **__: Any) -> Value:
    """The other arguments matter only to the gradient."""
    return op.graph.take(weight, [_without_wrapping(op, indices)], 0)


@lowers("index_select")
def _select_many(op: Op, x: Value, dim: int, index: Value) -> Value:
    source, axis = _at_least_vector(op, x), wrap_axis(dim, x)
    index = _without_wrapping(op, _at_least_vector(op, index))
    taken = op.graph.take(source, [index], axis)
    return taken if x.shape else op.graph.reshape(taken, ())


@lowers("gather")
def _gather(
    op: Op, x: Value, dim: int, index: Value, sparse_grad: bool = False
) -> Value:
    if 0 in index.shape:
        return op.graph.broadcast(op.convert(0, op.dtype), index.shape)
    source, positions = _at_least_vector(op, x), _at_least_vector(op, index)
    axis = wrap_axis(dim, x)
    # The other axes of the index may be shorter than the source's.
    used = replaced(positions.shape, axis, source.shape[axis])
    if used != source.shape:
        source = op.graph.subtensor(source, [range(extent) for extent in used])
    positions = _without_wrapping(op, positions)
    gathered = op.graph.gather(source, [positions], [axis])
    return gathered if index.shape else op.graph.reshape(gathered, ())


@lowers("index.Tensor _unsafe_index.Tensor")
def _index(op: Op, x: Value, indices: Sequence[Value | None]) -> Value:
    present = {a: index for a, index in enumerate(indices) if index is not None}
    if any(index.dtype.kind != "i" for index in present.values()):
        raise UnsupportedError("an index is a mask")
    axes = list(present)
    # Indexed axes that are not neighbours go first, as in NumPy.
    if axes[-1] - axes[0] >= len(axes):
        others = (a for a in range(len(x.shape)) if a not in present)
        return op.graph.take(
            op.graph.dimshuffle(x, [*axes, *others]), [*present.values()], 0
        )
    return op.graph.take(x, [*present.values()], axes[0])


@lowers("scatter.value")
def _mark(op: Op, x: Value, dim: int, index: Value, value: float) -> Value:
    """One index for each row, as in the gradient of a loss, is a comparison."""
    axis = wrap_axis(dim, x)
    target, positions = (example_of(op.node.args[i]).shape for i in (0, 2))
    # Sizes that are equal only in the traced call do not count.
    if not x.shape or not statically_known_true(
        sym_eq(tuple(positions), replaced(target, axis, 1))
    ):
        raise UnsupportedError("it sets other than one element in each row")
    op.require_fit(value, op.dtype)
    extent = x.shape[axis]
    counter = op.graph.iota(replaced((1,) * len(x.shape), axis, extent), axis, I64)
    # Reading the counter checks the index.
    checked = op.graph.gather(counter, [_without_wrapping(op, index)], [axis])
    is_marked = op.apply("eq", counter, checked)
    return op.apply("select", is_marked, op.convert(value, op.dtype), x)
