"""Operators that only move elements."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from torch.fx.experimental.symbolic_shapes import has_free_symbols

from ... import formulas
from ...graph import NEW_AXIS, Value
from ...layout import Shape, replaced
from ..tensors import example_of, hint, is_laid_alike, layout_of
from .op import Kind, Op, Operand, UnsupportedError, lowers, wrap_axis


def _ranges(x: Value, axis: int, part: slice) -> tuple[range, ...]:
    ranges = [range(extent) for extent in x.shape]
    return replaced(ranges, axis, ranges[axis][part])


def _one(index: int, x: Value, axis: int) -> slice:
    position = range(x.shape[axis])[index]
    return slice(position, position + 1)


@lowers("alias detach", Kind.VIEW)
def _alias(op: Op, x: Value) -> Value:
    return x


@lowers("view _unsafe_view", Kind.VIEW)
def _view(op: Op, x: Value, size: Sequence[int]) -> Value:
    known = math.prod(extent for extent in size if extent != -1)
    shape = tuple(math.prod(x.shape) // known if n == -1 else n for n in size)
    return x if shape == x.shape else op.graph.reshape(x, shape)


@lowers("as_strided", Kind.VIEW)
def _restride(
    op: Op, x: Value, size: Shape, stride: Shape, storage_offset: int | None = None
) -> Value:
    """PyTorch's decompositions use this only to say what strides unit axes have."""
    source, result = example_of(op.node.args[0]), example_of(op.node)
    offset = hint(source.storage_offset())
    is_same = is_laid_alike(layout_of(source), layout_of(result))
    if (
        not is_same
        or offset != hint(result.storage_offset())
        or has_free_symbols((source, result))
    ):
        raise UnsupportedError("it is not a plain reshape")
    return op.graph.reshape(x, tuple(size))


@lowers("expand", Kind.VIEW)
def _expand(op: Op, x: Value, size: Sequence[int], implicit: bool = False) -> Value:
    shape = (x.shape[a - len(size)] if n == -1 else n for a, n in enumerate(size))
    return op.graph.broadcast(x, tuple(shape))


@lowers("permute", Kind.VIEW)
def _permute(op: Op, x: Value, dims: Sequence[int]) -> Value:
    return op.graph.dimshuffle(x, [wrap_axis(axis, x) for axis in dims])


@lowers("t transpose.int", Kind.VIEW)
def _transpose(op: Op, x: Value, dim0: int = 0, dim1: int = -1) -> Value:
    first, second = wrap_axis(dim0, x), wrap_axis(dim1, x)
    swapped = {first: second, second: first}
    return op.graph.dimshuffle(x, [swapped.get(a, a) for a in range(len(x.shape))])


@lowers("unsqueeze", Kind.VIEW)
def _unsqueeze(op: Op, x: Value, dim: int) -> Value:
    pattern = list(range(len(x.shape)))
    pattern.insert(dim % (len(pattern) + 1), NEW_AXIS)
    return op.graph.dimshuffle(x, pattern)


@lowers("squeeze squeeze.dim squeeze.dims", Kind.VIEW)
def _squeeze(op: Op, x: Value, dim: Sequence[int] | int | None = None) -> Value:
    axes = range(len(x.shape))
    named = axes if dim is None else [dim] if isinstance(dim, int) else dim
    dropped = {wrap_axis(axis, x) for axis in named}
    kept = [a for a in axes if a not in dropped or x.shape[a] != 1]
    return op.graph.dimshuffle(x, kept)


