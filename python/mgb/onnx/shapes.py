"""Constants, shapes, and operators that rearrange whole arrays."""

import itertools
import math
from typing import Any

import numpy as np

from ..dtypes import I64
from ..formulas import tile
from ..graph import Value
from ..layout import Array
from .elementwise import choose, is_integer
from .extents import as_size, missing_factor
from .graph import ModelGraph
from .registry import converts, dtype_of


@converts("Constant")
def _constant(
    g: ModelGraph,
    *,
    value: Array | None = None,
    value_float: float | None = None,
    value_floats: list[float] | None = None,
    value_int: int | None = None,
    value_ints: list[int] | None = None,
) -> Value:
    for given, dtype in (
        *((value, None), (value_float, np.float32), (value_floats, np.float32)),
        *((value_int, np.int64), (value_ints, np.int64)),
    ):
        if given is not None:
            return g.array(np.asarray(given, dtype))
    raise ValueError("has no value")


@converts("ConstantOfShape")
def _constant_of_shape(
    g: ModelGraph, shape: Value, *, value: Array | None = None
) -> Value:
    number = np.zeros((), np.float32) if value is None else value.reshape(())
    return g.full(tuple(g.numbers(shape)), number, number.dtype)


@converts("Range")
def _range(
    g: ModelGraph, start: Value, limit: Value, delta: Value, *, stash_type: int = 1
) -> Value:
    first, last, step = map(g.number, (start, limit, delta))
    if step == 0:
        raise ValueError("delta is 0")
    if is_integer(start):
        count, wide = -((first - last) // step), start.dtype
    else:
        count = math.ceil((last - first) / step)
        wide = dtype_of(stash_type) if start.dtype.itemsize == 2 else start.dtype
    steps = g.iota((as_size(count),), 0, wide)
    terms = steps, g.cast(delta, wide), g.cast(start, wide)
    offsets = g.elemwise("mul", *terms[:2])
    return g.cast(g.elemwise("add", offsets, terms[2]), start.dtype)


@converts("Shape")
def _shape(g: ModelGraph, x: Value, *, start: int = 0, end: int | None = None) -> Value:
    sizes = [g.unsqueeze(g.constant(n, I64), [0]) for n in x.shape[start:end]]
    return g.concat(sizes, 0) if sizes else g.full((0,), 0, I64)


@converts("Size")
def _size(g: ModelGraph, x: Value) -> Value:
    return g.constant(math.prod(x.shape), I64)


@converts("Reshape")
def _reshape(g: ModelGraph, x: Value, shape: Value, *, allowzero: int = 0) -> Value:
    sizes = [
        x.shape[axis] if n == 0 and not allowzero else n
        for axis, n in enumerate(g.numbers(shape))
    ]
    if -1 in sizes:
        others = -math.prod(sizes)
        if others == 0 or sizes.count(-1) > 1:
            raise ValueError(f"cannot work out the -1 in {sizes}")
        sizes[sizes.index(-1)] = missing_factor(math.prod(x.shape), others)
    return g.reshape(x, tuple(sizes))


@converts("Flatten")
def flatten(g: ModelGraph, x: Value, *, axis: int = 1) -> Value:
    if abs(axis) > len(x.shape):
        raise ValueError(f"axis {axis} is out of bounds for rank {len(x.shape)}")
    return g.reshape(x, (math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))


@converts("Squeeze")
def _squeeze(g: ModelGraph, x: Value, axes: Any = None) -> Value:
    if axes is None:
        # An order, unlike `==`, refuses a symbolic extent.
        return g.squeeze(x, [axis for axis, n in enumerate(x.shape) if 1 <= n <= 1])
    return g.squeeze(x, g.axes(axes, len(x.shape)))


@converts("Unsqueeze")
def _unsqueeze(g: ModelGraph, x: Value, axes: Any) -> Value:
    return g.unsqueeze(x, g.axes(axes, len(x.shape) + len(g.numbers(axes))))


@converts("Transpose")
def _transpose(g: ModelGraph, x: Value, *, perm: list[int] | None = None) -> Value:
    axes = range(len(x.shape))
    if perm is not None and sorted(perm) != list(axes):
        raise ValueError(f"{perm} is no permutation of {len(axes)} axes")
    return g.dimshuffle(x, axes[::-1] if perm is None else perm)


@converts("Expand")
def _expand(g: ModelGraph, x: Value, shape: Value) -> Value:
    pairs = itertools.zip_longest(x.shape[::-1], g.numbers(shape)[::-1], fillvalue=1)
    return g.broadcast(x, tuple(own if n == 1 else n for own, n in pairs)[::-1])


@converts("Tile")
def _tile(g: ModelGraph, x: Value, repeats: Value) -> Value:
    counts = g.numbers(repeats)
    if len(counts) != len(x.shape):
        raise ValueError(f"has {len(counts)} repeats for {len(x.shape)} axes")
    return tile(g, x, counts)


@converts("Concat")
def _concat(g: ModelGraph, *parts: Value, axis: int) -> Value:
    return g.concat(parts, g.axis(axis, len(parts[0].shape)))


@converts("Split")
def _split(
    g: ModelGraph,
    x: Value,
    split: Any = None,
    *,
    axis: int = 0,
    num_outputs: int | None = None,
    outputs: int,
) -> list[Value]:
    axis = g.axis(axis, len(x.shape))
    total = x.shape[axis]
    if split is None:
        size = (total + outputs - 1) // outputs
        sizes = [size] * (outputs - 1) + [total - size * (outputs - 1)]
    else:
        sizes = g.numbers(split)
    excess = sum(sizes) - total
    if len(sizes) != outputs or (isinstance(excess, int) and excess):
        raise ValueError(f"cannot split {total} into {outputs} parts of sizes {sizes}")
    starts = itertools.accumulate(sizes, initial=0)
    return [g.cut(x, axis, *part) for part in zip(starts, sizes, strict=False)]


def _check_image(x: Value, blocksize: int) -> None:
    if len(x.shape) != 4 or blocksize < 1:
        raise ValueError(f"cannot move blocks of {blocksize} in shape {x.shape}")


@converts("DepthToSpace")
def _depth_to_space(
    g: ModelGraph, x: Value, *, blocksize: int, mode: str = "DCR"
) -> Value:
    _check_image(x, blocksize)
    (n, depth, h, w), b = x.shape, blocksize
    c = depth // (b * b)
    parts, order = choose(
        {"DCR": ((b, b, c), (3, 4, 1, 5, 2)), "CRD": ((c, b, b), (1, 4, 2, 5, 3))}, mode
    )
    moved = g.dimshuffle(g.reshape(x, (n, *parts, h, w)), (0, *order))
    return g.reshape(moved, (n, c, h * b, w * b))


@converts("SpaceToDepth")
def _space_to_depth(
    g: ModelGraph, x: Value, *, blocksize: int, mode: str = "DCR"
) -> Value:
    _check_image(x, blocksize)
    (n, c, h, w), b = x.shape, blocksize
    order = choose({"DCR": (3, 5, 1), "CRD": (1, 3, 5)}, mode)
    blocks = g.reshape(x, (n, c, h // b, b, w // b, b))
    moved = g.dimshuffle(blocks, (0, *order, 2, 4))
    return g.reshape(moved, (n, c * b * b, h // b, w // b))
