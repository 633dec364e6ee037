"""Adds an embedding's gradient straight into that of a matrix which shares its weights.

Language models tie their first and last layers so. As traced, a few rows are added to a
whole table of zeros, and that table to the other.
"""

from typing import Any

import torch
from torch.fx import Node

from .survey import name_of
from .tensors import example_of, layout_of, why_unfit

aten = torch.ops.aten


def add_embedding_gradient(
    table: Any, rows: Any, indices: Any, padding_idx: int
) -> Any:
    rows, indices = rows.reshape(-1, table.shape[1]), indices.reshape(-1)
    if padding_idx >= 0:
        rows = rows.masked_fill((indices == padding_idx)[:, None], 0)
    return table.index_add_(0, indices, rows)


def _is_private_product(node: Node) -> bool:
    while len(node.users) == 1 and name_of(node) in ("aten.t", "aten.permute"):
        node = node.args[0]
    return len(node.users) == 1 and node.target is aten.mm.default


def _can_merge(total: Node, table: Node, embedding: Node) -> bool:
    if not all(isinstance(x, Node) for x in (table, embedding)) or total.kwargs:
        return False
    if embedding.target is not aten.embedding_dense_backward.default:
        return False
    is_scaled = embedding.args[4]
    examples = [example_of(x) for x in (total, table, embedding)]
    # A GPU would add the rows in no fixed order.
    return (
        not is_scaled
        and len(embedding.users) == 1
        and _is_private_product(table)
        and all(x.is_cpu and not why_unfit(x) for x in examples)
        and len({(x.dtype, layout_of(x)) for x in examples}) == 1
    )


def merge_tied_gradients(graph: torch.fx.Graph) -> None:
    for total in graph.find_nodes(op="call_function", target=aten.add.Tensor):
        for table, embedding in (total.args, total.args[::-1]):
            if _can_merge(total, table, embedding):
                rows, indices, _, padding_idx, _ = embedding.args
                with graph.inserting_before(total):
                    merged = graph.call_function(
                        add_embedding_gradient, (table, rows, indices, padding_idx)
                    )
                merged.meta = total.meta
                total.replace_all_uses_with(merged)
                graph.erase_node(total)
                graph.erase_node(embedding)
                break
