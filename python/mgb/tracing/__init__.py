"""Runs NumPy code on stand-ins for its arguments, to record a graph."""

# Importing these fills the registry.
from . import (  # noqa: F401
    compositions,
    creation,
    differentiable,
    elementwise,
    indexing,
    manipulation,
    products,
    reductions,
    statistics,
    ufuncs,
    unfused,
)
from .call import Outcome, is_tracing, trace_call, with_out
from .interception import redirected

__all__ = ["Outcome", "is_tracing", "redirected", "trace_call", "with_out"]
