"""External functions: their prototypes and implementations. See docs/external.md."""

import contextvars
import ctypes
import functools
import os
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from . import _core
from .callbacks import ENTRY, address_of, as_entry
from .dtypes import dtype_named
from .function import jit
from .tracing.externals import Parameter, find_trace, trace_external

_NAME = r"[A-Za-z_]\w*"
_TYPE = r"tensor<(?:(?:\?|\d+)x)*([a-z]+\d+)>|([a-z]+\d+)"
_TYPES = rf"\s*(?:(?:{_TYPE})\s*(?:,\s*(?:{_TYPE})\s*)*)?"
_FUNCTION_TYPE = rf"\((?P<inputs>{_TYPES})\)\s*->\s*(?:{_TYPE}|\({_TYPES}\))"
_SHAPE = r"\s*\((?:[\w ,+*-]|\([\w +*-]*\))*\)\s*"
_SHAPE_RULE = rf"(?:{_SHAPE}(?:,{_SHAPE})*)?\s*->{_SHAPE}(?:,{_SHAPE})*"

# Compiled code may call these for as long as the process lives.
_callees: list[object] = []


@dataclass(frozen=True)
class Extern:
    """A prototype, as `mgb.extern` states it. Call it on arrays, traced or not.

    `type` is as in IR, such as "(f32, i32) -> f32". `shapes` is a tensor function's
    rule, such as "(m, k), (k, n) -> (m, n)".
    """

    name: str
    type: str
    _: KW_ONLY
    shapes: str | None = None
    strided: bool = False
    cost: int | None = None

    def __post_init__(self) -> None:
        for text, pattern, what in (
            (self.name, _NAME, "a C identifier"),
            (self.type, _FUNCTION_TYPE, "a function type of elements and tensors"),
            (self.shapes or "-> ()", _SHAPE_RULE, "a shape rule"),
        ):
            if not re.fullmatch(pattern, text, re.ASCII):
                raise ValueError(f"{text!r} is not {what}")

    @property
    def declaration(self) -> str:
        """The op that declares it in IR."""
        words = [f"mgb.extern @{self.name}{self.type}"]
        if self.shapes:
            names = dict.fromkeys(re.findall(rf"\b{_NAME}", self.shapes))
            extents = [x for x in names if x not in ("floordiv", "ceildiv", "mod")]
            words.append(f"shapes [{', '.join(extents)}] {self.shapes}")
        if self.strided:
            words.append("strided")
        if self.cost is not None:
            words.append(f"cost {self.cost:d}")
        return " ".join(words)

    def __call__(self, *args: Any) -> Any:
        inputs, _, results = self.type.partition("->")
        parameters = [
            Parameter(dtype_named(element or scalar), is_tensor=bool(element))
            for element, scalar in re.findall(_TYPE, inputs)
        ]
        if len(args) != len(parameters):
            raise TypeError(
                f"@{self.name}{self.type} takes {len(parameters)} arguments, "
                f"but was given {len(args)}"
            )
        if trace := find_trace(args):
            tensor_results = results.count("tensor")
            return trace_external(
                trace, self.name, self.declaration, parameters, tensor_results, args
            )
        if not args:
            raise TypeError(f"@{self.name} has no argument that could be traced")
        # A bool is never traced. A new context lets this run during another trace.
        args = tuple(np.array(x) if type(x) in (bool, list) else x for x in args)
        return contextvars.Context().run(_compile_alone(self), *args)


@functools.lru_cache(maxsize=256)
def _compile_alone(function: Extern) -> Callable[..., Any]:
    return jit(lambda *args: function(*args), pure=True)


def _signature_of(pointer: Any) -> str | None:
    """What a ctypes function says of its own type, as the table spells it."""
    if not pointer.argtypes:
        return None
    if all(x is ctypes.c_void_p or hasattr(x, "contents") for x in pointer.argtypes):
        return "tensors"
    *inputs, result = (
        _core.type_name(np.dtype(x)) if x else "()"
        for x in (*pointer.argtypes, pointer.restype)
    )
    return f"({', '.join(inputs)}) -> {result}"


def register_extern(
    name: str,
    function: Callable[..., Any] | int | None = None,
    /,
    *,
    backend: str = "host",
    symbol: str | None = None,
    library: str | os.PathLike[str] | None = None,
    source: str | None = None,
    lanes: int = 0,
) -> None:
    """Gives the external function `name` an implementation on one backend.

    `function` is a ctypes function, an address, or a Python function that fills a
    tensor function's outputs. Without it, `symbol` is found in `library`, defined by
    `source`, or else is one that the process or the device has.
    """
    address, signature = 0, None
    if isinstance(function, int):
        address = function
    elif function is not None:
        if not callable(function):
            raise TypeError(f"cannot call a {type(function).__name__}")
        # Every ctypes function has this base, which has no public name.
        is_compiled = isinstance(function, ENTRY.__bases__)
        pointer: Any = function if is_compiled else as_entry(function)
        address = address_of(pointer)
        signature = None if lanes else _signature_of(pointer)
        _callees.append(pointer)
    if function is not None and not address:
        raise ValueError(f"the address of @{name} is null")
    path = None if library is None else os.fspath(library)
    _core.register_external(
        name, backend, address, symbol, path, source, lanes, signature
    )


def unregister_extern(name: str) -> None:
    """Forgets the implementations of `name`. What is compiled still calls them."""
    _core.unregister_external(name)
    _compile_alone.cache_clear()
