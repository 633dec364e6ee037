"""Extents as stand-ins, so that `mgb.export` sees what a function does with them."""

from collections.abc import Callable
from typing import Any

from .. import _core
from .scalar import example, stand_in
from .trace import Trace


def shown(trace: Trace, sizes: Any) -> Any:
    """A size or a shape, as the function that is being exported gets it."""
    tape = trace.tape
    return _core.map_leaves(lambda n: stand_in(trace, tape.constant(n), n), sizes)


def call_on_numbers(
    trace: Trace, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """The tracer's own code takes plain sizes, since the graph records them."""
    args, kwargs = _core.map_leaves(_plain, (args, kwargs))
    trace.tape.shows_sizes = False
    try:
        return function(*args, **kwargs)
    finally:
        trace.tape.shows_sizes = True


def _plain(leaf: Any) -> Any:
    if type(leaf) is slice:
        return slice(*map(example, (leaf.start, leaf.stop, leaf.step)))
    return example(leaf)
