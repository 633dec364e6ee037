"""The stand-in for an array."""

import math
import operator
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..errors import TraceError, user_location
from ..graph import Value
from ..layout import DType, Layout, Shape
from . import namespace
from .registry import IMPLEMENTATIONS
from .scalar import IN_PLACE_OPERATORS, example
from .sizes import call_on_numbers, shown
from .trace import Memory, Trace, Traced

OUTSIDE = "Do that outside the compiled function, and pass the result in."
# What wrappers of NumPy pass on for an argument that they were not given.
NO_VALUE: Any = np._NoValue


class View(NamedTuple):
    """One step from an array to a view of it."""

    read: Callable[[Value], Value]
    # Gives the array from all of the view's elements. None if they are only a part.
    invert: Callable[[Value], Value] | None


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
        self._last_read: tuple[Value, Value] | None = None  # The memory's, and ours.

    def _read(self) -> Value:
        base = self._trace.read(self._memory)
        if self._last_read is None or self._last_read[0] is not base:
            value = base
            for view in self._views:
                value = view.read(value)
            self._last_read = base, value
        return self._last_read[1]

    def _write(self, value: Value) -> None:
        if not self._is_writeable:
            raise ValueError("assignment destination is read-only")
        for view in reversed(self._views):
            if view.invert is None:
                raise self._trace.refuse(
                    "cannot assign to part of an array",
                    "Build the whole array with np.where or np.concatenate, or pass "
                    "the part as an argument of its own.",
                )
            value = view.invert(value)
        self._trace.write(self._memory, value)

    def _view(self, view: View, layout: Layout, is_writeable: bool = True) -> "Tracer":
        value = view.read(self._read())
        is_writeable &= self._is_writeable
        views = (*self._views, view)
        result = Tracer(self._trace, self._memory, layout, views, is_writeable)
        result._last_read = self._memory.value, value
        return result

    def _call(self, function: Any, name: str, *args: Any, **kwargs: Any) -> Any:
        check_open(self)
        if self._trace.tape.shows_sizes:
            args = (function, name, *args)
            result = call_on_numbers(self._trace, self._call, *args, **kwargs)
            is_size = function in (np.shape, np.size)
            return shown(self._trace, result) if is_size else result
        if function not in IMPLEMENTATIONS:
            raise self._trace.refuse(f"cannot trace {name}", OUTSIDE)
        implementation = IMPLEMENTATIONS[function]
        try:
            return implementation(self._trace, *args, **kwargs)
        except TypeError as error:
            if "got an unexpected keyword" not in str(error):
                raise
            keyword = str(error).rpartition(" ")[2]
        raise self._trace.refuse(f"cannot trace {name} with {keyword}", "Leave it out.")

    def __array_ufunc__(
        self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any
    ) -> Any:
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
        return f"<traced {self.dtype} array of shape {self._layout.shape}>"

    def _refuse_values(self, *args: Any, **kwargs: Any) -> NoReturn:
        check_open(self)
        raise self._trace.refuse(
            "Python needs this array's values, which are unknown until the kernel runs",
            "Use np.where in place of a branch, NumPy's functions in place of math's, "
            "or return the array and go on outside the compiled function.",
        )

    __bool__ = __float__ = __int__ = __index__ = __complex__ = _refuse_values
    __contains__ = __round__ = item = tolist = _refuse_values

    def __format__(self, spec: str) -> str:
        return self._refuse_values() if spec else repr(self)

    def __array__(self, *args: Any, **kwargs: Any) -> NoReturn:
        check_open(self)
        raise self._trace.refuse(
            "cannot turn a traced array into a real one, or store it in or index one",
            "Leave out np.asarray, and use astype, np.copy or np.stack to convert. "
            "Pass an array that is to be filled as an argument.",
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"'numpy.ndarray' object has no attribute {name!r}")
        raise self._trace.refuse(f"cannot trace ndarray.{name}", OUTSIDE)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`."""
        return np.ndarray

    @property
    def shape(self) -> Shape:
        shape = self._layout.shape
        return shown(self._trace, shape) if self._trace.tape.shows_sizes else shape

    dtype: DType = property(lambda self: self._memory.value.dtype)  # type: ignore[assignment]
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

    def _view(self, view: View, layout: Layout, is_writeable: bool = True) -> Tracer:
        array = Tracer(self._trace, Memory(self._read()), self._layout)
        return array._view(view, layout, is_writeable)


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
    if may_be_scalar and not value.shape:
        return ScalarTracer(trace, Memory(value), layout, is_writeable=False)
    return Tracer(trace, Memory(value), layout)


def _define_methods() -> None:
    def as_method(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **kwargs: function(*args, **kwargs)

    reductions = "sum prod min max mean var std any all argmin argmax"
    for name in f"{reductions} ravel round squeeze swapaxes".split():
        setattr(Tracer, name, as_method(getattr(np, name)))
    for name in IN_PLACE_OPERATORS:
        setattr(ScalarTracer, f"__i{name}__", getattr(Tracer, f"__{name}__"))


_define_methods()
