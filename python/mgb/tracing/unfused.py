"""Functions that run in the array's own library, between kernels."""

import functools
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _core, library
from ..dtypes import is_float
from ..graph import Value
from ..layout import Array, DType, Layout, Shape, inverse
from ..plan import leaves_of
from .array import ScalarTracer, Tracer, new_array
from .operands import as_array, as_destination, deliver
from .registry import DIFFERENTIABLE, UNFUSED, implements
from .scalar import example, pinned, scalar_value
from .trace import OUTSIDE, Trace
from .views import Derived

_FUNCTIONS = """
    argpartition argsort convolve corrcoef correlate cov cross cumprod cumsum
    cumulative_prod cumulative_sum diag diagonal digitize einsum gradient histogram
    interp isclose isin kron median nan_to_num nanargmax nanargmin nancumprod nancumsum
    nanmax nanmean nanmedian nanmin nanpercentile nanprod nanquantile nanstd nansum
    nanvar partition percentile polyval quantile searchsorted sinc sort trace trapezoid
    unwrap vander
"""
_LINALG = """
    cholesky cond det eigh eigvalsh inv matrix_power matrix_rank multi_dot pinv qr
    slogdet solve svd svdvals tensorinv tensorsolve
"""
_CONSTANTS = (type(None), type(...), bool, int, float, str, type, np.dtype, np.generic)

# NumPy is asked for a result's type and shape. Past this many elements, it is asked
# about miniatures, in which only extents up to the second number are kept.
_MAX_PROBED_ELEMENTS, _MAX_KEPT_EXTENT = 4096, 4


class _Operand(NamedTuple):
    """An argument that is a value of the graph."""

    position: int
    dtype: DType
    layout: Layout
    restore: Callable[[Array], Any]  # Gives what the function was given.
    example: Any = None  # If it is a number.


class _Result(NamedTuple):
    dtype: DType
    shape: Shape
    order: list[int]
    is_scalar: bool
    is_view: bool
    argument: int | None  # The input that it is, as the edges given to `histogram` are.


def _as_scalar(array: Array) -> Any:
    return array[()]


def _as_number(array: Array) -> Any:
    return array.item()


def _as_is(array: Array) -> Array:
    return array


