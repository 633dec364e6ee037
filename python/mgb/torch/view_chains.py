"""Makes the views that PyTorch's nodes read in one step each.

Between two matrix products the caches are cold, and a call through PyTorch's dispatcher
takes as long as a small kernel.
"""

from collections.abc import Container
from typing import Any

import torch
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import has_free_symbols
from torch.utils._python_dispatch import _disable_current_modes

from ..layout import Layout, Shape
from .partition import Partition
from .survey import name_of
from .tensors import example_of, layout_of, order_of

# Unlike `as_strided`'s, its offset is relative, and autograd sees no view.
reinterpret = torch._C._dynamo.guards._reinterpret_tensor

# Like regions, these give the layout that was traced, and no gaps.
_PRODUCTS = ("aten.addmm", "aten.mm")


def collapse_views(
    node: Node, partition: Partition, exposed: Container[Node]
) -> tuple[Node, Shape, Shape, int] | None:
    """The arguments of `reinterpret` that give `node`, if they are sure to."""
    chain, base = [], node
    while partition.is_view(base) and len(base.all_input_nodes) == 1:
        chain.append(base)
        (base,) = base.all_input_nodes
    is_known = partition.is_computed(base) or name_of(base) in _PRODUCTS
    examples = example_of(base), example_of(node)
    if (
        not chain
        or not is_known
        # Only a true view lets autograd see that the caller has written to it.
        or base in exposed
        or not all(isinstance(x, torch.Tensor) for x in examples)
        or has_free_symbols(examples)
    ):
        return None

    layout = Layout.dense(layout_of(examples[0]).shape, order_of(examples[0]))
    with _disable_current_modes():
        x: Any = torch.empty_strided(*layout, device="meta")
        for view in reversed(chain):
            x = view.target(x, *view.args[1:], **view.kwargs)
    return base, tuple(x.shape), x.stride(), x.storage_offset()
