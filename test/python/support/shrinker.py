"""Reduces a trial that fails to a small one that fails in the same way."""

from dataclasses import replace

import numpy as np

from . import extents
from .dtypes import FLOATS
from .evaluator import evaluate
from .graph import Argument, Assign, Elemwise, Graph, Reduce, Value
from .layouts import Layout
from .modes import MODES
from .trials import Buffer

# The fields of a value that hold extents, beside those that hold positions.
_EXTENT_FIELDS = ("shape", "sizes")


def shrink(trial, fails, max_attempts=300):
    """Takes each simplification for which `fails(trial)` holds, until none is left."""
    attempts = 0
    while True:
        for candidate in _simplifications(trial):
            if _cost(candidate) >= _cost(trial) or not _is_valid(candidate):
                continue
            attempts += 1
            if attempts > max_attempts:
                return trial
            if fails(candidate):
                trial = candidate
                break
        else:
            return trial


def _cost(trial):
    """Falls with each step, so shrinking ends."""
    graph, buffers = trial.graph, trial.buffers
    unusual_layouts = sum(
        x.is_shared + (x.layout != Layout.row_major(len(x.layout.order)))
        for x in buffers
    )
    return (
        len(_operators(graph)),
        len(graph.body) + len(buffers),
        graph.buffer_form + bool(trial.sizes),
        unusual_layouts + trial.is_specialised + bool(trial.fence),
        sum(sum(extents.resolve_all(x.shape, trial.sizes)) for x in trial.parameters),
    )


def _is_valid(trial):
    """An edit may leave an index out of range, or shapes that disagree."""
    try:
        values = _evaluate_operators(trial)
    except (IndexError, ValueError):
        return False
    return all(
        array.shape == extents.resolve_all(value.shape, trial.sizes)
        for value, array in values.items()
    )


def _evaluate_operators(trial):
    """A value that each may have."""
    operators = _operators(trial.graph)
    found = evaluate(replace(trial.graph, results=operators), *trial.call().arguments)
    return {value: x.low for value, x in zip(operators, found, strict=False)}


