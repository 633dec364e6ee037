"""Extents: an `int` where static, an expression over symbols where dynamic."""

import functools
import operator
from dataclasses import dataclass

# Keyed by the operation's name in the arith dialect.
_OPERATIONS = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": operator.floordiv,  # Never given a negative operand.
    "minsi": min,
    "maxsi": max,
}


@dataclass(frozen=True)
class Symbol:
    """A `?` extent, read from the first argument that has it."""

    name: str


@dataclass(frozen=True)
class Arithmetic:
    operation: str
    lhs: "Extent"
    rhs: "Extent"


Extent = int | Symbol | Arithmetic


def _combine(operation, identity, lhs, rhs):
    if isinstance(lhs, int) and isinstance(rhs, int):
        return _OPERATIONS[operation](lhs, rhs)
    return lhs if rhs == identity else Arithmetic(operation, lhs, rhs)


add = functools.partial(_combine, "addi", 0)
subtract = functools.partial(_combine, "subi", 0)
multiply = functools.partial(_combine, "muli", 1)
divide = functools.partial(_combine, "divsi", 1)
minimum = functools.partial(_combine, "minsi", None)
maximum = functools.partial(_combine, "maxsi", None)


def total(extents):
    return functools.reduce(add, extents)


def product(extents):
    return functools.reduce(multiply, extents) if extents else 1


def resolve(extent, sizes):
    """The extent's value, given that of each symbol."""
    match extent:
        case Symbol():
            return sizes[extent]
        case Arithmetic(operation, lhs, rhs):
            return _OPERATIONS[operation](resolve(lhs, sizes), resolve(rhs, sizes))
    return extent


def resolve_all(extents, sizes):
    return tuple(resolve(extent, sizes) for extent in extents)


def broadcast_shapes(shapes):
    """The shape of an elementwise result. Only a static 1 stretches."""
    rank = max(map(len, shapes))
    padded = [(1,) * (rank - len(shape)) + shape for shape in shapes]

    def merge(extents):
        stretched = [extent for extent in extents if extent != 1]
        static = [extent for extent in stretched if isinstance(extent, int)]
        return (static or stretched or [1])[0]

    return tuple(map(merge, zip(*padded, strict=True)))
