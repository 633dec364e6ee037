"""Library functions, as compositions of operators that have gradients."""

import math
import operator
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .. import library
from ..dtypes import I64
from ..layout import Layout
from .array import Tracer, new_array
from .elementwise import hollow
from .operands import as_array, converted, deliver
from .registry import DIFFERENTIABLE
from .trace import Trace
from .views import Derived


def _along(a: Any, axis: Any) -> tuple[Any, int]:
    if axis is None or not a.ndim:
        a, axis = a.ravel(), axis or 0
    return a, normalize_axis_index(axis, a.ndim)


def _cumsum(
    trace: Trace, a: Tracer, axis: Any = None, dtype: Any = None, out: Any = None
) -> Tracer:
    x, axis = _along(a, axis)
    terms = converted(trace, x, x.dtype if dtype is None else np.dtype(dtype))
    sums = library.cumsum(trace.graph, terms, axis)
    return deliver(trace, new_array(trace, sums, Layout.dense(sums.shape)), out)


def _sort(trace: Trace, a: Tracer, axis: Any = -1, *args: Any, **kwargs: Any) -> Any:
    x, axis = _along(a, axis)
    return np.take_along_axis(x, np.argsort(x, axis, *args, **kwargs), axis)


def _diagonal(
    trace: Trace, a: Any, offset: Any = 0, axis1: Any = 0, axis2: Any = 1
) -> Any:
    graph, offset = trace.graph, operator.index(offset)
    shape = hollow(a).diagonal(offset, axis1, axis2).shape
    x = as_array(trace, np.moveaxis(a, (axis1, axis2), (-2, -1)))
    steps = graph.iota(shape[-1:], 0, I64)
    indices = [graph.elemwise("add", steps, max(k, 0)) for k in (-offset, offset)]
    view = Derived(lambda array: graph.take(array, indices, len(shape) - 1))
    return x._view(view, Layout.dense(shape), is_writeable=False)


def _trace(
    trace: Trace,
    a: Tracer,
    offset: Any = 0,
    axis1: Any = 0,
    axis2: Any = 1,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    return _diagonal(trace, a, offset, axis1, axis2).sum(-1, dtype, out)


def _diag(trace: Trace, v: Any, k: Any = 0) -> Any:
    if v.ndim not in (1, 2):
        raise ValueError("Input must be 1- or 2-d.")
    if v.ndim == 2:
        return _diagonal(trace, v, k)
    k = operator.index(k)
    row = np.pad(v, (max(k, 0), max(-k, 0)))
    return np.where(v.__array_namespace__().eye(len(row), k=k, dtype=bool), row, 0)


class _Term(NamedTuple):
    """An operand of `einsum`, with a letter for each axis."""

    array: Any
    letters: str

    @property
    def extents(self) -> dict[str, int]:
        return dict(zip(self.letters, self.array.shape, strict=True))

    def arranged(self, *groups: str) -> Any:
        """With an axis for each group of letters."""
        axes = [list(map(self.letters.index, group)) for group in groups]
        shape = [math.prod(self.array.shape[a] for a in group) for group in axes]
        return self.array.transpose([a for group in axes for a in group]).reshape(shape)

    def summed_but_for(self, kept: str) -> "_Term":
        axes = tuple(a for a, letter in enumerate(self.letters) if letter not in kept)
        array = self.array.sum(axes, self.array.dtype) if axes else self.array
        return _Term(array, _among(self.letters, kept))


def _among(letters: str, others: str, is_among: bool = True) -> str:
    return "".join(x for x in letters if (x in others) == is_among)


def _without_repeats(trace: Trace, array: Any, letters: str) -> _Term:
    for letter in letters:
        while letters.count(letter) > 1:
            first, last = letters.index(letter), letters.rindex(letter)
            array = _diagonal(trace, array, 0, first, last)
            rest = letters[:first] + letters[first + 1 : last] + letters[last + 1 :]
            letters = rest + letter
    return _Term(array, letters)


def _contract(a: _Term, b: _Term, kept: str) -> _Term:
    a, b = a.summed_but_for(kept + b.letters), b.summed_but_for(kept + a.letters)
    shared = _among(a.letters, b.letters)
    batch, inner = _among(shared, kept), _among(shared, kept, False)
    rows, columns = _among(a.letters, shared, False), _among(b.letters, shared, False)
    product = a.arranged(batch, rows, inner) @ b.arranged(batch, inner, columns)
    extents = a.extents | b.extents
    letters = batch + rows + columns
    return _Term(product.reshape([extents[x] for x in letters]), letters)


def _einsum(
    trace: Trace,
    *operands: Any,
    out: Any = None,
    dtype: Any = None,
    order: Any = "K",
    casting: Any = "safe",
    optimize: Any = False,
) -> Any:
    """Matrix products of two operands at a time, in the order that NumPy advises."""
    is_text = isinstance(operands[0], str)
    places = range(1, len(operands)) if is_text else range(0, len(operands) - 1, 2)
    arrays = {i: as_array(trace, operands[i]) for i in places}
    examples = [hollow(arrays.get(i, x)) for i, x in enumerate(operands)]
    (_, *path), report = np.einsum_path(*examples, optimize="greedy")
    # The report spells out ellipses, and a result that was left implicit.
    ((inputs, output),) = re.findall(r"Complete contraction: +(\S*)->(\S*)", report)
    if dtype is None:
        dtype = np.result_type(*(x.dtype for x in arrays.values()))
    terms = [
        _without_repeats(trace, x.astype(dtype, casting=casting, copy=False), letters)
        for x, letters in zip(arrays.values(), inputs.split(","), strict=True)
    ]
    terms = list(_without_stretching(terms))
    for step in path:
        group = [terms.pop(i) for i in sorted(step, reverse=True)]
        while len(group) > 1:
            a, b = group.pop(), group.pop()
            kept = "".join([output, *(x.letters for x in terms + group)])
            group.append(_contract(a, b, kept))
        terms += group
    array, letters = terms[0].summed_but_for(output)
    return deliver(trace, array.transpose(list(map(letters.index, output)))[()], out)


def _without_stretching(terms: list[_Term]) -> Iterator[_Term]:
    """Drops each axis of extent 1 whose letter stands for another extent elsewhere."""
    long = {x for term in terms for x, n in term.extents.items() if n != 1}
    for term in terms:
        kept = (x for x, n in term.extents.items() if n != 1 or x not in long)
        yield term.summed_but_for("".join(kept))


DIFFERENTIABLE.update(
    {
        np.cumsum: _cumsum,
        np.diag: _diag,
        np.diagonal: _diagonal,
        np.einsum: _einsum,
        np.sort: _sort,
        np.trace: _trace,
    }
)