def _simplifications(trial):
    """Those that remove the most come first."""
    graph, operators = trial.graph, _operators(trial.graph)
    for value in operators:
        if not _may_be_either_zero(value):
            yield _Editor(trial).keep_only(value).finish()
    for output in range(len(graph.results)):
        yield _Editor(trial).drop_result(output).finish()
    for node in graph.body:
        if isinstance(node, Assign):
            yield _Editor(trial).drop_assign(node).finish()

    for value, contents in reversed(_evaluate_operators(trial).items()):
        yield _Editor(trial).make_argument(value, contents).finish()
        for operand in value.operands:
            if _type(operand) == _type(value) and not _may_be_either_zero(operand):
                yield _Editor(trial).substitute(value, operand).finish()

    yield _Editor(trial).make_static().finish()
    yield _Editor(trial).make_tensor_form().finish()
    yield _Editor(replace(trial, is_specialised=False)).finish()
    yield replace(trial, fence=None)
    yield trial.dense()
    shapes = (extents.resolve_all(x.shape, trial.sizes) for x in trial.parameters)
    for size in sorted({n for shape in shapes for n in shape if n > 2}, reverse=True):
        for smaller in sorted({2, (size + 1) // 2, size - 1}):
            yield _Editor(trial).resize(size, smaller).finish()


def _operators(graph):
    return [node for node in graph.body if isinstance(node, Value)]


def _type(value):
    return value.dtype, value.shape, value.is_scalar


def _may_be_either_zero(value):
    """Such a value has no one right answer, so it must stay behind its `+ 0`."""
    if value.dtype not in FLOATS:
        return False
    if isinstance(value, Reduce):
        return value.mode in ("min", "max")
    return isinstance(value, Elemwise) and MODES[value.mode].picks_a_zero


def _symbols(value):
    """Those that the value's shape and its own attributes mention."""
    names = (*_EXTENT_FIELDS, "offsets")
    pending = [n for name in names for n in getattr(value, name, ())]
    for extent in pending:
        if isinstance(extent, extents.Arithmetic):
            pending += extent.lhs, extent.rhs
    return {extent for extent in pending if isinstance(extent, extents.Symbol)}


class _Editor:
    """Notes edits to a trial. `finish` builds the new one, without what is unused."""

    def __init__(self, trial):
        graph, count = trial.graph, len(trial.graph.arguments)
        self.trial = trial
        self.sizes = trial.sizes
        self.buffer_form = graph.buffer_form
        self.arguments = dict(zip(graph.arguments, trial.buffers, strict=False))
        self.results = list(zip(graph.results, trial.buffers[count:], strict=True))
        self.body = list(graph.body)
        self.substitutes = {}
        self.changed_fields = lambda value: {}

    def keep_only(self, value):
        """Makes `value` the one output, but for assigns that come before it."""
        del self.body[self.body.index(value) + 1 :]
        if self.buffer_form:
            buffer = self._add_argument(value, None, is_scalar=False)
            self.body.append(Assign(value, buffer))
        else:
            self.results = [(value, Buffer(Layout.row_major(value.rank)))]
        return self

    def drop_result(self, position):
        del self.results[position]
        return self

    def drop_assign(self, assign):
        self.body.remove(assign)
        return self

    def make_argument(self, value, contents):
        argument = self._add_argument(value, np.array(contents), value.is_scalar)
        return self.substitute(value, argument)

    def substitute(self, value, other):
        self.substitutes[value] = other
        return self

    def make_tensor_form(self):
        for assign in [node for node in self.body if isinstance(node, Assign)]:
            self.drop_assign(assign)
            layout = Layout.row_major(assign.source.rank)
            self.results.append((assign.source, Buffer(layout)))
        self.buffer_form = False
        return self

    def make_static(self):
        sizes, self.sizes = self.sizes, {}
        return self._map_extents(
            lambda n: extents.resolve(n, sizes), (*_EXTENT_FIELDS, "offsets")
        )

    def resize(self, size, smaller):
        """Shortens every axis that has this size."""

        def resized(extent):
            return smaller if extent == size else extent

        self.sizes = {symbol: resized(n) for symbol, n in self.sizes.items()}
        return self._map_extents(resized, _EXTENT_FIELDS)

    def finish(self):
        used = self._find_used()
        graph, copies = Graph(self.buffer_form), {}

        def copy(value):
            value = self.substitutes.get(value, value)
            if value not in copies:
                operands = tuple(map(copy, value.operands))
                fields = self.changed_fields(value)
                if isinstance(value, Argument):
                    fields["strided"] = value.strided and self.buffer_form
                copies[value] = replace(value, graph=graph, operands=operands, **fields)
            return copies[value]

        buffers = []
        for argument, buffer in self.arguments.items():
            if argument in used:
                graph.arguments.append(copy(argument))
                buffers.append(self._fit(buffer, copy(argument)))
        for node in self.body:
            if isinstance(node, Assign):
                graph.assign(copy(node.source), copy(node.buffer))
            elif node in used:
                graph.append(copy(node))
        for result, buffer in self.results:
            graph.returns(copy(result))
            buffers.append(buffer)
        return replace(self.trial, graph=graph, sizes=self.sizes, buffers=(*buffers,))

    def _add_argument(self, like, contents, is_scalar):
        argument = Argument(
            None, (), like.dtype, like.shape, False, is_scalar=is_scalar
        )
        self.arguments[argument] = Buffer(Layout.row_major(like.rank), contents)
        return argument

    def _map_extents(self, function, names):
        self.changed_fields = lambda value: {
            name: tuple(map(function, getattr(value, name)))
            for name in names
            if hasattr(value, name)
        }
        return self

    def _find_used(self):
        pending = [result for result, _ in self.results]
        for node in self.body:
            if isinstance(node, Assign):
                pending += node.source, node.buffer
        used = set()
        while pending:
            value = pending.pop()
            value = self.substitutes.get(value, value)
            if value not in used:
                used.add(value)
                pending += value.operands

        # A symbol is read from an argument that has it, which may bring in others.
        needed = [symbol for value in used for symbol in _symbols(value)]
        while self.sizes and needed:
            symbol = needed.pop()
            owners = [x for x in self.arguments if symbol in x.shape]
            if used.isdisjoint(owners):
                used.add(owners[0])
                needed += _symbols(owners[0])
        return used

    def _fit(self, buffer, argument):
        """Suits an argument's buffer to its new type."""
        layout, contents = buffer.layout, buffer.contents
        if not (argument.strided or self.trial.is_specialised):
            layout = Layout.row_major(argument.rank, layout.offset)
        if contents is not None:
            shape = extents.resolve_all(argument.shape, self.sizes)
            contents = contents[(*map(slice, shape), ...)]
        return replace(buffer, layout=layout, contents=contents)
