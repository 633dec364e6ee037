"""The stand-in for an array."""

import functools
import math
import operator
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..errors import TraceError, user_location
from ..graph import Value
from ..layout import Array, DType, Layout, Shape
from ..plan import leaves_of
from . import known, namespace
from .flat import Flat, without_flat
from .loops import check_length
from .registry import IMPLEMENTATIONS
from .scalar import IN_PLACE_OPERATORS, example
from .sizes import call_on_numbers, shown
from .trace import OUTSIDE, Memory, Trace, Traced
from .views import View, extended

# What wrappers of NumPy pass on for an argument that they were not given.
NO_VALUE: Any = np._NoValue


def record(trace: Trace, function: Any, name: str, *args: Any, **kwargs: Any) -> Any:
    """Calls what the registry has for `function`."""
    if trace.tape.shows_sizes:
        result = call_on_numbers(trace, record, trace, function, name, *args, **kwargs)
        return shown(trace, result) if function in (np.shape, np.size) else result
    if function not in IMPLEMENTATIONS:
        raise trace.refuse(f"cannot trace {name}", OUTSIDE)
    check_length(trace)
    try:
        return IMPLEMENTATIONS[function](trace, *args, **kwargs)
    except TypeError as error:
        keyword = re.search(r"got an unexpected keyword argument ('\w+')", str(error))
        if not keyword:
            raise
    raise trace.refuse(f"cannot trace {name} with {keyword[1]}", "Leave it out.")


