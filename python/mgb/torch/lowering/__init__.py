"""ATen's operators as mgb's, with PyTorch's rules for types and rounding."""

from . import indexing, pointwise, pooling, reductions, views
from .op import Kind, UnsupportedError, kind_of, lower
from .ordered_graph import OrderedGraph

__all__ = [
    "Kind",
    "OrderedGraph",
    "UnsupportedError",
    "indexing",
    "kind_of",
    "lower",
    "pointwise",
    "pooling",
    "reductions",
    "views",
]
