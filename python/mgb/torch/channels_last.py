"""Keeps images channels-last between convolutions, whose libraries are fastest so.

Only the examples on nodes change, which is how a region knows what layout to give. Any
node that might rely on the traced strides reads a copy that has them.
"""

import operator
from typing import Any

import torch
from torch.fx import Node, map_arg

from ..layout import inverse
from .lowering import Kind, kind_of
from .survey import name_of
from .tensors import (
    add_call,
    example_of,
    is_dense,
    layout_of,
    order_of,
    tensors_of,
    why_unfit,
)

aten = torch.ops.aten

# The operators that gain, and their arguments that are images or filters.
_CONVOLUTIONS = {"aten.convolution": (0, 1), "aten.convolution_backward": (0, 1, 2)}
# These take either layout, and give that of their input.
_POOLS = {
    "aten.max_pool2d_with_indices": (0,),
    "aten.max_pool2d_with_indices_backward": (0, 1, 7),
    "aten.avg_pool2d": (0,),
    "aten.avg_pool2d_backward": (0, 1),
    "aten._adaptive_avg_pool2d": (0,),
    "aten._adaptive_avg_pool2d_backward": (0, 1),
    "aten.upsample_nearest2d": (0,),
    "aten.upsample_bilinear2d": (0,),
}
_SIZES = ("aten.sym_size", "aten.sym_numel")


def _is_image(example: Any) -> bool:
    is_tensor = isinstance(example, torch.Tensor)
    return is_tensor and example.ndim == 4 and not why_unfit(example)


def _relaid(example: Any) -> Any:
    if isinstance(example, list | tuple):
        return tuple(map(_relaid, example))
    if not _is_image(example):
        return example
    with example.fake_mode:
        return torch.empty_like(example, memory_format=torch.channels_last)


def _gains(node: Node) -> bool:
    """Only oneDNN's and cuDNN's kernels do, and of cuDNN's not the grouped ones."""
    positions = _CONVOLUTIONS.get(name_of(node))
    if not positions or not all(_is_image(example_of(node.args[i])) for i in positions):
        return False
    image = example_of(node.args[0])
    groups = node.args[8 if node.target is aten.convolution.default else 9]
    return bool(torch.backends.mkldnn.is_available() if image.is_cpu else groups == 1)


def _follows_its_example(node: Node) -> bool:
    """Should PyTorch keep a node, it passes an image's layout on to a result that is no
    image to us, whose readers would then find other strides than were traced."""
    return kind_of(node) is Kind.COMPUTED and not any(
        x.ndim > 4 or why_unfit(x) for x in tensors_of(node)
    )


class _Conversion:
    def __init__(self, graph: torch.fx.Graph) -> None:
        self._graph = graph
        # The old examples of the nodes that changed.
        self._traced: dict[Node, Any] = {}
        self._converted: dict[Node, Node] = {}
        self._restored: dict[Node, Node] = {}

    def visit(self, node: Node) -> None:
        has_changed_operand = any(x in self._traced for x in node.all_input_nodes)
        if node.target is operator.getitem:
            if has_changed_operand and _is_image(example_of(node)):
                self._change(node)
        elif _gains(node):
            self._adopt(node, _CONVOLUTIONS[name_of(node)])
        elif not has_changed_operand or name_of(node) in _SIZES:
            return
        elif name_of(node) in _POOLS:
            self._adopt(node, _POOLS[name_of(node)])
        elif _follows_its_example(node):
            is_free = node.kwargs.get("memory_format") in (None, torch.preserve_format)
            results = tensors_of(node)
            if is_free and all(_is_image(x) and is_dense(x) for x in results):
                self._change(node)
        else:
            node.args, node.kwargs = map_arg((node.args, node.kwargs), self._restore)

    def _change(self, node: Node) -> None:
        self._traced[node] = example_of(node)
        node.meta["val"] = _relaid(example_of(node))

    def _adopt(self, node: Node, positions: tuple[int, ...]) -> None:
        for position in positions:
            node.update_arg(position, self._convert(node.args[position], node))
        self._change(node)

    def _convert(self, node: Node, user: Node) -> Node:
        example = example_of(node)
        is_either = layout_of(example).shape[2:] == (1, 1)
        if node in self._traced or is_either or order_of(example) == [0, 2, 3, 1]:
            return node
        if node not in self._converted:
            with self._graph.inserting_before(user):
                copy = add_call(
                    user, aten.clone.default, node, memory_format=torch.channels_last
                )
            self._converted[node] = copy
        return self._converted[node]

    def _restore(self, node: Node) -> Node:
        if node not in self._traced:
            return node
        if node not in self._restored:
            with self._graph.inserting_before(node.next):
                order = order_of(self._traced[node])
                copy = add_call(node, aten.permute.default, node, order)
                copy = add_call(
                    node,
                    aten.clone.default,
                    copy,
                    memory_format=torch.contiguous_format,
                )
                self._restored[node] = add_call(
                    node, aten.permute.default, copy, inverse(order)
                )
        return self._restored[node]


def convert_to_channels_last(graph: torch.fx.Graph) -> None:
    conversion = _Conversion(graph)
    for node in list(graph.nodes):
        conversion.visit(node)
