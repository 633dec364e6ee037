"""Runs NumPy code on stand-ins for its arguments, to record a graph."""

# Importing these fills the registry.
from . import elementwise, indexing, manipulation, reductions, ufuncs  # noqa: F401
from .call import Outcome, is_tracing, trace_call, with_out

__all__ = ["Outcome", "is_tracing", "trace_call", "with_out"]
