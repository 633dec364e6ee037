"""Visits all that a function can reach, and guards it or says why it cannot.

Whatever is not known to be harmless is a doubt.
"""

import contextlib
import functools
import importlib.util
import logging
import sys
from collections import defaultdict
from types import BuiltinFunctionType, CellType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np

from .. import _core
from ..foreign import Adapter
from . import knowledge
from .attributes import Attributes
from .bytecode import Chain, mentions_of
from .findings import MISSING, CapturedArray, Findings, StandIn, is_traced_array

# Past this, checking costs more than tracing.
_MAX_OBJECTS = 20_000
# After a doubt, the walk is of use only for finding the arrays nearby.
_MAX_OBJECTS_IN_DOUBT = 2_000


def walk(roots: list[Any]) -> Findings:
    return _Walker().run(roots)


class _Walker:
    def __init__(self) -> None:
        self._found = Findings()
        self._attributes = Attributes(self._found)
        self._seen: dict[int, Any] = {}
        self._has_container = False

    def run(self, roots: list[Any]) -> Findings:
        found, names = self._found, self._attributes.names
        for root in roots:
            is_named = knowledge.is_routine(root)
            found.reach(
                root, root.__name__ if is_named else f"{type(root).__name__}(...)"
            )
        while found.pending:
            if len(self._seen) > (
                _MAX_OBJECTS_IN_DOUBT if found.doubts else _MAX_OBJECTS
            ):
                found.doubts.append("the function can reach too many objects")
                break
            reference = found.pending.popleft()
            try:
                self._step(*reference)
            except Exception as error:  # Looking at an object may run its code.
                found.doubt(reference.path, f"cannot be inspected: {error!r}")
        self._attributes.finish()
        for captured in found.arrays.values():
            if "base" in names and captured.array.base is not None:
                found.doubt(f"{captured.path}.base", "is not guarded")
        found.needs_real_numbers |= self._has_container and bool(
            names & knowledge.STORING_METHODS
        )
        return found

    def _step(self, value: Any, path: str, name: str | None) -> None:
        found = self._found
        if type(value) not in knowledge.ATOMS and id(value) not in self._seen:
            self._seen[id(value)] = value
            self._visit(value, path)
        if name in knowledge.ADDRESS_ATTRIBUTES and value is not MISSING:
            found.doubt(path, "gives memory that cannot be seen")
        if id(value) in found.arrays:
            found.arrays[id(value)].names.add(name)
        if not found.pending:
            self._attributes.follow()

    def _visit(self, value: Any, path: str) -> None:
        found, kind = self._found, type(value)
        if issubclass(kind, StandIn):
            if is_traced_array(value):
                found.stand_ins.append(path)
            elif (array := value._real_array()) is not None:
                found.reach(array, path)
        elif kind is str:
            found.strings.add(value)
        elif kind is float or issubclass(kind, np.floating):
            found.floats.add(value)
        elif _core.is_number(value) or issubclass(kind, np.dtype):
            pass
        elif issubclass(kind, logging.Logger):
            self._attributes.add_dict(value, path, vars(value))
        elif kind in knowledge.WRAPPERS:
            found.is_constructive |= kind is classmethod
            for name in knowledge.WRAPPERS[kind]:
                found.reach(getattr(value, name), path)
            if kind is functools.partial:
                self._attributes.add_dict(value, path, vars(value))
        elif kind is np.ufunc:
            if knowledge.calls_python(value):
                found.doubt(path, "calls Python code that cannot be seen")
        elif issubclass(kind, _core.Dispatcher):
            found.reach(getattr(value, "__wrapped__", None), path)
            self._attributes.add_dict(value, path, vars(value))
        elif issubclass(kind, ModuleType):
            self._attributes.add_module(value, path)
        elif knowledge.is_routine(value):
            self._visit_routine(value, path)
        elif hasattr(kind, "__dlpack__") and not issubclass(kind, np.ndarray):
            found.doubt(path, f"is a {kind.__name__}; pass it as an argument")
            with contextlib.suppress(TypeError):
                found.foreign_views.append(Adapter().view(value))
        elif knowledge.is_opaque(kind):
            found.doubt(path, f"is a {kind.__name__}, whose state cannot be seen")
        else:
            self._attributes.add_instance(value, path)
            self._visit_contents(value, path)

    def _visit_routine(self, routine: Any, path: str) -> None:
        found = self._found
        found.is_reflective |= any(routine is x for x in knowledge.REFLECTIVE)
        found.is_constructive |= any(routine is x for x in knowledge.CONSTRUCTIVE)
        found.needs_real_numbers |= routine is type or routine is setattr
        if any(routine is x for x in (str, repr, format)):
            self._attributes.names.add("__repr__")
        owner = routine.__self__ if type(routine) is BuiltinFunctionType else None
        if owner is not None and not isinstance(owner, ModuleType):
            self._attributes.names.add(routine.__name__)
            found.reach(owner, path)
        elif knowledge.is_impure(routine):
            found.doubt(path, "may give another answer each time")
        elif knowledge.is_library(routine):
            # A library's decorator may hide the user's function.
            if type(routine) is FunctionType and not knowledge.is_exported(routine):
                for cell in routine.__closure__ or ():
                    found.reach(self._read_cell(cell), path)
        elif type(routine) is FunctionType:
            self._visit_function(routine, path)
            self._visit_variables(routine)
        elif isinstance(routine, type) and not knowledge.is_written_in_c(routine):
            self._attributes.add_class(routine)
        else:
            found.doubt(path, "is compiled code, which may read anything")

    def _visit_function(self, function: FunctionType, path: str) -> None:
        found, code = self._found, function.__code__
        mentions = mentions_of(code)
        found.code.append(mentions)
        found.guards.watch_function(function)
        found.literals |= mentions.constants
        found.is_reflective |= mentions.matches_class
        found.needs_real_numbers |= mentions.stores_variable
        for default in (*(function.__defaults__ or ()), function.__kwdefaults__):
            if type(default) is float:
                found.literals.add(default)
            else:
                found.reach(default, f"a default of {path}")

        # A dataclass's own methods compare classes, but make no instances.
        is_generated = code.co_filename == "<string>" and code.co_name in (
            "__eq__",
            "__repr__",
        )
        self._attributes.names |= mentions.attributes - (
            {"__class__"} if is_generated else set()
        )
        self._attributes.add_dict(function, path, vars(function))
        if "__array_namespace__" in mentions.attributes:
            found.reach(np, "numpy")

    def _visit_variables(self, function: FunctionType) -> None:
        found, code = self._found, function.__code__
        mentions = mentions_of(code)
        cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        for chain in sorted(mentions.free):
            self._follow_chain(self._read_cell(cells[chain[0]]), chain)
        for chain in sorted(mentions.globals):
            value = found.read_item(function.__globals__, chain[0])
            if value is MISSING:
                value = found.read_item(cast(Any, function).__builtins__, chain[0])
            self._follow_chain(value, chain)
        for name in mentions.imports:
            with contextlib.suppress(ImportError):
                name = importlib.util.resolve_name(
                    name, function.__globals__.get("__package__")
                )
            for module in {name, name.partition(".")[0]}:
                found.reach(found.read_item(sys.modules, module), module)

    def _read_cell(self, cell: CellType) -> Any:
        return self._found.read_slot(vars(CellType)["cell_contents"], cell)

    def _follow_chain(self, value: Any, chain: Chain) -> None:
        """Code never holds a module that it only looks into, as in `np.exp`."""
        length, is_library = 1, False
        while issubclass(type(value), ModuleType) and length < len(chain):
            is_library = knowledge.is_library_module(value.__name__)
            value = self._attributes.read_export(
                value, chain[length], ".".join(chain[:length])
            )
            length += 1
        # NumPy's functions defer to methods of the same name.
        self._attributes.names.update(chain[length - is_library :])
        if is_library and type(value) is float:
            self._found.literals.add(value)
        else:
            self._found.reach(value, ".".join(chain[:length]), chain[length - 1])

    def _visit_contents(self, value: Any, path: str) -> None:
        found = self._found
        if isinstance(value, np.ndarray):
            found.arrays[id(value)] = CapturedArray(value, path)
            found.guards.watch_array(value)
            if value.dtype.hasobject:
                found.doubt(path, "is an array of objects")
        elif isinstance(value, (dict, tuple, frozenset, *knowledge.SEQUENCES)):
            if len(value) > _MAX_OBJECTS:
                found.doubt(path, f"has over {_MAX_OBJECTS} items")
            else:
                self._visit_items(value, path)

    def _visit_items(self, container: Any, path: str) -> None:
        found = self._found
        self._has_container |= not isinstance(container, tuple | frozenset)
        if isinstance(container, knowledge.SEQUENCES):
            found.guards.watch_elements(container)
        if isinstance(container, defaultdict):
            factory = vars(defaultdict)["default_factory"]
            found.reach(found.read_slot(factory, container), path)
        if isinstance(container, dict):
            found.guards.watch_dict(container, None)
            for key in list(dict.keys(container)):
                found.reach(key, f"a key of {path}")
                found.reach(found.bind_item(container, key), f"{path}[{key!r}]")
        else:
            for position, item in enumerate(list(container)):
                if type(container) is list:
                    found.bind_item(container, position)
                found.reach(item, f"{path}[{position}]")
