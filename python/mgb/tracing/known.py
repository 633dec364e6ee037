"""Arrays that the function has made, and that no array argument has gone into yet.

Python may need the elements of such an array, and untraced functions may take it. So
NumPy computes it too, and what cannot be recorded enters the graph as a constant.
"""

import functools
import operator
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from .. import _core
from ..dtypes import is_element_type
from ..errors import TraceError
from ..graph import Value
from ..layout import Array, Layout
from ..plan import leaves_of
from . import array as arrays
from .registry import IMPLEMENTATIONS, UNFUSED
from .scalar import Scalar, example, pinned
from .trace import Assumptions, Contents, Memory, Trace


def _is_tracer(value: Any) -> bool:
    return isinstance(value, arrays.Tracer)


def is_known(value: Any) -> bool:
    """Whether Python can have it while the function is traced."""
    return not _is_tracer(value) or (
        value._memory.contents is not None and all(x.is_fixed for x in value._views)
    )


def assumptions_of(leaves: Iterable[Any]) -> Assumptions:
    found: Assumptions = {}
    for leaf in leaves:
        if isinstance(leaf, Scalar):
            found[leaf._register] = functools.partial(pinned, leaf)
        elif _is_tracer(leaf):
            found |= leaf._memory.contents.assumptions
    return found


def _assume(assumptions: Assumptions) -> None:
    for assume in assumptions.values():
        assume()


def real(leaf: Any) -> Any:
    """What NumPy would have in its place in this call."""
    if not _is_tracer(leaf):
        return example(leaf)
    elements = leaf._memory.contents.elements
    for view in leaf._views:
        elements = view.apply(elements)
    return elements[()] if isinstance(leaf, arrays.ScalarTracer) else elements


def lend(tracer: "arrays.Tracer") -> Any:
    """The elements, for code that is not traced."""
    _assume(assumptions_of([tracer]))
    elements = real(tracer)
    if not tracer._trace.is_open or isinstance(elements, np.generic):
        return elements
    return _loan(elements, [tracer._memory])


def settled(leaf: Any) -> Any:
    """The real array for a known one that has outlived its trace, as in a cache."""
    is_left = _is_tracer(leaf) and not leaf._trace.is_open and is_known(leaf)
    return real(leaf) if is_left else leaf


def call_settled(function: Any, args: Any, kwargs: Any) -> Any:
    args, kwargs = _core.map_leaves(settled, (args, kwargs))
    return function(*args, **kwargs)


def _loan(view: Array, lenders: list[Memory]) -> Array:
    # Every view of the loan keeps its base alive.
    loan = as_strided(view, writeable=False)
    for contents in filter(None, (memory.contents for memory in lenders)):
        contents.loans = [x for x in contents.loans if x()] + [weakref.ref(loan.base)]
    return loan


def adopt(
    trace: Trace, elements: Any, value: Value | None, assumptions: Assumptions
) -> Any:
    """A stand-in for a new array or NumPy scalar, which `value` computes if given."""
    stored = np.asarray(elements)
    contents = Contents(lambda: stored, assumptions)
    memory = Memory(stored.dtype, value, contents=contents)
    if isinstance(elements, np.generic):
        return arrays.ScalarTracer(trace, memory, Layout((), ()), is_writeable=False)
    is_writeable = stored.flags.writeable
    return arrays.Tracer(trace, memory, Layout.of(stored), is_writeable=is_writeable)


def can_adopt(value: Any) -> bool:
    return type(value) is np.ndarray and is_element_type(value.dtype)


class Call:
    """A call whose traced arrays are all known."""

    def __init__(self, trace: Trace, function: Any, args: Any, kwargs: Any) -> None:
        self._trace, self._function = trace, function
        self._args, self._kwargs = args, kwargs
        leaves = leaves_of((args, kwargs))
        self._tracers = list(filter(_is_tracer, leaves))
        self._contents = {x._memory: x._memory.contents for x in self._tracers}
        self._assumptions = assumptions_of(leaves)
        self._reals = _core.map_leaves(real, (args, kwargs))
        self._originals = dict(
            zip(map(id, leaves_of(self._reals)), leaves, strict=True)
        )
        self._captured = [
            x for x in leaves if not _is_tracer(x) and hasattr(type(x), "__dlpack__")
        ]

    def run(self, record: Callable[[], Any]) -> Any:
        if self._is_worth_recording():
            refusal, self._trace.is_shadowed = self._trace.first_refusal, True
            try:
                traced = record()
            except TraceError:
                self._trace.first_refusal = refusal
            else:
                if not any(isinstance(x, arrays.Unsized) for x in leaves_of(traced)):
                    return self._shadow(traced)
            finally:
                self._trace.is_shadowed = False
        return self._fold()

    def _is_worth_recording(self) -> bool:
        function = self._function
        is_traceable = function in IMPLEMENTATIONS and function not in UNFUSED
        is_open = all(x._trace.is_open for x in self._tracers)
        if not is_traceable or not is_open or self._captured:
            return False
        if self._assumptions:
            return True
        # A table that is filled piece by piece is best kept as one constant.
        if function is operator.setitem:
            return bool(self._contents[self._args[0]._memory].is_read)
        return function is not operator.getitem or type(self._compute()) is np.ndarray

    def _compute(self) -> Any:
        function, (args, kwargs) = self._function, self._reals
        if getattr(function, "__objclass__", None) is np.ndarray:
            function = getattr(type(args[0]), function.__name__)
        return function(*args, **kwargs)

    def _shadow(self, traced: Any) -> Any:
        """Has NumPy repeat what has been recorded."""
        computed = iter(leaves_of(self._compute()))
        for memory, contents in self._contents.items():
            if memory.contents is None:
                contents.assumptions, memory.contents = self._assumptions, contents

        def attach(leaf: Any) -> Any:
            elements = next(computed)
            if not _is_tracer(leaf) or leaf._memory in self._contents:
                return leaf
            if not self._assumptions and not isinstance(elements, np.ndarray):
                return elements
            return adopt(self._trace, elements, leaf._read(), self._assumptions)

        return _core.map_leaves(attach, traced)

    def _fold(self) -> Any:
        """Leaves the call to NumPy, which may write to any of its arrays."""
        _assume(self._assumptions)
        results = self._compute()
        if self._function is not operator.getitem:
            for memory, contents in self._contents.items():
                memory.value, memory.contents = None, contents
        return _core.map_leaves(self._wrap, results)

    def _wrap(self, result: Any) -> Any:
        if not isinstance(result, np.ndarray):
            return result
        if id(result) in self._originals:
            return self._originals[id(result)]
        if not self._trace.is_open:
            return result
        if lenders := [
            memory
            for memory, contents in self._contents.items()
            if np.may_share_memory(result, contents.elements)
        ]:
            return _loan(result, lenders)
        is_new = not any(np.may_share_memory(result, x) for x in self._captured)
        if is_new and can_adopt(result):
            return adopt(self._trace, result, None, {})
        return result
