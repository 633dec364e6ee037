"""Visits all that a function can reach, and guards it or says why it cannot.

Globals and cells are followed by name. Any object that code holds may be asked for any
attribute that any reachable code names, so those are followed on all of them. What is
not known to be harmless is a doubt.
"""

import contextlib
import importlib.util
import logging
import sys
from collections import defaultdict, deque
from dataclasses import dataclass, field
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    GetSetDescriptorType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

import numpy as np

from .. import _core
from ..layout import Array
from . import knowledge
from .bytecode import Chain, mentions_of

# Past these, checking costs more than tracing, or holds too much memory.
_MAX_OBJECTS = 20_000
_MAX_GUARDED_BYTES = 16 << 20

_MISSING = object()


class StandIn:
    """What a trace has in place of an argument."""

    __slots__ = ()


@dataclass
class Findings:
    guards: _core.Guards = field(default_factory=_core.Guards)
    arrays: list[Array] = field(default_factory=list)
    guarded_bytes: int = 0
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)  # Where traced arrays are kept.
    floats: set[float] = field(default_factory=set)
    literals: set[object] = field(default_factory=set)
    needs_real_numbers: bool = False


@dataclass
class _Namespace:
    """The attributes of an instance, a class or a module."""

    owner: Any
    path: str
    entries: Any
    instances: list[tuple[Any, str]] = field(default_factory=list)  # Of a class.
    is_constructed: bool = False
    is_exposed: bool = False  # Whether a library may read any of them.
    followed: set[Any] = field(default_factory=set)


