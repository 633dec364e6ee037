"""The attributes of the instances, classes and modules that code can hold.

Which object a line of code gets is unknown, so every name that any reachable code uses
as an attribute is followed on all of them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from types import GetSetDescriptorType, MemberDescriptorType, ModuleType
from typing import Any

from . import knowledge
from .findings import Findings


@dataclass
class _Namespace:
    owner: Any
    path: str
    entries: Any
    is_open: bool = False  # Whether all of its attributes are followed.
    followed: set[Any] = field(default_factory=set)

    def claim(self, keys: Iterable[Any]) -> list[Any]:
        """Those of `keys` that have not been followed, and now are."""
        fresh = sorted(set(keys) - self.followed, key=str)
        self.followed.update(fresh)
        return fresh


@dataclass
class _Class(_Namespace):
    instances: list[tuple[Any, str]] = field(default_factory=list)
    is_constructed: bool = False


class Attributes:
    def __init__(self, findings: Findings) -> None:
        self.names = set(knowledge.PROTOCOL_ATTRIBUTES)
        self._found = findings
        self._dicts: list[_Namespace] = []
        self._modules: list[_Namespace] = []
        self._classes: dict[type, _Class] = {}

    def add_dict(self, owner: Any, path: str, entries: dict[str, Any]) -> None:
        # A library's methods are not looked into, and may read anything of their own.
        bases = [x for x in type(owner).__mro__ if x in self._classes]
        is_open = any(
            knowledge.is_library(x)
            and x.__module__ not in ("abc", "argparse", "logging", "typing")
            for x in bases
        )
        self._dicts.append(_Namespace(owner, path, entries, is_open))

    def add_module(self, module: ModuleType, path: str) -> None:
        self._modules.append(_Namespace(module, path, vars(module)))

    def add_class(self, cls: type) -> None:
        """For a class that code can call."""
        for namespace in self._lineage(cls) + self._lineage(type(cls)):
            namespace.is_constructed = True

    def add_instance(self, value: Any, path: str) -> None:
        found, lineage = self._found, self._lineage(type(value))
        for namespace in lineage:
            namespace.instances.append((value, path))
        if lineage:
            found.guards.watch_slot(vars(object)["__class__"], value)
        slots = [
            vars(x)["__dict__"] for x in type(value).__mro__ if "__dict__" in vars(x)
        ]
        if slots and type(slots[0]) in (GetSetDescriptorType, MemberDescriptorType):
            self.add_dict(value, path, found.read_slot(slots[0], value))
        elif slots:
            found.doubt(path, "hides its attributes")

    def read_export(self, module: ModuleType, name: str, path: str) -> Any:
        entries = vars(module)
        if name not in entries and "__getattr__" in entries:
            if not knowledge.is_library_module(module.__name__):
                self._found.reach(self._found.read_item(entries, "__getattr__"), path)
            elif name in dir(module):
                return getattr(module, name)  # A submodule that loads on first use.
        return self._found.read_item(entries, name)

    def follow(self) -> None:
        """Goes on to the attributes that the code seen so far can use."""
        found = self._found
        found.is_reflective |= bool(self.names & knowledge.REFLECTIVE_ATTRIBUTES)
        if self.names & {"format", "format_map"}:
            self.names.add("__repr__")
            found.is_reflective |= any(
                map(knowledge.REFLECTIVE_FORMAT.search, self._strings())
            )
        found.is_constructive |= "__class__" in self.names
        for namespace in self._dicts:
            self._follow_dict(namespace)
        for namespace in self._modules:
            self._follow_module(namespace)
        for cls in self._classes.values():
            self._follow_class(cls)

    def finish(self) -> None:
        for namespace in self._dicts:
            is_record = isinstance(namespace.owner, knowledge.RECORDS)
            keys = None if is_record else namespace.followed
            self._found.guards.watch_dict(namespace.entries, keys)
        for name in sorted(self.names & knowledge.UNGUARDED_ATTRIBUTES):
            self._found.doubt(name, "leads to state that cannot be seen")

    def _strings(self) -> set[str]:
        return self._found.strings | {x for x in self._found.literals if type(x) is str}

    def _lineage(self, cls: type) -> list[_Class]:
        """`cls` and its bases, as far as they can change."""
        bases = [x for x in cls.__mro__ if not knowledge.is_written_in_c(x)]
        for base in bases:
            if base not in self._classes:
                self._classes[base] = _Class(base, base.__name__, vars(base))
                self._found.guards.watch_class(base)
        return [self._classes[base] for base in bases]

    def _follow_dict(self, namespace: _Namespace) -> None:
        keys = namespace.entries.keys()
        is_open = namespace.is_open or self._found.is_reflective
        for name in namespace.claim(keys if is_open else keys & self.names):
            path = f"{namespace.path}.{name}"
            value = self._found.bind_item(namespace.entries, name)
            self._found.reach(value, path, None if is_open else name)

    def _follow_module(self, namespace: _Namespace) -> None:
        found, names = self._found, self.names
        if found.is_reflective and knowledge.is_library_module(
            namespace.owner.__name__
        ):
            names = names | self._strings()
        elif found.is_reflective:
            names = names | {x for x in namespace.entries if not x.startswith("__")}
            if not namespace.is_open:
                namespace.is_open = True
                found.guards.watch_dict(namespace.entries, set())
        for name in namespace.claim(names):
            value = self.read_export(namespace.owner, name, namespace.path)
            found.reach(value, f"{namespace.path}.{name}", name)

    def _follow_class(self, cls: _Class) -> None:
        found, is_library = self._found, knowledge.is_library(cls.owner)
        for name, entry in cls.entries.items():
            is_used = self._can_use(cls, name)
            if type(entry) is MemberDescriptorType and (is_library or is_used):
                for instance, path in cls.instances:
                    if cls.claim([(name, id(instance))]):
                        value = found.read_slot(entry, instance)
                        found.reach(
                            value, f"{path}.{name}", None if is_library else name
                        )
            elif is_used and not is_library and cls.claim([name]):
                found.reach(entry, f"{cls.path}.{name}", name)

    def _can_use(self, cls: _Class, name: str) -> bool:
        if name in ("__dict__", "__weakref__"):
            return False
        if name in self.names:
            return True
        if name in knowledge.DORMANT:
            is_constructed = cls.is_constructed or self._found.is_constructive
            return is_constructed and name in knowledge.CONSTRUCTORS
        if name.startswith("__") and name.endswith("__"):
            entry = cls.entries[name]
            return hasattr(type(entry), "__get__") or callable(entry)
        return self._found.is_reflective
