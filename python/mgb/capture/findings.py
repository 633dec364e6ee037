"""What a walk over a function's state has found, and what it has yet to visit."""

import functools
import operator
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .. import _core
from ..layout import Array
from .bytecode import Mentions

MISSING = object()


class StandIn:
    """What a trace has in place of an argument."""

    __slots__ = ()

    def _real_array(self) -> Array | None:
        """The array that it goes on as after the trace, if its elements are known."""
        return None


def is_traced_array(value: Any) -> bool:
    is_stand_in = issubclass(type(value), StandIn)
    is_array = is_stand_in and hasattr(type(value), "__array_namespace__")
    return is_array and value._real_array() is None


class Reference(NamedTuple):
    value: Any
    path: str  # For messages.
    name: str | None = None  # Of the variable or attribute, if code must name it.


class Binding(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], None]
    value: Any


@dataclass(eq=False)
class CapturedArray:
    array: Array
    path: str
    names: set[str | None] = field(default_factory=set)  # Of all references to it.


@dataclass
class Findings:
    guards: _core.Guards = field(default_factory=_core.Guards)
    doubts: list[str] = field(default_factory=list)  # What guards cannot show.
    arrays: dict[int, CapturedArray] = field(default_factory=dict)  # By id.
    code: list[Mentions] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)  # Where traced arrays are kept.
    floats: set[float] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    literals: set[object] = field(default_factory=set)
    # Whether a stand-in for a number could be told from one, or outlive the trace.
    needs_real_numbers: bool = False
    # Whether code can use attributes that it does not name.
    is_reflective: bool = False
    # Whether it can make instances of any class it meets.
    is_constructive: bool = False
    # How to read and write each variable, attribute and item, and its value now.
    bindings: list[Binding] = field(default_factory=list)
    foreign_views: list[Array] = field(default_factory=list)
    pending: deque[Reference] = field(default_factory=deque)
    _watched_items: set[tuple[int, str]] = field(default_factory=set)

    def reach(self, value: Any, path: str, name: str | None = None) -> None:
        self.pending.append(Reference(value, path, name))

    def doubt(self, path: str, reason: str) -> None:
        self.doubts.append(f"`{path}` {reason}")

    def read_item(self, mapping: dict[str, Any], key: str) -> Any:
        if (id(mapping), key) not in self._watched_items:
            self._watched_items.add((id(mapping), key))
            self.guards.watch_item(mapping, key)
        return self.bind_item(mapping, key)

    def bind_item(self, container: Any, key: Any) -> Any:
        """Reads an item that some guard already covers."""
        kind = dict if isinstance(container, dict) else type(container)
        if kind is dict and not dict.__contains__(container, key):
            return MISSING
        read = functools.partial(kind.__getitem__, container, key)
        return self._bind(read, functools.partial(operator.setitem, container, key))

    def read_slot(self, descriptor: Any, owner: Any) -> Any:
        self.guards.watch_slot(descriptor, owner)
        read, write = (
            functools.partial(x, owner)
            for x in (descriptor.__get__, descriptor.__set__)
        )
        try:
            return self._bind(read, write)
        except (AttributeError, ValueError):
            return MISSING

    def _bind(self, read: Callable[[], Any], write: Callable[[Any], None]) -> Any:
        self.bindings.append(Binding(read, write, read()))
        return self.bindings[-1].value
