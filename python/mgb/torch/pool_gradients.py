"""Saves less for the gradient of a max pool.

As traced, it takes the pool's input, only for its shape, and indices of 64 bits.
"""

import torch
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

from .lowering.pooling import MAX_NARROW_PLANE, Window
from .tensors import add_call, example_of, why_unfit

aten = torch.ops.aten


def _blank_like(x: Node, user: Node) -> Node:
    example = example_of(x)
    shape = [
        extent if isinstance(extent, int) else add_call(user, aten.sym_size.int, x, a)
        for a, extent in enumerate(example.shape)
    ]
    options = {"dtype": example.dtype, "device": example.device}
    return add_call(user, aten.full.default, shape, 0, **options)


def slim_pool_gradients(joint: torch.fx.Graph) -> None:
    """Only those that mgb takes, as PyTorch's kernel follows the input's layout."""
    target = aten.max_pool2d_with_indices_backward.default
    for node in joint.find_nodes(op="call_function", target=target):
        gradient, x, *settings, indices = node.args
        window = Window(*settings)
        is_fixed = all(isinstance(n, int) for n in window.size)
        if not is_fixed or not window.is_plain or why_unfit(example_of(x)):
            continue
        height, width = example_of(x).shape[-2:]
        with joint.inserting_before(node):
            if statically_known_true(height * width <= MAX_NARROW_PLANE):
                for dtype in (torch.int32, torch.int64):
                    indices = add_call(
                        node, aten._to_copy.default, indices, dtype=dtype
                    )
            node.args = (gradient, _blank_like(x, node), *settings, indices)
