"""Shows the tracer those calls that NumPy does not pass on, such as `np.zeros(n)`.

Only the code that is being traced gets substitutes. For other threads, for libraries
and for compiled code, each name still leads to NumPy's own function.
"""

import contextlib
import dis
import functools
import importlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ..capture.bytecode import mentions_of
from ..errors import is_library
from ..plan import leaves_of
from .array import record
from .known import is_known
from .trace import running

_MAKERS = """
    arange array asanyarray asarray ascontiguousarray empty empty_like eye full
    full_like identity linspace ndarray ones ones_like zeros zeros_like
"""
_NAMES = {
    # NumPy passes `take` on only for a traced table, and not for traced indices.
    "numpy": [*_MAKERS.split(), "take"],
    "scipy.special": ["log_softmax", "logsumexp", "softmax"],
}
# How far `redirected` looks for a function that has imported one of those names.
_MAX_FUNCTIONS = 1000
_LOADS = ("LOAD_ATTR", "LOAD_METHOD")


@functools.cache
def _substitute(module: str, name: str, original: Callable[..., Any]) -> Any:
    title, is_maker = f"{module}.{name}", name in _MAKERS.split()
    key = original if module == "numpy" else title

    @functools.wraps(original, updated=())
    def substitute(*args: Any, **kwargs: Any) -> Any:
        trace = running.get()
        if trace and (is_maker or not all(map(is_known, leaves_of((args, kwargs))))):
            return record(trace, key, title, *args, **kwargs)
        return original(*args, **kwargs)

    return substitute


def numpy_attribute(name: str) -> Any:
    original = getattr(np, name)
    is_kept = name not in _NAMES["numpy"] or isinstance(original, type)
    return original if is_kept else _substitute("numpy", name, original)


# Names as attributes, as in `np.zeros`.


@functools.lru_cache(maxsize=1024)
def _attribute_loads(code: CodeType) -> dict[int, tuple[str, bool]]:
    """By offset, the attribute that an instruction loads, and whether it is called."""
    instructions = list(dis.get_instructions(code))
    starts = [x.positions and x.positions[::2] for x in instructions]
    calls = {
        start
        for x, start in zip(instructions, starts, strict=True)
        if x.opname.startswith("CALL")
    }
    return {
        x.offset: (x.argval, start in calls and not following.opname.startswith(_LOADS))
        for x, start, following in zip(
            instructions, starts, instructions[1:], strict=False
        )
        if x.opname in (*_LOADS, "IMPORT_FROM")
    }


def _gets_substitute(frame: FrameType, name: str, original: Any) -> bool:
    # What the body of a module or class makes outlives the trace.
    is_function = frame.f_code.co_flags & inspect.CO_OPTIMIZED
    if not is_function or is_library(frame.f_globals.get("__name__", "")):
        return False
    # Compiled code has no frame, so its caller's would be at some other instruction.
    loaded, is_called = _attribute_loads(frame.f_code).get(frame.f_lasti, ("", False))
    # A class may be wanted as itself, as by `isinstance`.
    return loaded == name and (is_called or not isinstance(original, type))


def _switch(module: str, name: str) -> property:
    def get(owner: ModuleType) -> Any:
        original = vars(owner)[name]
        if running.get() and _gets_substitute(sys._getframe(1), name, original):
            return _substitute(module, name, original)
        return original

    return property(get, lambda owner, value: vars(owner).__setitem__(name, value))


@functools.cache
def _switching_class(module: str) -> type[ModuleType]:
    members: dict[str, Any] = {name: _switch(module, name) for name in _NAMES[module]}
    # With this, the interpreter does not take a shortcut to the module's dict.
    members["__getattr__"] = ModuleType.__getattribute__
    members["__reduce__"] = lambda self: (importlib.import_module, (module,))
    return type("module", (ModuleType,), members)


_lock = threading.Lock()
_tracers: set[object] = set()


@contextlib.contextmanager
def intercepting() -> Iterator[None]:
    """While any thread traces, those names are properties that ask who is looking."""
    token = object()  # A count would stay wrong after an ill-timed Ctrl-C.
    try:
        with _lock:
            _tracers.add(token)
            for name in _NAMES:
                if type(module := sys.modules.get(name)) is ModuleType:
                    module.__class__ = _switching_class(name)
        yield
    finally:
        with _lock:
            _tracers.discard(token)
            for name in () if _tracers else _NAMES:
                if type(module := sys.modules.get(name)) is _switching_class(name):
                    module.__class__ = ModuleType


