"""`mgb.grad` and `mgb.value_and_grad`. The rules are those of `--mgb-grad`."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from . import _core, library
from .dtypes import is_float
from .errors import TraceError
from .function import JitFunction
from .graph import Value
from .layout import Layout
from .options import Options
from .plan import leaves_of
from .tracing import redirected
from .tracing.array import ScalarTracer, Tracer, new_array
from .tracing.operands import as_array
from .tracing.trace import Trace, running


def _like(trace: Trace, model: Tracer, value: Value) -> Tracer:
    layout = Layout.dense(value.shape, model._layout.order)
    return new_array(trace, value, layout, isinstance(model, ScalarTracer))


def _variable(trace: Trace, position: int, leaf: Any) -> Tracer:
    x = as_array(trace, leaf)
    if not is_float(x.dtype):
        raise TypeError(
            f"only floats have gradients, but argument {position} holds {x.dtype}"
        )
    variable = _like(trace, x, trace.graph.variable(x._read()))
    # A write would not reach the caller's array.
    variable._is_writeable = False
    return variable


def _read_loss(trace: Trace, loss: Any) -> Value:
    if isinstance(loss, tuple | list | dict | None):
        raise TypeError(
            f"the function must return one float, not {type(loss).__name__}; "
            "with has_aux=True, it returns a pair of that and anything else"
        )
    value = as_array(trace, loss)._read()
    if value.shape or not is_float(value.dtype):
        raise TypeError(
            f"the function must return one float, not {value.dtype} "
            f"of shape {value.shape}"
        )
    return value


def _value_and_grad(
    function: Callable[..., Any],
    argnums: int | tuple[int, ...],
    has_aux: bool,
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    trace = running.get()
    if trace is None:
        raise TraceError("cannot differentiate a function whose arguments overlap")
    arguments = list(args)
    positions = [argnums] if isinstance(argnums, int) else argnums
    if not all(-len(args) <= position < len(args) for position in positions):
        raise TypeError(
            f"argnums is {argnums}, but the call has {len(args)} positional arguments"
        )
    for position in {position % len(args) for position in positions}:
        watch = functools.partial(_variable, trace, position)
        arguments[position] = _core.map_leaves(watch, args[position])
    # A copy, as the function may rearrange its lists and dicts.
    chosen = _core.map_leaves(lambda x: x, tuple(arguments[i] for i in positions))
    variables = [leaf._read() for leaf in leaves_of(chosen)]

    was_differentiating, trace.is_differentiating = trace.is_differentiating, True
    try:
        result = redirected(function)(*arguments, **kwargs)
    finally:
        trace.is_differentiating = was_differentiating
    if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
        raise TypeError("with has_aux=True, the function must return a pair")
    loss = _read_loss(trace, result[0] if has_aux else result)
    try:
        values = iter(trace.graph.gradients(loss, variables) if variables else ())
    except ValueError as error:
        raise TraceError(
            f"{library.name_routines(str(error))}\n"
            "If no gradient should pass there, use mgb.stop_gradient."
        ) from None
    gradients = _core.map_leaves(lambda x: _like(trace, x, next(values)), chosen)
    return result, gradients[0] if isinstance(argnums, int) else gradients


def _grad(
    function: Callable[..., Any],
    argnums: int | tuple[int, ...],
    has_aux: bool,
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    result, gradients = _value_and_grad(function, argnums, has_aux, *args, **kwargs)
    return (gradients, result[1]) if has_aux else gradients


def _compile(
    body: Callable[..., Any],
    function: Callable[..., Any],
    argnums: int | Sequence[int],
    has_aux: bool,
) -> JitFunction:
    if not callable(function):
        raise TypeError(f"cannot differentiate a {type(function).__name__}")
    if not isinstance(argnums, int):
        argnums = tuple(map(operator.index, argnums))
    bound = functools.partial(body, function, argnums, has_aux)
    functools.update_wrapper(bound, function, updated=())
    if isinstance(function, JitFunction):
        return JitFunction(bound, function._options, function._pure)
    return JitFunction(bound, Options(), pure=False)


def grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    *,
    has_aux: bool = False,
) -> JitFunction:
    """Compiles the gradient of a NumPy function that returns one float.

    The gradient has the structure, shapes and types of the argument at `argnums`, or is
    a tuple of those for a sequence. With `has_aux`, the function returns a pair
    `(loss, aux)`, and this gives `(gradient, aux)`.
    """
    return _compile(_grad, function, argnums, has_aux)


def value_and_grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    *,
    has_aux: bool = False,
) -> JitFunction:
    """As `grad`, but gives what the function returns, and then the gradient."""
    return _compile(_value_and_grad, function, argnums, has_aux)


def stop_gradient(tree: Any) -> Any:
    """The same values, as constants to any gradient."""

    def stop(leaf: Any) -> Any:
        if not isinstance(leaf, Tracer):
            return leaf
        trace = leaf._trace
        return _like(trace, leaf, trace.graph.stop_gradient(leaf._read()))

    return _core.map_leaves(stop, tree)
