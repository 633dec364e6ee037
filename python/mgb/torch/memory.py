"""Where a region's outputs lie: in a dead input, in mgb's pool, or in PyTorch's."""

import operator
from collections.abc import Container, Iterator

import torch
from torch.fx import Node

from .lowering import Kind, kind_of
from .partition import Part, Partition
from .survey import may_alias, name_of
from .tensors import example_of, is_laid_alike, layout_of

# These always give new memory.
_LIBRARY_CALLS = {
    "aten.addmm",
    "aten.bmm",
    "aten.convolution",
    "aten.convolution_backward",
    "aten.embedding_dense_backward",
    "aten.mm",
}
_RESHAPES = {"aten.view", "aten._unsafe_view", "aten.alias", "aten.detach"}


def find_exposed(graph: torch.fx.Graph, count: int | None) -> set[Node]:
    """The nodes whose memory may reach the caller through the first `count` outputs."""
    outputs = graph.output_node().args[0][:count]
    exposed = {output for output in outputs if isinstance(output, Node)}
    for node in reversed(graph.nodes):
        if node in exposed and may_alias(node):
            exposed.update(node.all_input_nodes)
    return exposed


def _is_library_result(node: Node) -> bool:
    producer = node.args[0] if node.target is operator.getitem else node
    return name_of(producer) in _LIBRARY_CALLS


def _dies_in(node: Node, part: Part, partition: Partition) -> bool:
    return all(
        partition.slot_of(reader) == part.slot
        or (partition.slot_of(reader) < part.slot and _keeps_nothing(reader, partition))
        for reader in partition.readers[node]
    )


def _keeps_nothing(reader: Node, partition: Partition) -> bool:
    return partition.is_taken(reader) or name_of(reader) in _LIBRARY_CALLS


def _follow_elements(source: Node, part: Part) -> Iterator[Node]:
    """The nodes that are computed from `source`, each element from the one there."""
    reached = {source}
    for node in part.nodes:
        is_pointwise = torch.Tag.pointwise in getattr(node.target, "tags", ())
        keeps_places = is_pointwise or name_of(node) in _RESHAPES | {"aten._to_copy"}
        if keeps_places and not reached.isdisjoint(node.all_input_nodes):
            reached.add(node)
            if kind_of(node) is Kind.COMPUTED:
                yield node


def _fits(output: torch.Tensor, source: torch.Tensor) -> bool:
    is_alike = is_laid_alike(layout_of(output), layout_of(source))
    return is_alike and output.dtype == source.dtype


def find_donors(
    part: Part, partition: Partition, exposed: Container[Node]
) -> dict[Node, Node]:
    """For some outputs, an input that nothing reads afterwards, to be overwritten.

    What a kernel reads is in the cache, where a new block would not be. A region's
    result may lie in the pool, and so passes only to what the caller never sees.
    """
    donors: dict[Node, Node] = {}
    outputs = set(part.outputs)
    results = [x for x in part.inputs if partition.is_computed(x)]
    for source in [*filter(_is_library_result, part.inputs), *results]:
        if not _dies_in(source, part, partition):
            continue
        for node in _follow_elements(source, part):
            if node in exposed and partition.is_computed(source):
                continue
            is_free = node in outputs and node not in donors
            if is_free and _fits(example_of(node), example_of(source)):
                donors[node] = source
                break
    return donors