class Walker:
    def __init__(self, roots: list[Any]) -> None:
        self.findings = Findings()
        self._guards = self.findings.guards
        self._pending = deque(
            (
                x,
                getattr(x, "__name__", type(x).__name__)
                if knowledge.is_routine(x)
                else type(x).__name__,
            )
            for x in roots
        )
        self._seen: dict[int, Any] = {}
        self._watched_items: set[tuple[int, str]] = set()
        self._instances: list[_Namespace] = []
        self._modules: list[_Namespace] = []
        self._classes: dict[type, _Namespace] = {}
        self._names: set[str] = set()
        self._strings: set[str] = set()
        self._is_reflective = self._is_constructive = self._has_container = False

        while self._pending and len(self._seen) <= _MAX_OBJECTS:
            self._visit(*self._pending.popleft())
            if not self._pending:
                self._follow_attributes()
        if self._pending:
            self.findings.doubts.append(
                f"the function can reach over {_MAX_OBJECTS} objects"
            )
        for namespace in self._instances:
            self._guards.watch_dict(namespace.entries, namespace.followed)
        if self._has_container and self._names & knowledge.STORING_METHODS:
            self.findings.needs_real_numbers = True

    def _doubt(self, path: str, reason: str) -> None:
        self.findings.doubts.append(f"`{path}` {reason}")

    def _visit(self, value: Any, path: str) -> None:
        kind = type(value)
        if kind in knowledge.ATOMS or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if issubclass(kind, StandIn):
            if not isinstance(value, int | float | np.generic) or hasattr(
                kind, "shape"
            ):
                self.findings.stand_ins.append(f"`{path}`")
        elif kind is str:
            self._strings.add(value)
        elif kind is float or (issubclass(kind, np.floating)):
            self.findings.floats.add(value)
        elif _core.is_number(value) or issubclass(
            kind, np.number | np.dtype | logging.Logger
        ):
            pass
        elif kind in knowledge.WRAPPERS:
            self._visit_wrapper(value, path)
        elif kind is np.ufunc:
            if knowledge.calls_python(value):
                self._doubt(path, "calls Python code that cannot be seen")
        elif issubclass(kind, _core.Dispatcher):
            self._pending.append((getattr(value, "__wrapped__", None), path))
        elif issubclass(kind, ModuleType):
            self._modules.append(_Namespace(value, path, vars(value)))
        elif knowledge.is_routine(value):
            self._visit_routine(value, path)
        else:
            self._visit_instance(value, path)

    def _visit_wrapper(self, wrapper: Any, path: str) -> None:
        self._is_constructive |= type(wrapper) is classmethod
        parts = knowledge.WRAPPERS[type(wrapper)]
        self._pending.extend((getattr(wrapper, name), path) for name in parts)

    def _visit_routine(self, routine: Any, path: str) -> None:
        self._is_reflective |= any(routine is x for x in knowledge.REFLECTIVE)
        self._is_constructive |= any(routine is x for x in knowledge.CONSTRUCTIVE)
        self.findings.needs_real_numbers |= routine is type or routine is setattr
        home = knowledge.home_of(routine)
        owner = routine.__self__ if type(routine) is BuiltinFunctionType else None
        if owner is not None and not isinstance(owner, ModuleType):
            self._names.add(routine.__name__)
            self._pending.append((owner, path))
        elif knowledge.is_impure(routine):
            self._doubt(path, "may give another answer each time")
        elif knowledge.is_library_module(home):
            # A library's decorator may hide the user's function.
            is_export = (
                getattr(sys.modules.get(home), routine.__name__, None) is routine
            )
            if type(routine) is FunctionType and not is_export:
                for cell in routine.__closure__ or ():
                    self._follow_cell(cell, (path,))
        elif type(routine) is FunctionType:
            self._visit_function(routine, path)
        elif isinstance(routine, type) and not knowledge.is_written_in_c(routine):
            for namespace in self._class_namespaces(routine) + self._class_namespaces(
                type(routine)
            ):
                namespace.is_constructed = True
        else:
            self._doubt(path, "is compiled code, which may read anything")

    def _visit_function(self, function: FunctionType, path: str) -> None:
        code, found = function.__code__, self.findings
        mentions = mentions_of(code)
        self._guards.watch_function(function)
        self._instances.append(_Namespace(function, path, vars(function)))
        # Defaults are as good as literals.
        defaults = function.__defaults__ or ()
        found.literals |= mentions.constants | {x for x in defaults if type(x) is float}
        self._pending.extend(
            (x, f"a default of {path}") for x in defaults if type(x) is not float
        )
        self._pending.append((function.__kwdefaults__, f"a default of {path}"))

        # A dataclass's own methods compare classes, but make no instances.
        is_generated = code.co_filename == "<string>" and code.co_name.startswith("__")
        self._names |= mentions.attributes - ({"__class__"} if is_generated else set())
        self._is_reflective |= mentions.matches_class
        found.needs_real_numbers |= mentions.stores_variable
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for chain in sorted(mentions.free):
            self._follow_cell(cells[chain[0]], chain)
        for chain in sorted(mentions.globals):
            value = self._read_item(function.__globals__, chain[0])
            if value is _MISSING:
                value = self._read_item(function.__builtins__, chain[0])
            self._follow_chain(value, chain)
        for name in mentions.imports:
            with contextlib.suppress(ImportError):
                name = importlib.util.resolve_name(
                    name, function.__globals__.get("__package__")
                )
            for module in {name, name.partition(".")[0]}:
                self._pending.append((self._read_item(sys.modules, module), module))

    def _read_item(self, mapping: dict[str, Any], key: str) -> Any:
        if (id(mapping), key) not in self._watched_items:
            self._watched_items.add((id(mapping), key))
            self._guards.watch_item(mapping, key)
        return mapping.get(key, _MISSING)

    def _read_slot(self, descriptor: Any, owner: Any) -> Any:
        self._guards.watch_slot(descriptor, owner)
        try:
            return descriptor.__get__(owner)
        except (AttributeError, ValueError):
            return _MISSING

    def _read_export(self, module: ModuleType, name: str, path: str) -> Any:
        if name not in vars(module) and "__getattr__" in vars(module):
            if not knowledge.is_library_module(module.__name__):
                self._pending.append(
                    (self._read_item(vars(module), "__getattr__"), path)
                )
            elif name in dir(module):
                return getattr(module, name)  # A submodule that loads on first use.
        return self._read_item(vars(module), name)

    def _follow_cell(self, cell: CellType, chain: Chain) -> None:
        self._follow_chain(
            self._read_slot(vars(CellType)["cell_contents"], cell), chain
        )

    def _follow_chain(self, value: Any, chain: Chain) -> None:
        """A module that is only looked into is not held, so its other names are safe."""
        length, is_constant = 1, False
        while type(value) is ModuleType and length < len(chain):
            is_constant = knowledge.is_library_module(value.__name__)
            value = self._read_export(value, chain[length], ".".join(chain[:length]))
            length += 1
        self._names.update(chain[length:])
        if is_constant and type(value) is float:
            self.findings.literals.add(value)
        else:
            self._pending.append((value, ".".join(chain[:length])))

    def _class_namespaces(self, cls: type) -> list[_Namespace]:
        """Those of `cls` and its bases, as far as they can change."""
        bases = [x for x in cls.__mro__ if not knowledge.is_written_in_c(x)]
        for base in bases:
            if base not in self._classes:
                self._classes[base] = _Namespace(base, base.__name__, vars(base))
                self._guards.watch_class(base)
        return [self._classes[base] for base in bases]

    def _visit_instance(self, value: Any, path: str) -> None:
        kind = type(value)
        if any(
            knowledge.is_written_in_c(x) and x not in knowledge.TRANSPARENT
            for x in kind.__mro__
        ):
            self._doubt(path, f"is a {kind.__name__}, whose state cannot be seen")
            return
        classes = self._class_namespaces(kind)
        for namespace in classes:
            namespace.instances.append((value, path))
        if classes:
            self._guards.watch_slot(vars(object)["__class__"], value)
        if slot := next(
            (vars(x)["__dict__"] for x in kind.__mro__ if "__dict__" in vars(x)), None
        ):
            if type(slot) not in (GetSetDescriptorType, MemberDescriptorType):
                self._doubt(path, "hides its attributes")
                return
            homes = {x.owner.__module__ for x in classes} - {"abc", "typing"}
            is_exposed = any(map(knowledge.is_library_module, homes))
            self._instances.append(
                _Namespace(
                    value, path, self._read_slot(slot, value), is_exposed=is_exposed
                )
            )
        self._visit_contents(value, path)

    def _visit_contents(self, value: Any, path: str) -> None:
        if isinstance(value, np.ndarray):
            self._visit_array(value, path)
            return
        if not isinstance(value, (dict, tuple, frozenset, *knowledge.SEQUENCES)):
            return
        if len(value) > _MAX_OBJECTS:
            self._doubt(path, f"has over {_MAX_OBJECTS} items")
            return
        self._has_container |= not isinstance(value, tuple | frozenset)
        if isinstance(value, knowledge.SEQUENCES):
            self._guards.watch_elements(value)
        if isinstance(value, defaultdict):
            self._pending.append(
                (self._read_slot(vars(defaultdict)["default_factory"], value), path)
            )
        if isinstance(value, dict):
            self._guards.watch_dict(value, None)
            for key, item in dict.items(value):
                self._pending += (key, f"a key of {path}"), (item, f"{path}[{key!r}]")
        else:
            self._pending.extend((item, f"{path}[{i}]") for i, item in enumerate(value))

    def _visit_array(self, array: Array, path: str) -> None:
        found = self.findings
        found.arrays.append(array)
        low, high = np.lib.array_utils.byte_bounds(array)
        is_guarded = found.guarded_bytes + high - low <= _MAX_GUARDED_BYTES
        self._guards.watch_array(array, is_guarded)
        if array.dtype.hasobject:
            self._doubt(path, "is an array of objects")
        elif is_guarded:
            found.guarded_bytes += high - low
            found.notes.append(
                f"the {high - low:,} bytes of `{path}` are compared on each call"
            )
        else:
            self._doubt(path, "is too large to compare; pass it as an argument")

    def _follow_attributes(self) -> None:
        """Goes on to the attributes that the code seen so far can name."""
        self._is_reflective |= bool(self._names & knowledge.REFLECTIVE_ATTRIBUTES)
        self._is_constructive |= "__class__" in self._names
        if "__array_namespace__" in self._names and id(np) not in self._seen:
            self._pending.append((np, "numpy"))
        for namespace in self._instances:
            is_open = self._is_reflective or namespace.is_exposed
            for name in _unfollowed(
                namespace, namespace.entries if is_open else self._names
            ):
                if name in namespace.entries:
                    self._pending.append(
                        (namespace.entries[name], f"{namespace.path}.{name}")
                    )
        for namespace in self._modules:
            self._follow_module(namespace)
        for namespace in self._classes.values():
            self._follow_class(namespace)

    def _follow_module(self, namespace: _Namespace) -> None:
        names = self._names
        if self._is_reflective and knowledge.is_library_module(
            namespace.owner.__name__
        ):
            names = (
                names
                | self._strings
                | {x for x in self.findings.literals if type(x) is str}
            )
        elif self._is_reflective:
            names = names | {x for x in namespace.entries if not x.startswith("__")}
            namespace.is_exposed or self._guards.watch_dict(namespace.entries, set())
            namespace.is_exposed = True
        for name in _unfollowed(namespace, names):
            value = self._read_export(namespace.owner, name, namespace.path)
            self._pending.append((value, f"{namespace.path}.{name}"))

    def _follow_class(self, namespace: _Namespace) -> None:
        is_library = knowledge.is_library_module(namespace.owner.__module__)
        for name, entry in namespace.entries.items():
            if type(entry) is MemberDescriptorType:
                for instance, path in namespace.instances:
                    if (is_library or self._can_use(namespace, name)) and _unfollowed(
                        namespace, [(name, id(instance))]
                    ):
                        self._pending.append(
                            (self._read_slot(entry, instance), f"{path}.{name}")
                        )
            elif (
                not is_library
                and self._can_use(namespace, name)
                and _unfollowed(namespace, [name])
            ):
                if type(entry) is not GetSetDescriptorType or name not in (
                    "__dict__",
                    "__weakref__",
                ):
                    self._pending.append((entry, f"{namespace.path}.{name}"))

    def _can_use(self, namespace: _Namespace, name: str) -> bool:
        if name in self._names:
            return True
        if name in knowledge.DORMANT:
            return name in knowledge.CONSTRUCTORS and (
                namespace.is_constructed or self._is_constructive
            )
        if name.startswith("__") and name.endswith("__"):
            return hasattr(type(namespace.entries[name]), "__get__") or callable(
                namespace.entries[name]
            )
        return self._is_reflective


def _unfollowed(namespace: _Namespace, names: Any) -> list[Any]:
    fresh = sorted(set(names) - namespace.followed, key=str)
    namespace.followed.update(fresh)
    return fresh
