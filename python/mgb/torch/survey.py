"""Decides which nodes of a graph mgb takes, and why PyTorch keeps the others."""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import torch
from torch.fx import Node

from ..errors import Location
from ..layout import Layout
from .lowering import Kind, OrderedGraph, UnsupportedError, kind_of, lower
from .tensors import (
    example_of,
    hint,
    is_dense,
    layout_of,
    numpy_type,
    tensors_of,
    why_unfit,
)


def name_of(node: Node) -> str:
    """The operator's name, without its overload."""
    target = getattr(node.target, "overloadpacket", node.target)
    is_operator = isinstance(
        target, torch._ops.OperatorBase | torch._ops.OpOverloadPacket
    )
    return str(target) if is_operator else getattr(target, "__name__", str(target))


def may_alias(node: Node) -> bool:
    """Whether the result may lie in an operand's memory."""
    if node.target is operator.getitem:
        return may_alias(node.args[0])
    return kind_of(node) is Kind.VIEW or getattr(node.target, "is_view", False)


def uses_of_memory(
    node: Node, users_of: Callable[[Node], Iterable[Node]]
) -> Iterator[Node]:
    """The users of `node`, and in turn those of each that may alias it."""
    aliases = [node]
    for alias in aliases:
        for user in users_of(alias):
            yield user
            if may_alias(user):
                aliases.append(user)


class Survey:
    """Tries each node's lowering on the traced call's shapes."""

    def __init__(self, graph: torch.fx.Graph) -> None:
        self.taken: dict[Node, Kind] = {}
        self.left: dict[Node, str] = {}  # The reasons, for nodes that work on tensors.
        self._scratch = OrderedGraph(lambda: Location("", 0))
        self._values: dict[Node, Any] = {}
        # Only these operators can tell where their operand's elements lie.
        self._may_close_gaps = not any("as_strided" in name_of(x) for x in graph.nodes)
        self._positions = {node: i for i, node in enumerate(graph.nodes)}
        for node in graph.nodes:
            if node.op == "call_function":
                self._visit(node)

    def _visit(self, node: Node) -> None:
        if node.target is operator.getitem:
            if kind := self.taken.get(node.args[0]):
                self.taken[node] = kind
            return
        try:
            self.taken[node] = self._try(node)
        except UnsupportedError as error:
            is_on_tensors = any(map(tensors_of, (node, *node.all_input_nodes)))
            if is_on_tensors and not name_of(node).startswith("aten.sym_"):
                self.left[node] = str(error)

    def _try(self, node: Node) -> Kind:
        kind = kind_of(node)
        if kind is None:
            raise UnsupportedError("mgb has no such operator")
        results = tensors_of(node)
        tensors = results + [x for n in node.all_input_nodes for x in tensors_of(n)]
        if reason := next(filter(None, map(why_unfit, tensors)), None):
            raise UnsupportedError(reason)
        if len({tensor.device for tensor in tensors}) != 1:
            raise UnsupportedError("its tensors lie on different devices")
        if kind is Kind.WRITE:
            self._check_write(node)
        has_gaps = any(not is_dense(x) or hint(x.storage_offset()) for x in results)
        if has_gaps and kind is Kind.COMPUTED and not self._may_close_gaps:
            raise UnsupportedError("the result must have gaps")

        arguments = {n: self._stand_in(n) for n in node.all_input_nodes}
        try:
            values = lower(self._scratch, node, arguments)
        except (ValueError, OverflowError) as error:
            raise UnsupportedError(str(error)) from error
        shapes = [x.shape for x in (values if isinstance(values, list) else [values])]
        if shapes != [layout_of(result).shape for result in results]:
            raise UnsupportedError("PyTorch gives it another shape")
        return kind

    def _check_write(self, node: Node) -> None:
        """A region reads all of its inputs before it writes any."""
        destination = node.args[0]
        if destination.op != "placeholder" or example_of(destination).is_neg():
            raise UnsupportedError("it writes to a view")
        for written in (destination, node):
            for user in uses_of_memory(written, lambda x: x.users):
                is_later = self._positions[user] > self._positions[node]
                if is_later and user.op != "output":
                    raise UnsupportedError("what it writes is used later")

    def _stand_in(self, node: Node) -> Any:
        if node not in self._values:
            example = example_of(node)
            if isinstance(example, torch.Tensor):
                layout = Layout.dense(layout_of(example).shape)
                value = self._scratch.array_input(numpy_type(example.dtype), layout, 0)
            elif (value := hint(example)) is None:
                raise UnsupportedError("a number depends on a tensor's elements")
            self._values[node] = value
        return self._values[node]
