"""Compiles graphs, runs them, and compares them with the evaluator."""

import contextlib

from .capi import Executable
from .checks import assert_within
from .evaluator import evaluate
from .printer import to_ir


def compile_graph(graph, path, **options):
    with showing_ir(graph):
        return Executable(to_ir(graph), path, **options)


def run(graph, path, *arrays):
    return compile_graph(graph, path)(*arrays)


def check(graph, executable, *arrays, out=None, expected=None):
    """Runs a compiled graph. Returns its results, then the buffers that it assigns."""
    expected = expected or evaluate(graph, *arrays)
    with showing_ir(graph):
        results = executable(*arrays, out=out)
        buffers = [arrays[graph.arguments.index(buffer)] for buffer in graph.assigned]
        outputs = [*results, *buffers]
        for i, (actual, bounds) in enumerate(zip(outputs, expected, strict=True)):
            assert_within(actual, bounds, f"output {i}")
    return outputs


@contextlib.contextmanager
def showing_ir(graph):
    try:
        yield
    except Exception as error:
        error.add_note(to_ir(graph))
        raise