@lowers("slice.Tensor", Kind.VIEW)
def _slice(
    op: Op,
    x: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    ranges = _ranges(x, wrap_axis(dim, x), slice(start, end, step))
    is_whole = tuple(map(len, ranges)) == x.shape
    return x if is_whole else op.graph.subtensor(x, ranges)


@lowers("select.int", Kind.VIEW)
def _select(op: Op, x: Value, dim: int, index: int) -> Any:
    axis = wrap_axis(dim, x)
    part = op.graph.subtensor(x, _ranges(x, axis, _one(index, x, axis)))
    return _squeeze(op, part, axis)


@lowers("unbind.int", Kind.VIEW)
def _unbind(op: Op, x: Value, dim: int = 0) -> list[Value]:
    return [_select(op, x, dim, index) for index in range(x.shape[dim])]


@lowers("split_with_sizes unsafe_split_with_sizes", Kind.VIEW)
def _split_at(op: Op, x: Value, sizes: Sequence[int], dim: int = 0) -> list[Value]:
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return [_slice(op, x, dim, start, end) for start, end in bounds]


@lowers("split.Tensor unsafe_split.Tensor", Kind.VIEW)
def _split(op: Op, x: Value, size: int, dim: int = 0) -> list[Value]:
    starts = range(0, x.shape[dim], size) if x.shape[dim] else [0]
    return [_slice(op, x, dim, start, start + size) for start in starts]


@lowers("flip")
def _flip(op: Op, x: Value, dims: Sequence[int]) -> Value:
    axes = {wrap_axis(axis, x) for axis in dims}
    ranges = [range(n)[:: -1 if a in axes else 1] for a, n in enumerate(x.shape)]
    return op.graph.subtensor(x, ranges) if ranges else x


@lowers("repeat")
def _repeat(op: Op, x: Value, repeats: Sequence[int]) -> Value:
    return formulas.tile(op.graph, x, repeats)


@lowers("cat")
def _concatenate(op: Op, tensors: Sequence[Value], dim: int = 0) -> Value:
    # An empty vector may stand among tensors of any rank.
    parts = [x for x in tensors if x.shape != (0,)] or tensors[:1]
    parts = [op.convert(x, op.dtype) for x in parts]
    if len(parts) == 1:
        return parts[0]
    return op.graph.concat(parts, wrap_axis(dim, parts[0]))


@lowers("constant_pad_nd")
def pad_with(op: Op, x: Value, pad: Sequence[int], value: float = 0) -> Value:
    """`pad` has a pair for each axis, from the last. A negative width crops."""
    op.require_fit(value, x.dtype)
    filler = op.convert(value, x.dtype)
    for place, (before, after) in enumerate(zip(pad[::2], pad[1::2], strict=True)):
        axis = len(x.shape) - 1 - place
        extent = x.shape[axis]
        total = before + extent + after
        x = _slice(op, x, axis, max(-before, 0), max(extent + min(after, 0), 0))
        leading = min(max(before, 0), total)
        trailing = total - leading - x.shape[axis]
        x = formulas.pad(op.graph, x, axis, leading, trailing, filler)
    return x


@lowers("slice_scatter")
def _set_slice(
    op: Op,
    x: Value,
    source: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    ranges = _ranges(x, wrap_axis(dim, x), slice(start, end, step))
    return op.graph.set_subtensor(x, ranges, op.convert(source, op.dtype))


@lowers("select_scatter")
def _set_index(op: Op, x: Value, source: Value, dim: int, index: int) -> Any:
    axis = wrap_axis(dim, x)
    part = _one(index, x, axis)
    return _set_slice(op, x, _unsqueeze(op, source, axis), axis, part.start, part.stop)


@lowers("full", Kind.GENERATED)
def _full(op: Op, size: Sequence[int], value: Operand, **options: Any) -> Value:
    if options.get("pin_memory"):
        raise UnsupportedError("the result is pinned")
    op.require_fit(value, op.dtype)
    return op.graph.broadcast(op.convert(value, op.dtype), tuple(size))


@lowers("scalar_tensor", Kind.GENERATED)
def _scalar(op: Op, value: float, **options: Any) -> Any:
    return _full(op, (), value, **options)


@lowers("copy_", Kind.WRITE)
def _write(op: Op, destination: Value, x: Value, non_blocking: bool = False) -> Value:
    value = op.graph.broadcast(op.convert(x, op.dtype), destination.shape)
    op.graph.write(destination, value)
    return value
