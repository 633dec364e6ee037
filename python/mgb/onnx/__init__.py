"""ONNX models as mgb IR, and a backend that runs them. See docs/onnx.md."""

import importlib.util

if importlib.util.find_spec("onnx") is None:
    raise ImportError("mgb.onnx needs the onnx package: pip install 'mgb[onnx]'")

# Importing these fills the registry.
from . import elementwise, indexing, norms, products, reductions, shapes  # noqa: F401
from .backend import Backend, PreparedModel
from .errors import UnsupportedError
from .ir import to_ir
from .registry import operators

__all__ = ["Backend", "PreparedModel", "UnsupportedError", "operators", "to_ir"]
