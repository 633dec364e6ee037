"""The dialect's table of modes, read from Modes.td."""

import ast
import math
import re
from dataclasses import dataclass

from . import exact
from .build import SOURCE_DIR
from .dtypes import ALL, FLOATS, INTS, compute_type, i1
from .graph import elemwise

_TABLE = (SOURCE_DIR / "include/Mgb/Dialect/Modes.td").read_text()
_RECORD = re.compile(
    r"""def\ :\ (?P<kind>Primitive|Composite)<\d+,\s*"(?P<name>\w+)",\s*(?P<arity>\d),
    \s*(?P<types>\w+),\s*"[^"]*",\s*(?:\d+|"(?P<definition>[^"]*)")>(?P<traits>[^;]*);""",
    re.VERBOSE,
)
_TYPE_SETS = {
    "Floats": FLOATS,
    "Integers": INTS,
    "Numbers": FLOATS + INTS,
    "Bits": (*INTS, i1),
    "AllTypes": ALL,
}

# Decompositions are C++ expressions that Python can parse too.
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "true_div",
    ast.USub: "negate",
    ast.Lt: "lt",
    ast.LtE: "leq",
    ast.Gt: "gt",
    ast.GtE: "geq",
    ast.Eq: "eq",
    ast.NotEq: "neq",
}


def _interpret(expression, operands, constant, apply):
    def visit(node):
        match node:
            case ast.Constant(number):
                return constant(number)
            case ast.UnaryOp(ast.USub(), ast.Constant(number)):
                return constant(-number)
            case ast.Name("INFINITY"):
                return constant(math.inf)
            case ast.Name(name):
                return operands["xyzw".index(name)]
            case ast.UnaryOp(op, x):
                return apply(_OPERATORS[type(op)], visit(x))
            case ast.BinOp(x, op, y) | ast.Compare(x, [op], [y]):
                return apply(_OPERATORS[type(op)], visit(x), visit(y))
            case ast.Call(ast.Name("where"), arguments):
                return apply("select", *map(visit, arguments))
            case ast.Call(ast.Name(name), arguments):
                mode = re.sub("([A-Z])", r"_\1", name).lower()
                return apply(mode, *map(visit, arguments))
        raise SyntaxError(ast.unparse(node))

    return visit(expression)


@dataclass(frozen=True)
class Mode:
    name: str
    arity: int
    types: tuple
    decomposition: ast.expr | None
    is_stepwise: bool  # Whether f16 and bf16 are rounded after each part.

    @property
    def primitives(self):
        """The names of the primitive modes that this one comes down to."""
        if self.decomposition is None:
            return {self.name}
        return _interpret(
            self.decomposition,
            [set()] * self.arity,
            lambda _: set(),
            lambda name, *parts: MODES[name].primitives.union(*parts),
        )

    @property
    def picks_a_zero(self):
        """Whether the result may be either zero, as that of max(0, -0) may."""
        return not self.primitives.isdisjoint(("max", "min"))

    def is_exact(self, dtype):
        return all(exact.covers(name, dtype) for name in self.primitives)


def _read_mode(record):
    definition = record["definition"]
    return Mode(
        record["name"].lower(),
        int(record["arity"]),
        _TYPE_SETS[record["types"]],
        definition and ast.parse(definition, mode="eval").body,
        "Stepwise" in record["traits"],
    )


MODES = {mode.name: mode for mode in map(_read_mode, _RECORD.finditer(_TABLE))}
assert len(MODES) == _TABLE.count("def :"), "a record of Modes.td was not understood"

REDUCE_MODES = re.findall(r'I32EnumAttrCase<"\w+", \d+, "(\w+)">', _TABLE)


def reduce_modes(dtype):
    """The reductions that an element type allows."""
    if dtype == i1:
        return ["min", "max", "argmin", "argmax"]
    return [mode for mode in REDUCE_MODES if dtype in FLOATS or mode != "mean"]


def decompose(name, *operands):
    """Adds a composite's documented definition to its operands' graph."""
    mode, dtype = MODES[name], operands[0].dtype
    inner = dtype if mode.is_stepwise else compute_type(dtype)
    if inner != dtype:
        operands = [operand.astype(inner) for operand in operands]
    graph = operands[0].graph
    result = _interpret(
        mode.decomposition, operands, lambda x: graph.constant(x, inner), elemwise
    )
    return result if result.dtype in (dtype, i1) else result.astype(dtype)