class _Call:
    """A call of `function`, with its arrays and floats left open."""

    def __init__(
        self, trace: Trace, function: Any, name: str, args: Any, kwargs: Any
    ) -> None:
        self.trace, self.function, self.name = trace, function, name
        self.arrays: dict[int, Tracer] = {}  # By position among the inputs.
        self.inputs: list[Value] = []
        self.operands: list[_Operand] = []
        self.tree = _core.map_leaves(lambda _: None, (args, kwargs))
        loose = {id(x) for x in (*args, *kwargs.values())}
        self.leaves = [self._open(x, id(x) in loose) for x in leaves_of((args, kwargs))]

    def _open(self, leaf: Any, is_argument: bool) -> Any:
        number, restore = example(leaf), _as_scalar
        if type(number) is float and is_argument:
            value = scalar_value(self.trace, leaf, np.dtype(np.float64))
            return self._add(value, Layout((), ()), _as_number, number)
        if isinstance(leaf, Tracer) or hasattr(type(leaf), "__dlpack__"):
            array = as_array(self.trace, leaf)
            self.arrays[len(self.inputs)] = array
            restore = _as_scalar if isinstance(array, ScalarTracer) else _as_is
            return self._add(array._read(), array._layout, restore)
        if type(leaf) is slice or isinstance(number, _CONSTANTS):
            return pinned(leaf)
        raise self.trace.refuse(
            f"cannot trace {self.name} with a {type(number).__name__}", OUTSIDE
        )

    def _add(self, value: Value, layout: Layout, *rest: Any) -> _Operand:
        self.operands.append(_Operand(len(self.inputs), value.dtype, layout, *rest))
        self.inputs.append(value)
        return self.operands[-1]

    def binder(self) -> Callable[[Any, Sequence[Array]], Any]:
        """Calls a function on real inputs. It keeps nothing of the trace alive."""
        tree, leaves = self.tree, self.leaves

        def apply(function: Any, inputs: Sequence[Array]) -> Any:
            filled = (
                x.restore(inputs[x.position]) if type(x) is _Operand else x
                for x in leaves
            )
            args, kwargs = _core.map_leaves(lambda _: next(filled), tree)
            return function(*args, **kwargs)

        return apply

    def routine(self, run: Callable[..., None], *details: object) -> library.Routine:
        leaves = [x.restore.__name__ if type(x) is _Operand else x for x in self.leaves]
        return library.Routine(
            self.name, self.function, run, repr((self.tree, leaves, details))
        )

    def _probe(self, extents: dict[int, int]) -> tuple[Any, list[_Result]]:
        """Calls the function on arrays that have other `extents`."""
        samples = [self._sample(x, extents) for x in self.operands]
        with np.errstate(all="ignore"):
            found = self.binder()(self.function, samples)
        arrays = list(map(np.asarray, leaves_of(found)))
        positions = {id(x): i for i, x in enumerate(samples)}
        return found, [
            _Result(
                x.dtype,
                x.shape,
                Layout.of(x).order,
                not isinstance(leaf, np.ndarray),
                any(np.may_share_memory(x, sample) for sample in samples),
                positions.get(id(leaf)),
            )
            for leaf, x in zip(leaves_of(found), arrays, strict=True)
        ]

    def _sample(self, operand: _Operand, extents: dict[int, int]) -> Array:
        if operand.example is not None:
            return np.array(operand.example)
        shape = tuple(extents.get(n, n) for n in operand.layout.shape)
        order = operand.layout.order
        stored = np.ones([shape[axis] for axis in order], operand.dtype)
        sample = stored.transpose(inverse(order))
        if len(shape) > 1 and self.name.startswith("numpy.linalg"):
            is_tensor = "tensor" in self.name
            sample[...] = (
                _identity(shape) if is_tensor else np.eye(shape[-2], shape[-1])
            )
        sample.flags.writeable = False
        return sample

    def infer(self) -> tuple[Any, list[_Result]]:
        """A tree like the function's results, and what each leaf is."""
        shapes = [x.layout.shape for x in self.operands]
        if max(map(np.prod, shapes), default=0) > _MAX_PROBED_ELEMENTS:
            large = sorted({n for x in shapes for n in x if n > _MAX_KEPT_EXTENT})
            first = {n: _MAX_KEPT_EXTENT + 1 + i for i, n in enumerate(large)}
            second = {n: 2 * (small + len(large)) for n, small in first.items()}
            try:
                tree, results = self._probe(first)
                pairs = zip(results, self._probe(second)[1], strict=True)
                restored = {(first[n], second[n]): n for n in large}
                return tree, [_enlarged(*pair, restored) for pair in pairs]
            except Exception:  # The real shapes give the answer, or NumPy's own error.
                pass
        try:
            return self._probe({})
        except ValueError as error:
            if "read-only" not in str(error):
                raise
        raise self.trace.refuse(
            f"cannot trace {self.name} where it writes to an array that it is given",
            "Assign its result, or give out= by keyword.",
        )


def _identity(shape: Shape) -> Array:
    size = int(np.prod(shape))
    return np.eye(int(size**0.5)).reshape(shape)


def _enlarged(
    first: _Result, second: _Result, restored: dict[tuple[int, int], int]
) -> _Result:
    """Each extent must follow one of an input's, or none. A 0 may hide a difference."""
    pairs = zip(first.shape, second.shape, strict=True)
    shape = tuple(n if n == m and n else restored[n, m] for n, m in pairs)
    return first._replace(shape=shape)


def _store(name: str, results: list[Any], outputs: Sequence[Array]) -> None:
    for leaf, output in zip(results, outputs, strict=True):
        result = leaf if hasattr(leaf, "dtype") else np.asarray(leaf)
        if (result.dtype, result.shape) != (output.dtype, output.shape):
            raise ValueError(
                f"{name} gave {result.dtype} of shape {result.shape}, but "
                f"{output.dtype} of shape {output.shape} when it was traced: call it "
                "outside the compiled function"
            )
        output[...] = result


