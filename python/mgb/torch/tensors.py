"""What the fake tensors on a graph's nodes say, read without adding a guard."""

import math
from typing import Any

import torch
from torch.fx import Node, map_arg

from ..dtypes import dtype_named
from ..layout import DType, Layout

_NAMES = {
    torch.bool: "i1",
    torch.bfloat16: "bf16",
    **{getattr(torch, f"float{bits}"): f"f{bits}" for bits in (16, 32, 64)},
    **{getattr(torch, f"int{bits}"): f"i{bits}" for bits in (8, 16, 32, 64)},
    **{getattr(torch, f"uint{bits}"): f"ui{bits}" for bits in (8, 16, 32, 64)},
}
_DEVICE_TYPES = ("cpu", "cuda")
_MAX_RANK = 16


def numpy_type(dtype: torch.dtype) -> DType:
    return dtype_named(_NAMES[dtype])


def example_of(node: Node) -> Any:
    return node.meta.get("val")


def add_call(like: Node, target: Any, *args: Any, **kwargs: Any) -> Node:
    """A node with an example, and `like`'s source line, at the insertion point."""
    node = like.graph.call_function(target, args, kwargs)
    args, kwargs = map_arg((args, kwargs), example_of)
    with tensors_of(like)[0].fake_mode:
        node.meta = {**like.meta, "val": target(*args, **kwargs)}
    return node


def tensors_of(node: Node) -> list[torch.Tensor]:
    example = example_of(node)
    items = example if isinstance(example, list | tuple) else [example]
    return [item for item in items if isinstance(item, torch.Tensor)]


def hint(number: Any) -> Any:
    """A symbol's value in the traced call. None if it depends on elements."""
    is_symbol = isinstance(number, torch.SymInt | torch.SymFloat | torch.SymBool)
    return number.node.hint if is_symbol else number


def layout_of(tensor: torch.Tensor) -> Layout:
    return Layout(tuple(map(hint, tensor.shape)), tuple(map(hint, tensor.stride())))


def order_of(tensor: torch.Tensor) -> list[int]:
    """The axes from the outermost in memory, such that unit axes keep their strides."""
    shape, strides = layout_of(tensor)
    return sorted(range(len(shape)), key=lambda a: (-strides[a], shape[a] <= 1))


def working_order(node: Node) -> list[int]:
    """That of the largest tensor that the node gives or takes."""
    tensors = (x for n in (node, *node.all_input_nodes) for x in tensors_of(n))
    return order_of(max(tensors, key=_count))


def _count(tensor: torch.Tensor) -> int:
    return math.prod(layout_of(tensor).shape)


def is_laid_alike(first: Layout, second: Layout) -> bool:
    """Whether the two have their elements in the same places."""
    if first.is_row_major and second.is_row_major:
        return math.prod(first.shape) == math.prod(second.shape)
    axes = [axis for axis, extent in enumerate(first.shape) if extent > 1]
    return first.shape == second.shape and first.pick(axes) == second.pick(axes)


def is_dense(tensor: torch.Tensor) -> bool:
    return layout_of(tensor).pick(order_of(tensor)).is_row_major


def bytes_of(node: Node) -> int:
    return sum(_count(x) * x.element_size() for x in tensors_of(node))


def why_unfit(tensor: torch.Tensor) -> str | None:
    """Why no kernel could take or give such a tensor, if none could."""
    if tensor.dtype not in _NAMES:
        return f"mgb has no {tensor.dtype}"
    if tensor.device.type not in _DEVICE_TYPES:
        return f"mgb does not run on {tensor.device.type}"
    if tensor.layout != torch.strided or tensor.is_nested:
        return "a tensor is not strided"
    if tensor.ndim > _MAX_RANK:
        return f"a tensor has more than {_MAX_RANK} axes"
    shape, strides = layout_of(tensor)
    if None in shape or None in strides:
        return "a shape depends on a tensor's elements"
    return None
