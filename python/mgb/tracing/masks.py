"""`x[mask]`, whose length is unknown, as all of `x` together with the mask.

Elementwise functions work on every element. An assignment under the same mask is then a
select, and a reduction has the mask as its `where`.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .. import _core
from ..graph import NEW_AXIS, Value
from ..layout import Layout
from ..plan import leaves_of
from .array import Tracer, Unsized, check_open, new_array
from .operands import as_array, as_operand, converted
from .trace import Trace

_ELEMENTWISE = (np.where, np.clip, np.round, np.around, np.copy, np.ndarray.astype)
_REDUCTIONS = (np.sum, np.prod, np.mean, np.var, np.std, np.any, np.all)
# These need `initial`, as nothing may be selected.
_EXTREMES = (np.min, np.max, np.amin, np.amax)


class Selection(Unsized):
    """The mask stands for the axes of `_whole` from `_axis` on."""

    __slots__ = ("_axis", "_mask", "_whole")

    def __init__(self, whole: Tracer, mask: Value, axis: int) -> None:
        super().__init__(whole._trace, whole._memory, whole._layout)
        self._whole, self._mask, self._axis = whole, mask, axis

    @staticmethod
    def of(x: Tracer, mask: Any, axis: int) -> "Selection":
        copy = new_array(x._trace, x._read(), x._layout)
        return Selection(copy, as_array(x._trace, mask)._read(), axis)

    @property
    def _trailing(self) -> int:
        """How many axes follow the mask's."""
        return self._whole.ndim - self._axis - len(self._mask.shape)

    @property
    def _where(self) -> Tracer:
        """The mask, as it broadcasts against `_whole`."""
        pattern = [*range(len(self._mask.shape)), *[NEW_AXIS] * self._trailing]
        value = self._trace.graph.dimshuffle(self._mask, pattern)
        return new_array(self._trace, value, Layout.dense(value.shape))

    def _align(self, operand: Any) -> Any | None:
        """What goes with `_whole` as `operand` goes with this, if anything does."""
        if isinstance(operand, Selection):
            if operand._trailing != self._trailing:
                return None
            is_same = _are_equal(self._trace, self._mask, operand._mask)
            return operand._whole if is_same else None
        return operand if np.ndim(operand) <= self._trailing else None

    def _call(self, function: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        check_open(self)
        if function is np.ufunc.__call__ and not args[0].signature:
            return self._map(*args, **kwargs)
        if function is np.ndarray.astype:
            return self._map(Tracer.astype, *args, **kwargs)
        if function in _ELEMENTWISE:
            return self._map(function, *args, **kwargs)
        if function is np.count_nonzero:
            return np.sum(self.astype(bool), *args[1:], **kwargs)
        if function in _REDUCTIONS + _EXTREMES and args[0] is self and len(args) < 3:
            return self._reduce(function, *args[1:], **kwargs)
        return self._refuse()

    def _map(self, function: Any, *args: Any, **kwargs: Any) -> Any:
        def unwrap(operand: Any) -> Any:
            if not isinstance(operand, np.ndarray | list | tuple):
                return operand
            aligned = self._align(operand)
            return self._refuse() if aligned is None else aligned

        outs = leaves_of(kwargs.get("out", ()))
        if not all(x is None or isinstance(x, Selection) for x in outs):
            self._refuse()
        results = function(*map(unwrap, args), **_core.map_leaves(unwrap, kwargs))
        given = leaves_of((args, kwargs))
        existing = {id(x._whole): x for x in given if isinstance(x, Selection)}

        def wrap(whole: Tracer) -> Selection:
            axis = whole.ndim - self._trailing - len(self._mask.shape)
            fresh = Selection(whole, self._mask, axis)
            return existing.get(id(whole), fresh)

        return _core.map_leaves(wrap, results)

    def _reduce(self, function: Any, axis: Any = None, **kwargs: Any) -> Any:
        axes = normalize_axis_tuple(
            range(self.ndim) if axis is None else axis, self.ndim
        )
        if kwargs.keys() & {"where", "mean"}:
            self._refuse()
        width = len(self._mask.shape)
        before = tuple(a for a in axes if a < self._axis)
        after = tuple(a + width - 1 for a in axes if a > self._axis)
        keeps_axes = kwargs.get("keepdims")
        if self._axis not in axes:
            if "out" in kwargs:
                self._refuse()
            whole = function(self._whole, before + after, **kwargs)
            start = self._axis if keeps_axes else self._axis - len(before)
            return Selection(whole, self._mask, start)
        if keeps_axes:
            self._refuse()
        if function in _EXTREMES and "initial" not in kwargs:
            raise self._trace.refuse(
                f"numpy.{function.__name__} of `x[mask]` fails if the mask selects "
                "nothing",
                "Give initial=, as in x[mask].max(initial=-np.inf).",
            )
        along = (*before, *range(self._axis, self._axis + width), *after)
        return function(self._whole, along, where=self._where, **kwargs)

    def look_up(self, table: Tracer) -> "Selection":
        """`table[self]`, in which only the selected indices need be in range."""
        indices = np.where(self._where, self._whole, 0)
        return Selection(table[indices], self._mask, self._axis)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise self._trace.refuse(
            "the shape of `x[mask]` depends on values, so it can only go through "
            "elementwise functions, into a reduction, or back under the same mask",
            "Use np.where, or mask.sum() for its length.",
        )

    _read = _write = _view = __len__ = _refuse
    shape = property(_refuse)

    @property
    def ndim(self) -> int:  # type: ignore[override]
        return self._axis + 1 + self._trailing


def assign_selected(x: Tracer, mask: Any, axis: int, source: Any) -> bool:
    """`x[mask] = source` as a select, unless `source` lists the selected elements."""
    trace = x._trace
    target = Selection(x, as_array(trace, mask)._read(), axis)
    aligned = target._align(source)
    if aligned is None:
        return source._refuse() if isinstance(source, Selection) else False
    value = converted(trace, as_operand(trace, aligned), x.dtype)
    value = trace.graph.broadcast(value, x.shape)
    x._write(trace.graph.elemwise("select", target._where._read(), value, x._read()))
    return True


def _are_equal(trace: Trace, first: Value, second: Value) -> bool:
    """Whether two values come from the same operators on the same inputs."""

    def describe(position: int) -> tuple[Any, tuple[int, ...]]:
        node, numbers, source = trace.graph.definition(position)
        if source is not None and source < 0:
            constant = trace.tape.value_of(source)
            # A captured array that only kernels read may change without a new trace.
            if trace.state.stays_unchanged(constant):
                return (node, id(constant)), ()
            if type(constant) is np.ndarray:
                return (node, numbers, constant.strides, constant.tobytes()), ()
        return (node._replace(operands=()), numbers, source), node.operands

    pending = [(first.position, second.position)]
    seen = set(pending)
    for left, right in pending:
        if left != right:
            (this, these), (that, those) = describe(left), describe(right)
            if this != that or len(these) != len(those):
                return False
            fresh = set(zip(these, those, strict=True)) - seen
            seen |= fresh
            pending += fresh
    return True
