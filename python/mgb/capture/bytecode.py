"""What a function's code mentions, whether or not it would run."""

import dis
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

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
_OTHER_LOADS = ("IMPORT_FROM", "LOAD_SUPER_ATTR")
_PUSHES = (
    "LOAD_CONST",
    "LOAD_SMALL_INT",
    "LOAD_FAST",
    "LOAD_GLOBAL",
    "LOAD_DEREF",
    "PUSH_NULL",
)
# Each leaves one value, at least, in place of those it takes.
_SUBEXPRESSIONS = (
    "LOAD_",
    "BINARY_",
    "UNARY_",
    "BUILD_",
    "COMPARE_OP",
    "PUSH_NULL",
    "KW_NAMES",
    "PRECALL",
    "CALL",
)
_ARRAY_METADATA = ("shape", "dtype", "ndim", "size")


class Site(NamedTuple):
    """An instruction."""

    code: CodeType
    offset: int


@dataclass
class Mentions:
    globals: set[Chain] = field(default_factory=set)
    free: set[Chain] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)  # Those not in a chain.
    imports: set[str] = field(default_factory=set)  # A relative one has its dots.
    constants: set[object] = field(default_factory=set)
    # For each name of a variable or attribute, the operators that take its value, and
    # None for each use of another kind.
    uses: dict[str, list[Site | None]] = field(default_factory=dict)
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
        instructions = [
            x
            for x in dis.get_instructions(part)
            if x.opname != "EXTENDED_ARG" or x.is_jump_target
        ]
        _scan(instructions, code.co_freevars, found)
        _note_uses(part, instructions, found)
    return found


def _note_uses(
    code: CodeType, instructions: list[dis.Instruction], found: Mentions
) -> None:
    named = (*_GLOBAL_ACCESS, *_FREE_ACCESS, *_ATTRIBUTE_LOADS, *_OTHER_LOADS)
    for position, (load, after) in enumerate(itertools.pairwise(instructions)):
        is_metadata = after.opname == "LOAD_ATTR" and after.argval in _ARRAY_METADATA
        if load.opname in named and not is_metadata:
            following = map(
                instructions.__getitem__, range(position + 1, len(instructions))
            )
            taker = _find_operator(following)
            found.uses.setdefault(load.argval, []).append(
                Site(code, taker.offset) if taker else None
            )


def _find_operator(following: Iterator[dis.Instruction]) -> dis.Instruction | None:
    """The operator that takes the top of the stack, and cannot change it."""
    above = 0
    for x in following:
        if x.is_jump_target:
            break
        if x.opname in ("BINARY_OP", "COMPARE_OP") and above <= 1:
            is_in_place = x.opname == "BINARY_OP" and x.argrepr.endswith("=")
            is_subscript = x.argrepr == "[]"
            return None if is_subscript or (above and is_in_place) else x
        if not x.opname.startswith(_SUBEXPRESSIONS if above else _PUSHES):
            break
        above += dis.stack_effect(x.opcode, x.arg)
        if above < 1:
            break
    return None


def _scan(
    instructions: list[dis.Instruction],
    free_variables: tuple[str, ...],
    found: Mentions,
) -> None:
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
        elif operation in (*_ATTRIBUTE_LOADS, *_OTHER_LOADS):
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
        elif operation.startswith("FORMAT_"):
            found.attributes.add("__repr__")
        elif operation == "MATCH_CLASS":
            found.matches_class = True
