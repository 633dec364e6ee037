"""What a function's code mentions, whether or not it would run."""

import dis
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType

# A variable, and then the attributes that are read from it straight away.
Chain = tuple[str, ...]

_GLOBAL_ACCESS = (
    "LOAD_GLOBAL",
    "LOAD_NAME",
    "LOAD_FROM_DICT_OR_GLOBALS",
    "STORE_GLOBAL",
    "DELETE_GLOBAL",
)
_FREE_ACCESS = (
    "LOAD_DEREF",
    "LOAD_CLASSDEREF",
    "LOAD_FROM_DICT_OR_DEREF",
    "STORE_DEREF",
    "DELETE_DEREF",
)
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")
_ATTRIBUTE_STORES = ("STORE_ATTR", "DELETE_ATTR")


@dataclass
class Mentions:
    globals: set[Chain] = field(default_factory=set)
    free: set[Chain] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)  # Those not in a chain.
    imports: set[str] = field(default_factory=set)  # A relative one has its dots.
    constants: set[object] = field(default_factory=set)
    stores_variable: bool = False  # A global or free one, or an attribute.
    matches_class: bool = False


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@lru_cache(maxsize=4096)
def mentions_of(code: CodeType) -> Mentions:
    """Takes in the lambdas, comprehensions and functions that `code` defines."""
    found = Mentions()
    for part in _nested(code):
        found.constants.update(x for x in part.co_consts if type(x) in (float, str))
        _scan(part, code.co_freevars, found)
    return found


def _scan(code: CodeType, free_variables: tuple[str, ...], found: Mentions) -> None:
    instructions = list(dis.get_instructions(code))
    instructions = [
        x for x in instructions if x.opname != "EXTENDED_ARG" or x.is_jump_target
    ]
    position = 0
    while position < len(instructions):
        operation, name = instructions[position].opname, instructions[position].argval
        is_free = operation in _FREE_ACCESS and name in free_variables
        position += 1
        if is_free or operation in _GLOBAL_ACCESS:
            chain = [name]
            # Where two paths meet, an attribute may be read from either one's value.
            while (
                x := instructions[position]
            ).opname in _ATTRIBUTE_LOADS and not x.is_jump_target:
                chain.append(x.argval)
                position += 1
            (found.free if is_free else found.globals).add(tuple(chain))
            found.stores_variable |= not operation.startswith("LOAD")
        elif operation in (*_ATTRIBUTE_LOADS, "IMPORT_FROM", "LOAD_SUPER_ATTR"):
            found.attributes.add(name)
        elif operation in _ATTRIBUTE_STORES:
            found.attributes.update((name, "__setattr__", "__delattr__"))
            found.stores_variable = True
        elif operation in ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR"):
            found.attributes.update(("__setitem__", "__delitem__"))
        elif operation == "IMPORT_NAME":
            earlier = [
                x for x in instructions[: position - 1] if x.opname != "EXTENDED_ARG"
            ]
            found.imports.add("." * earlier[-2].argval + name)
        elif operation == "MATCH_CLASS":
            found.matches_class = True
