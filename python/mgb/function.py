"""`mgb.jit`."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast, overload

from . import _core, library
from .capture import State
from .devices import find_device
from .dispatch import Args, Dispatcher, Kwargs
from .emitter import Emitter
from .errors import TraceError, user_location
from .explain import Explanation
from .foreign import Adapter
from .options import Options
from .plan import Recipe, leaves_of
from .tracing import Outcome, is_tracing, redirected, trace_call, with_out
from .variants import Variants


class JitFunction(Dispatcher):
    """A function that is traced for each new signature, and runs as compiled code."""

    # Kept apart from the attributes that users give a function, which are guarded.
    __slots__ = ("_body", "_options", "_pure", "_state", "_variants")
    __wrapped__: Callable[..., Any]

    def __init__(
        self, function: Callable[..., Any], options: Options, pure: bool
    ) -> None:
        if not callable(function):
            raise TypeError(f"mgb.jit takes a function, not {type(function).__name__}")
        super().__init__()
        functools.update_wrapper(self, function, updated=())
        self._options = options
        self._pure = pure
        self._body = function if _has_out(function) else with_out(function)
        self._variants = Variants()
        self._state: State | None = None

    def __repr__(self) -> str:
        return f"mgb.jit({self.__wrapped__!r})"

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else _Method(self, instance)

    def ir(self, *args: Any, **kwargs: Any) -> str:
        """The IR for exactly these arguments. Nothing is compiled or run."""
        emitter = Emitter(self._inspect(args, kwargs).program, {})
        return self._options.module(emitter.text(with_locations=False))

    def explain(self, *args: Any, **kwargs: Any) -> Explanation:
        """The kernels for these arguments, and why there are so many."""
        outcome = self._inspect(args, kwargs)
        return dataclasses.replace(
            Explanation.of_program(outcome.program, self._options.on(outcome.device)),
            retraces=tuple(outcome.verdict.doubts),
            notes=tuple(outcome.verdict.notes),
        )

    def _inspect(self, args: Args, kwargs: Kwargs) -> Outcome:
        return self._trace(*_core.map_leaves(Adapter().view, (args, kwargs)))

    def _trace(self, args: Args, kwargs: Kwargs) -> Outcome:
        roots = State.roots(self.__wrapped__, (args, kwargs))
        state = self._state
        if state is None or not state.is_current(roots):
            state = self._state = State(roots, trusting=self._pure)
        is_for_host = self._options.is_for_host
        return trace_call(self._body, args, kwargs, state, is_for_host=is_for_host)

    def _make_plan(self, args: Args, kwargs: Kwargs) -> _core.Plan:
        outcome = self._trace(args, kwargs)
        if outcome.device:
            outcome.program = library.on_device(outcome.program, outcome.device)
        elif not self._options.is_for_host:
            library.refuse_calls(outcome.program, "NumPy cannot read a GPU's memory")
        plan = _core.Plan(
            Recipe(
                *self._variants.select(
                    outcome.program, self._options.on(outcome.device)
                ),
                outcome.tape,
                outcome.forms,
                outcome.returned,
                outcome.written,
                outcome.program.work,
                outcome.device,
                outcome.verdict.guards,
                outcome.hazards,
                outcome.verdict.held_bytes,
                any(node.name == "call" for node in outcome.program.nodes),
            )
        )
        if not outcome.verdict.doubts:
            self._remember(args, kwargs, plan)
        return plan

    def _run_plan(self, plan: _core.Plan, args: Args, kwargs: Kwargs) -> Any:
        leaves = leaves_of((args, kwargs))
        if not plan.has_hazard(leaves):
            return plan.run(leaves)
        # A write to one array would show in another, which only NumPy can follow.
        if find_device(leaves) or self._find(args, kwargs) is not plan:
            raise TraceError.at(
                user_location(),
                "a written array shares memory with another that is used later",
                "Pass a copy of one of them.",
            )
        return self._body(*args, **kwargs)

    def _call_slowly(self, args: Args, kwargs: Kwargs) -> Any:
        if is_tracing():
            return redirected(self._body)(*args, **kwargs)
        return super()._call_slowly(args, kwargs)

    def __reduce__(self) -> str | tuple[Any, ...]:
        function = self.__wrapped__
        name = getattr(self, "__qualname__", "")
        found: Any = sys.modules.get(self.__module__)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is self:
            if self.__module__ != "__main__" or type(function) is not FunctionType:
                return name
            function = self._findable
        return JitFunction, (function, self._options, self._pure)

    @functools.cached_property
    def _findable(self) -> FunctionType:
        """The function under a name that leads to it, as its own now leads to us.

        Another process may have another `__main__`. There, pickle can look this up, and
        cloudpickle can send its code.
        """
        f: Any = self.__wrapped__
        twin = FunctionType(
            f.__code__, f.__globals__, f.__name__, f.__defaults__, f.__closure__
        )
        twin.__kwdefaults__ = f.__kwdefaults__
        twin.__dict__.update(f.__dict__)
        twin.__module__ = f.__module__
        twin.__qualname__ = f"{f.__qualname__}._findable"
        return twin


class _Method(functools.partial[Any]):
    """A method bound to its instance, with `ir` and `explain` bound likewise."""

    def ir(self, *args: Any, **kwargs: Any) -> str:
        return cast(JitFunction, self.func).ir(*self.args, *args, **kwargs)

    def explain(self, *args: Any, **kwargs: Any) -> Explanation:
        return cast(JitFunction, self.func).explain(*self.args, *args, **kwargs)


def _has_out(function: Callable[..., Any]) -> bool:
    try:
        return "out" in inspect.signature(function).parameters
    except ValueError:
        return False


@overload
def jit(
    function: Callable[..., Any],
    /,
    *,
    device: str | None = ...,
    backend: str | None = ...,
    fastmath: bool = ...,
    pure: bool = ...,
) -> JitFunction: ...
@overload
def jit(
    *,
    device: str | None = ...,
    backend: str | None = ...,
    fastmath: bool = ...,
    pure: bool = ...,
) -> Callable[[Callable[..., Any]], JitFunction]: ...
def jit(
    function: Callable[..., Any] | None = None,
    /,
    *,
    device: str | None = None,
    backend: str | None = None,
    fastmath: bool = False,
    pure: bool = False,
) -> JitFunction | Callable[[Callable[..., Any]], JitFunction]:
    """Compiles NumPy code, when it is first called. Use it as a decorator, or call it.

    It runs where its arrays lie, unless `device` names a GPU to copy host arrays to.
    `fastmath` allows results that differ from NumPy's by rounding. `pure` promises that
    whatever the function reads besides its arguments never changes.
    """
    options = Options(device, backend, fastmath)
    if function is None:
        return lambda decorated: JitFunction(decorated, options, pure)
    return JitFunction(function, options, pure)