class Tracer(Traced, NDArrayOperatorsMixin):
    """Has the type, shape and strides that NumPy's array would, but no elements."""

    __slots__ = ("_is_writeable", "_last_read", "_layout", "_memory", "_views")

    def __init__(
        self,
        trace: Trace,
        memory: Memory,
        layout: Layout,
        views: tuple[View, ...] = (),
        is_writeable: bool = True,
    ) -> None:
        self._trace, self._memory, self._layout = trace, memory, layout
        self._views, self._is_writeable = views, is_writeable
        # The memory's value, and then that of each view.
        self._last_read: list[Value] = []

    def _read(self) -> Value:
        return self._read_through(len(self._views))[-1]

    def _read_through(self, count: int) -> list[Value]:
        base, values = self._trace.read(self._memory), self._last_read
        if not values or values[0] is not base:
            values[:] = [base]
        for view in self._views[len(values) - 1 : count]:
            values.append(view.read(self._trace.graph, values[-1]))
        return values

    def _write(self, value: Value) -> None:
        if not self._is_writeable:
            raise ValueError("assignment destination is read-only")
        if self._views:
            arrays = self._read_through(len(self._views) - 1)
            for view, array in reversed(list(zip(self._views, arrays, strict=False))):
                value = view.write(self._trace.graph, array, value)
        self._trace.write(self._memory, value)

    def _view(self, view: View, layout: Layout, is_writeable: bool = True) -> "Tracer":
        views = extended(self._views, view)
        is_writeable &= self._is_writeable
        return Tracer(self._trace, self._memory, layout, views, is_writeable)

    def _real_array(self) -> Array | None:
        return np.asarray(known.real(self)) if known.is_known(self) else None

    def _call(self, function: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        trace = self._trace
        if self._memory.contents and not trace.is_shadowed:
            args = tuple(map(without_flat, args))
            leaves = leaves_of((args, kwargs))
            if all(map(known.is_known, leaves)):
                return known.Call(trace, function, args, kwargs).run(
                    lambda: record(trace, function, name, *args, **kwargs)
                )
            if not trace.is_open:
                return known.call_settled(function, args, kwargs)
        check_open(self)
        return record(trace, function, name, *args, **kwargs)

    def __array_ufunc__(
        self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any
    ) -> Any:
        if method == "__call__" and ufunc in IMPLEMENTATIONS:
            return self._call(ufunc, ufunc.__name__, *inputs, **kwargs)
        name = f"{ufunc.__name__}.{method}"
        return self._call(getattr(np.ufunc, method), name, ufunc, *inputs, **kwargs)

    def __array_function__(
        self, function: Any, types: Any, args: Any, kwargs: Any
    ) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        kwargs = {key: x for key, x in kwargs.items() if x is not NO_VALUE}
        return self._call(function, name, *args, **kwargs)

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        np.empty(0).__array_namespace__(api_version=api_version)  # type: ignore[arg-type]
        return namespace

    def __getitem__(self, index: Any) -> Any:
        return self._call(operator.getitem, "indexing", self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._call(operator.setitem, "assignment", self, index, value)

    def __pow__(self, exponent: Any) -> Any:
        # NumPy's operator squares, and for a bool that gives another type than power.
        if self.dtype == bool and type(example(exponent)) is int and exponent == 2:
            return np.square(self)
        return super().__pow__(exponent)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        # Python turns whatever this returns into a plain int.
        self._trace.tape.rely_on(self._layout.shape[0])
        return self._layout.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        if known.is_known(self):
            return repr(known.lend(self))
        return f"<traced {self.dtype} array of shape {self._layout.shape}>"

    def _values(self) -> Any:
        """The real array, which Python needs."""
        if known.is_known(self):
            return known.lend(self)
        check_open(self)
        raise self._trace.refuse(
            "Python needs this array's values, which are unknown until the kernel runs",
            "Use np.where in place of a branch, NumPy's functions in place of math's, "
            "np.take to index a captured array, or return the array and go on outside "
            "the compiled function.",
        )

    def __format__(self, spec: str) -> str:
        if spec or known.is_known(self):
            return format(self._values(), spec)
        return repr(self)

    def __str__(self) -> str:
        return format(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if known.is_known(self):
            return np.array(known.lend(self), dtype, copy=copy)
        check_open(self)
        raise self._trace.refuse(
            "cannot turn a traced array into a real one, or store it in one",
            "Pass an array that is to be filled as an argument, or make it with "
            "np.zeros or np.empty_like. Join a list of arrays with np.stack. Call "
            "other libraries outside the compiled function.",
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute {name!r}")
        method = getattr(np.ndarray, name)
        if callable(method):
            return functools.partial(self._call, method, f"ndarray.{name}", self)
        if known.is_known(self):
            return getattr(known.lend(self), name)
        raise self._trace.refuse(f"cannot trace ndarray.{name}", OUTSIDE)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return np.ndarray

    @property
    def shape(self) -> Shape:
        shape = self._layout.shape
        return shown(self._trace, shape) if self._trace.tape.shows_sizes else shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        if self._memory.register is not None and not self._views:
            raise self._trace.refuse(
                "cannot change the shape of an argument", "Use x = x.reshape(...)."
            )
        view = self.reshape(shape, copy=False)
        self._layout, self._views, self._last_read = view._layout, view._views, []

    @property
    def flat(self) -> Flat:
        return Flat(self)

    @flat.setter
    def flat(self, value: Any) -> None:
        Flat(self)[:] = value

    dtype: DType = property(lambda self: self._memory.dtype)  # type: ignore[assignment]
    ndim: int = property(lambda self: len(self._layout.shape))  # type: ignore[assignment]
    size: int = property(lambda self: math.prod(self.shape))  # type: ignore[assignment]
    itemsize = property(lambda self: self.dtype.itemsize)
    nbytes = property(lambda self: self.size * self.itemsize)
    device = "cpu"
    real = property(lambda self: self)
    T = property(np.transpose)
    mT = property(np.matrix_transpose)

    def astype(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(np.ndarray.astype, "astype", self, *args, **kwargs)

    def copy(self, order: Any = "C") -> Any:
        return self.astype(self.dtype, order)

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy("K")

    def conj(self) -> Any:
        return self

    conjugate = conj

    def fill(self, value: Any) -> None:
        self[...] = value

    def flatten(self, order: Any = "C") -> Any:
        return np.ravel(self, order).copy()

    def reshape(self, *shape: Any, **kwargs: Any) -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape, **kwargs)

    def transpose(self, *axes: Any) -> Any:
        return np.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def clip(self, min: Any = None, max: Any = None, *args: Any, **kwargs: Any) -> Any:
        return np.clip(self, min, max, *args, **kwargs)


class ScalarTracer(Tracer):
    """Stands for a NumPy scalar, such as a sum: `s += 1` makes a new one."""

    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.dtype.type

    def __array_ufunc__(
        self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any
    ) -> Any:
        # NumPy asks a subclass first, but `Unsized` is not one of this class.
        if any(isinstance(x, Unsized) for x in inputs):
            return NotImplemented
        return super().__array_ufunc__(ufunc, method, *inputs, **kwargs)

    def _view(self, view: View, layout: Layout, is_writeable: bool = True) -> Tracer:
        array = new_array(self._trace, self._read(), self._layout, may_be_scalar=False)
        return array._view(view, layout, is_writeable)


class Unsized(Tracer):
    """An array whose shape depends on values."""

    __slots__ = ()


def check_open(array: Tracer) -> None:
    if not array._trace.is_open:
        raise TraceError.at(
            user_location(),
            "this array was left behind by the trace of a compiled function",
            "Return it from that function instead of storing it.",
        )


def new_array(
    trace: Trace, value: Value, layout: Layout, may_be_scalar: bool = True
) -> Tracer:
    """Where the rank is 0, ufuncs and reductions give a scalar, and others an array."""
    memory = Memory(value.dtype, value)
    if may_be_scalar and not value.shape:
        return ScalarTracer(trace, memory, layout, is_writeable=False)
    return Tracer(trace, memory, layout)


def _define_methods() -> None:
    def as_method(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **kwargs: function(*args, **kwargs)

    def on_values(name: str) -> Callable[..., Any]:
        return lambda self, *args: getattr(self._values(), name)(*args)

    methods = """
        sum prod min max mean var std any all argmin argmax ravel round squeeze swapaxes
        argpartition argsort cumprod cumsum diagonal dot repeat searchsorted take trace
    """
    for name in methods.split():
        setattr(Tracer, name, as_method(getattr(np, name)))
    consumers = """
        __bool__ __complex__ __contains__ __float__ __index__ __int__ __round__ item
        tolist
    """
    for name in consumers.split():
        setattr(Tracer, name, on_values(name))
    for name in IN_PLACE_OPERATORS:
        setattr(ScalarTracer, f"__i{name}__", getattr(Tracer, f"__{name}__"))


_define_methods()
