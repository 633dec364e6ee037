"""What is known, without looking inside, of Python's and NumPy's own objects."""

import argparse
import collections
import copy
import dataclasses
import functools
import operator
import re
import sys
import types
from typing import Any

import numpy as np


def _words(text: str) -> set[str]:
    return set(text.split())


# Packages whose functions and classes compute from their arguments alone...
_LIBRARIES = _words("""
    abc argparse bisect builtins cmath collections contextlib copy dataclasses enum
    functools itertools logging math mgb ml_dtypes numbers numpy operator re types
    typing warnings
""")
_SCIPY = ("scipy.special", "scipy._lib")
# ...apart from these.
_IMPURE = {
    "builtins": _words("__import__ eval exec globals id input open"),
    "numpy": _words("""
        datetime64 fromfile fromregex genfromtxt get_printoptions geterr load loadtxt
        memmap open_memmap
    """),
}

_COPIERS = (copy.copy, copy.deepcopy, dataclasses.replace)

# Functions that reach attributes which the code does not name.
REFLECTIVE: tuple[Any, ...] = (
    *(getattr, hasattr, setattr, vars, locals, dir),
    *(operator.attrgetter, operator.methodcaller),
    *(dataclasses.asdict, dataclasses.astuple, *_COPIERS),
)
REFLECTIVE_ATTRIBUTES = {"__dict__", "__getattribute__"}
# As in "{0.rate}".format(config).
REFLECTIVE_FORMAT = re.compile(r"\{[^}:!]*\.")

# Attributes that Python and NumPy look for on whatever they are given.
ADDRESS_ATTRIBUTES = {"__array_interface__", "__array_struct__"}
PROTOCOL_ATTRIBUTES = ADDRESS_ATTRIBUTES | _words("dtype keys ndim shape")

# Attributes that lead to state which the walk does not cover.
UNGUARDED_ATTRIBUTES = _words("""
    __closure__ __globals__ __subclasses__ getEffectiveLevel isEnabledFor
""")

# Classes that only hold attributes, and compare and print all of them.
RECORDS = (types.SimpleNamespace, argparse.Namespace)

# Functions through which code can make another instance of an object's class.
CONSTRUCTIVE: tuple[Any, ...] = (type, *_COPIERS)
CONSTRUCTORS = {"__new__", "__init__", "__post_init__", "__copy__", "__deepcopy__"}

# Special methods that merely using an instance in a computation does not run.
DORMANT = CONSTRUCTORS | _words("""
    __del__ __delattr__ __delitem__ __getnewargs__ __getstate__ __init_subclass__
    __reduce__ __reduce_ex__ __repr__ __set_name__ __setattr__ __setitem__ __setstate__
    __subclasshook__
""")

STORING_METHODS = _words(
    "__setitem__ add append appendleft extend insert setdefault update"
)

# Types that hold nothing that can change.
ATOMS: tuple[type, ...] = (
    *(types.NoneType, types.EllipsisType, types.NotImplementedType, object),
    *(bool, int, complex, bytes, range, re.Pattern, operator.itemgetter),
    *(types.CodeType, types.GenericAlias, types.UnionType),
    type(collections.namedtuple("Pair", "first").first),  # type: ignore[attr-defined]
    type(vars(collections.abc.Sized)["_abc_impl"]),
)

# Types that only pass calls on to these attributes.
WRAPPERS: dict[type, tuple[str, ...]] = {
    types.MethodType: ("__func__", "__self__"),
    types.MethodWrapperType: ("__self__",),
    types.MethodDescriptorType: ("__objclass__",),
    types.WrapperDescriptorType: ("__objclass__",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    slice: ("start", "stop", "step"),
    functools.partial: ("func", "args", "keywords"),
    functools.cached_property: ("func",),
}

SEQUENCES = (list, set, collections.deque, collections.OrderedDict)

# Classes written in C whose instances keep no state that guards cannot see.
_TRANSPARENT = {
    *(object, int, float, str, tuple, frozenset, dict, collections.defaultdict),
    *(types.SimpleNamespace, np.ndarray, *SEQUENCES),
}

_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_ARRAY_FUNCTION: type = type(np.sum)


def is_written_in_c(cls: type) -> bool:
    if cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE:
        return True
    # An extension's class may be mutable too.
    constructor = vars(cls).get("__new__")
    return (
        type(constructor) is types.BuiltinFunctionType and constructor.__self__ is cls
    ) or any(
        type(entry) in (types.MethodDescriptorType, types.WrapperDescriptorType)
        and entry.__objclass__ is cls
        for entry in vars(cls).values()
    )


def is_opaque(cls: type) -> bool:
    return any(is_written_in_c(x) and x not in _TRANSPARENT for x in cls.__mro__)


def is_library_module(name: str) -> bool:
    package = name.partition(".")[0].lstrip("_")
    return (package in _LIBRARIES or name.startswith(_SCIPY)) and not name.startswith(
        "numpy.random"
    )


def is_routine(value: Any) -> bool:
    return type(value) in (
        types.FunctionType,
        types.BuiltinFunctionType,
        _ARRAY_FUNCTION,
    ) or isinstance(value, type)


def _home_of(routine: Any) -> str:
    """Its module's name. `__module__` may have been copied from a wrapped function."""
    if type(routine) is types.FunctionType:
        return str(routine.__globals__.get("__name__", ""))
    return str(routine.__module__)


def is_exported(routine: Any) -> bool:
    return (
        getattr(sys.modules.get(_home_of(routine)), routine.__name__, None) is routine
    )


def is_library(routine: Any) -> bool:
    # A class that a library makes for the user may name that library as its module.
    is_made = (
        isinstance(routine, type)
        and not is_written_in_c(routine)
        and not is_exported(routine)
    )
    return is_library_module(_home_of(routine)) and not is_made


def is_impure(routine: Any) -> bool:
    home = _home_of(routine)
    return home.startswith("numpy.random") or routine.__name__ in _IMPURE.get(
        home.partition(".")[0], ()
    )


def calls_python(ufunc: np.ufunc) -> bool:
    """Whether it comes from `np.frompyfunc`."""
    return all(set(loop) <= set("O->") for loop in ufunc.types)
