"""Matrix products, which run in NumPy between the kernels."""

from .. import library
from ..graph import Value
from .elementwise import is_integer
from .graph import ModelGraph
from .registry import converts


def _multiply(g: ModelGraph, a: Value, b: Value) -> Value:
    """In f32 for narrow floats, of which NumPy has no fast product."""
    if not a.shape or not b.shape:
        raise ValueError("an operand has no axes")
    is_row, is_column = len(a.shape) == 1, len(b.shape) == 1
    a, b = (x if is_integer(x) else g.widen(x) for x in (a, b))
    y = library.matmul(g, g.unsqueeze(a, [0] * is_row), g.unsqueeze(b, [1] * is_column))
    rank = len(y.shape)
    return g.squeeze(y, [rank - 2] * is_row + [rank - 1] * is_column)


@converts("MatMul")
def _matmul(g: ModelGraph, a: Value, b: Value) -> Value:
    return g.cast(_multiply(g, a, b), a.dtype)


@converts("Gemm")
def _gemm(
    g: ModelGraph,
    a: Value,
    b: Value,
    c: Value | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Value:
    def arrange(x: Value, is_transposed: int) -> Value:
        *stack, rows, columns = range(max(len(x.shape), 2))
        is_swapped = is_transposed and len(x.shape) > 1
        return g.dimshuffle(x, (*stack, columns, rows)) if is_swapped else x

    def scale(x: Value, factor: float) -> Value:
        return x if factor == 1 else g.elemwise("mul", g.widen(x), factor)

    y = scale(_multiply(g, arrange(a, transA), arrange(b, transB)), alpha)
    if c and beta != 0:
        term = g.broadcast(scale(c, beta), y.shape)
        y = y if is_integer(term) else g.widen(y)
        y = g.elemwise("add", y, g.cast(term, y.dtype))
    return g.cast(y, a.dtype)