def call_in_library(
    trace: Trace, function: Any, name: str, *args: Any, out: Any = None, **kwargs: Any
) -> Any:
    call = _Call(trace, function, name, args, kwargs)
    tree, results = call.infer()
    for result in results:
        trace.check_type(result.dtype)
    apply, count = call.binder(), len(call.inputs)

    # Each output has its axes in the order that NumPy's result has in memory.
    orders = [x.order for x in results]
    inverses = list(map(inverse, orders))
    types = [(x.dtype, tuple(x.shape[axis] for axis in x.order)) for x in results]

    def run(home: library.Library, *arrays: Array) -> None:
        outputs = list(map(home.find(np.transpose), arrays[count:], inverses))
        _store(name, leaves_of(apply(home.find(function), arrays)), outputs)

    def compute(*inputs: Value) -> list[Value]:
        stored = library.call(trace.graph, call.routine(run, orders), inputs, types)
        return list(map(trace.graph.dimshuffle, stored, inverses))

    if out is None and any(x.is_view and x.argument is None for x in results):
        if (count, len(results)) != (1, 1):
            raise trace.refuse(f"cannot trace the view that {name} gives", OUTSIDE)
        layout = Layout.dense(results[0].shape, results[0].order)
        view = Derived(lambda array: compute(array)[0])
        return call.arrays[0]._view(view, layout, is_writeable=False)
    arrays = (
        new_array(trace, value, Layout.dense(x.shape, x.order), x.is_scalar)
        if x.argument is None
        else call.arrays[x.argument]
        for value, x in zip(compute(*call.inputs), results, strict=True)
    )
    given = _core.map_leaves(lambda _: next(arrays), tree)
    if out is not None and np.shape(leaves_of(out)[0]) != np.shape(given):
        raise ValueError(f"out= must have shape {np.shape(given)}")
    return given if out is None else deliver(trace, given, out)


def update_in_library(trace: Trace, function: Any, x: Tracer, *args: Any) -> None:
    """`function(x, *args)`, which changes `x`, on a copy that then replaces it."""
    x = as_destination(trace, x)
    name = "x[indices] = y" if function is operator.setitem else name_of(function)
    call = _Call(trace, function, name, (x, *args), {})
    apply = call.binder()

    def run(home: library.Library, *arrays: Array) -> None:
        arrays[-1][...] = arrays[0]
        apply(home.find(function), (arrays[-1], *arrays[1:]))

    types = [(x.dtype, x.shape)]
    x._write(*library.call(trace.graph, call.routine(run), call.inputs, types))


def name_of(function: Any) -> str:
    ufunc = getattr(function, "__self__", function)
    if not isinstance(ufunc, np.ufunc):
        return f"{function.__module__}.{function.__name__}"
    home = "numpy" if getattr(np, ufunc.__name__, None) is ufunc else "scipy.special"
    method = "" if ufunc is function else f".{function.__name__}"
    return f"{home}.{ufunc.__name__}{method}"


def call_ufunc(trace: Trace, function: Any, *args: Any, **kwargs: Any) -> Any:
    """A ufunc, or a method of one, that no kernel computes."""
    ufunc, name = getattr(function, "__self__", function), name_of(function)
    # Those of other libraries could not be told apart by name.
    homes = np, sys.modules.get("scipy.special._ufuncs")
    if not any(getattr(home, ufunc.__name__, None) is ufunc for home in homes):
        raise trace.refuse(f"cannot trace the ufunc {ufunc.__name__}", OUTSIDE)
    if function.__name__ == "at":
        return update_in_library(trace, function, *args)
    if "out" in kwargs and (
        ufunc.nout > 1 or function is not ufunc or "where" in kwargs
    ):
        raise trace.refuse(f"cannot trace {name} with out=", "Assign its result.")
    return call_in_library(trace, function, name, *args, **kwargs)


def _define_method(method: Any) -> None:
    UNFUSED.add(method)

    @implements(method)
    def call(trace: Trace, ufunc: np.ufunc, *args: Any, **kwargs: Any) -> Any:
        return call_ufunc(trace, getattr(ufunc, method.__name__), *args, **kwargs)


def _define_function(function: Any) -> None:
    UNFUSED.add(function)

    @implements(function)
    def call(trace: Trace, *args: Any, **kwargs: Any) -> Any:
        if trace.is_differentiating and function in DIFFERENTIABLE:
            operands = *args, *(x for name, x in kwargs.items() if name != "out")
            if any(isinstance(x, Tracer) and is_float(x.dtype) for x in operands):
                return DIFFERENTIABLE[function](trace, *args, **kwargs)
        return call_in_library(trace, function, name_of(function), *args, **kwargs)


for _method in (np.ufunc.accumulate, np.ufunc.at):
    _define_method(_method)
for _module, _names in (np, _FUNCTIONS), (np.linalg, _LINALG):
    for _function in map(functools.partial(getattr, _module), _names.split()):
        _define_function(_function)


@implements(np.ndarray.sort)
def _sort_in_place(trace: Trace, x: Tracer, *args: Any, **kwargs: Any) -> None:
    x[...] = np.sort(x, *args, **kwargs)


@implements(np.fill_diagonal)
def _fill_diagonal(trace: Trace, a: Any, val: Any, wrap: bool = False) -> None:
    update_in_library(trace, np.fill_diagonal, a, val, wrap)


UNFUSED.update((np.ndarray.sort, np.fill_diagonal))