# Imported names, as after `from numpy import zeros`.


def redirected(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, or a twin whose imports, and whose helpers', are substitutes."""
    twin: Callable[..., Any] = _Redirection(function).of(function)
    return twin


def _names_in(code: CodeType) -> set[str]:
    nested = (_names_in(x) for x in code.co_consts if isinstance(x, CodeType))
    return set(code.co_names).union(*nested)


def _contents(cell: CellType) -> Any:
    with contextlib.suppress(ValueError):
        return cell.cell_contents


def _is_users_module(value: Any) -> bool:
    return isinstance(value, ModuleType) and not is_library(value.__name__)


def _references(value: Any) -> list[Any]:
    """What a call of `value` may go on to call."""
    if type(value) is MethodType:
        return [value.__func__]
    if type(value) is functools.partial:
        return [value.func]
    if type(value) is not FunctionType:
        return []
    found = list(map(_contents, value.__closure__ or ()))
    if not is_library(value.__globals__.get("__name__", "")):
        names = _names_in(value.__code__)
        found += map(value.__globals__.get, names)
        for module in {id(x): x for x in found if _is_users_module(x)}.values():
            found += map(vars(module).get, names)
    return found


class _Redirection:
    def __init__(self, root: Any) -> None:
        self._twins: dict[int, Any] = {
            id(original): _substitute(module, name, original)
            for module, names in _NAMES.items()
            for name in names
            if callable(original := vars(sys.modules.get(module, sys)).get(name))
            and not isinstance(original, type)
        }
        callers: dict[int, list[Any]] = {id(root): []}
        queue = [root]
        for caller in queue:
            for callee in filter(callable, _references(caller)):
                if id(callee) not in callers and len(queue) < _MAX_FUNCTIONS:
                    queue.append(callee)
                callers.setdefault(id(callee), []).append(caller)
        # Those that lead to a substitute, kept alive so that their ids stay theirs.
        self._affected: dict[int, Any] = {}
        pending = [x for key in self._twins for x in callers.get(key, ())]
        for caller in pending:
            if id(caller) not in self._affected:
                self._affected[id(caller)] = caller
                pending += callers[id(caller)]

    def of(self, value: Any) -> Any:
        if id(value) in self._twins:
            return self._twins[id(value)]
        if id(value) not in self._affected:
            is_holder = _is_users_module(
                value
            ) and not self._affected.keys().isdisjoint(map(id, vars(value).values()))
            return _Module(value, self) if is_holder else value
        if type(value) is MethodType:
            return MethodType(self.of(value.__func__), value.__self__)
        if type(value) is functools.partial:
            return functools.partial(self.of(value.func), *value.args, **value.keywords)
        return self._copy(value)

    def _copy(self, function: FunctionType) -> FunctionType:
        code = function.__code__
        # Its stores would go to the twin's variables.
        if mentions_of(code).stores_variable or "globals" in _names_in(code):
            return function
        cells = function.__closure__ or ()
        twins = tuple(
            CellType() if self._is_changed(_contents(cell)) else cell for cell in cells
        )
        variables = _Globals(function.__globals__, self)
        twin = FunctionType(code, variables, None, function.__defaults__, twins)
        twin.__kwdefaults__, twin.__dict__ = function.__kwdefaults__, vars(function)
        self._twins[id(function)] = twin
        for cell, copy in zip(cells, twins, strict=True):
            if copy is not cell:
                copy.cell_contents = self.of(cell.cell_contents)
        return twin

    def _is_changed(self, value: Any) -> bool:
        return id(value) in self._twins or id(value) in self._affected


class _Globals(dict[str, Any]):
    def __init__(self, variables: dict[str, Any], redirection: _Redirection) -> None:
        # The interpreter reads these without asking `__missing__`.
        super().__init__({k: x for k, x in variables.items() if k.startswith("__")})
        self._variables, self._redirection = variables, redirection

    def __missing__(self, name: str) -> Any:
        # A function that the twin defines may run in another thread, or later.
        value = self._variables[name]
        return self._redirection.of(value) if running.get() else value


class _Module:
    def __init__(self, module: ModuleType, redirection: _Redirection) -> None:
        self.__module, self.__redirection = module, redirection

    def __getattr__(self, name: str) -> Any:
        return self.__redirection.of(getattr(self.__module, name))
