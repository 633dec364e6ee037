"""Compiles NumPy code into a few fused kernels. See docs/python.md."""

import importlib
from types import ModuleType

from ._core import CompileError, DeviceError
from .cache import CacheInfo, cache_info, clear_cache
from .callbacks import ExternalError
from .compiled import CompiledFunction, compile
from .errors import LongTraceWarning, TraceError
from .explain import Explanation
from .exporting import Exported, export
from .external import Extern, register_extern, unregister_extern
from .function import JitFunction, jit
from .gradients import grad, stop_gradient, value_and_grad

__all__ = [
    "CacheInfo",
    "CompileError",
    "CompiledFunction",
    "DeviceError",
    "Explanation",
    "Exported",
    "Extern",
    "ExternalError",
    "JitFunction",
    "LongTraceWarning",
    "TraceError",
    "cache_info",
    "clear_cache",
    "compile",
    "export",
    "grad",
    "jit",
    "register_extern",
    "stop_gradient",
    "unregister_extern",
    "value_and_grad",
]


def __getattr__(name: str) -> ModuleType:
    """`mgb.onnx` needs a package that is optional, and slow to load."""
    if name == "onnx":
        return importlib.import_module(".onnx", __name__)
    raise AttributeError(f"module 'mgb' has no attribute {name!r}")
