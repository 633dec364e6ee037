"""Prints a graph as IR."""

import numpy as np

from . import graph as ops
from .dtypes import FLOATS, bits_of, i1, type_name
from .extents import Arithmetic, Symbol


def to_ir(graph):
    """A module whose one function, `@main`, is the graph."""
    return _Printer(graph).function()


def type_of(graph, value):
    return _Printer(graph).type(value)


def _literal(number):
    if number.dtype == i1:
        return "true" if number else "false"
    if number.dtype not in FLOATS:
        text = str(number)
    elif np.isfinite(float(number)):
        text = np.format_float_scientific(float(number), trim="0")
    else:
        text = f"0x{bits_of(number):X}"
    return f"{text} : {type_name(number.dtype)}"


def _list(items):
    return ", ".join(map(str, items))


class _Printer:
    def __init__(self, graph):
        self.graph = graph
        self.container = "memref" if graph.buffer_form else "tensor"
        self.names = {value: f"%arg{i}" for i, value in enumerate(graph.arguments)}
        self.lines = []

    def function(self):
        graph = self.graph
        for node in graph.body:
            if isinstance(node, ops.Assign):
                pair = (node.source, node.buffer)
                self.lines.append(f"mgb.assign {self.uses(pair)} : {self.types(pair)}")
            else:
                self.define(node, self.operation(node))

        signature = _list(f"{self.names[a]}: {self.type(a)}" for a in graph.arguments)
        header = f"func.func @main({signature})"
        if graph.results:
            types = self.types(graph.results)
            header += f" -> ({types})"
            self.lines.append(f"return {self.uses(graph.results)} : {types}")
        else:
            self.lines.append("mgb.return")
        return "\n  ".join([header + " {", *self.lines]) + "\n}\n"

    def operation(self, node):
        uses, types = self.uses(node.operands), self.types(node.operands)
        match node:
            case ops.Constant():
                return f"mgb.sconst {_literal(node.number)}"
            case ops.Elemwise():
                text, types = f"{node.mode} {uses}", f"({types})"
            case ops.Concat():
                text, types = f"{uses} axis {node.axis}", f"({types})"
            case ops.TypeCvt():
                text = uses
            case ops.Dimshuffle():
                text = f"{uses} [{_list(node.pattern)}]"
            case ops.Broadcast() | ops.Reshape():
                text = f"{uses} to {self.extents(node.shape)}"
            case ops.Subtensor():
                lists = map(self.extents, (node.offsets, node.shape, node.steps))
                text = uses + " ".join(lists)
            case ops.SetSubtensor():
                array, update = (self.names[x] for x in node.operands)
                lists = map(self.extents, (node.offsets, node.sizes, node.steps))
                text, types = f"{array}{' '.join(lists)} to {update}", f"({types})"
            case ops.Gather():
                array, indices = self.names[node.operands[0]], node.operands[1:]
                text = f"{array}[{self.uses(indices)}] axes [{_list(node.axes)}]"
                types = f"({types})"
            case ops.Iota():
                sizes = self.extents(node.shape)
                return f"mgb.Iota {sizes} axis {node.axis} : {self.type(node)}"
            case ops.Reduce():
                text = f"{node.mode} {uses} axes [{_list(node.axes)}]"
                if not node.keepdim:
                    text += " {keepdim = false}"
        return f"mgb.{type(node).__name__} {text} : {types} -> {self.type(node)}"

    def define(self, key, operation):
        self.names[key] = f"%{len(self.lines)}"
        self.lines.append(f"{self.names[key]} = {operation}")

    def uses(self, values):
        return _list(self.names[value] for value in values)

    def types(self, values):
        return _list(map(self.type, values))

    def type(self, value):
        element = type_name(value.dtype)
        if value.is_scalar:
            return element
        shape = "".join(f"{n}x" if isinstance(n, int) else "?x" for n in value.shape)
        layout = ""
        if isinstance(value, ops.Argument) and value.strided:
            layout = f", strided<[{_list('?' * value.rank)}], offset: ?>"
        return f"{self.container}<{shape}{element}{layout}>"

    def extents(self, extents):
        return f"[{_list(n if isinstance(n, int) else self.index(n) for n in extents)}]"

    def index(self, extent):
        """The name of an `index` value, which is defined at its first use."""
        if extent not in self.names:
            self.define(extent, self.index_operation(extent))
        return self.names[extent]

    def index_operation(self, extent):
        match extent:
            case Symbol():
                owner = next(a for a in self.graph.arguments if extent in a.shape)
                operands = self.names[owner], self.index(owner.shape.index(extent))
                return f"{self.container}.dim {_list(operands)} : {self.type(owner)}"
            case Arithmetic(operation, lhs, rhs):
                return f"arith.{operation} {self.index(lhs)}, {self.index(rhs)} : index"
        return f"arith.constant {extent} : index"
