"""The operators that can be imported."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import onnx

from ..dtypes import is_element_type
from ..layout import DType
from .errors import UnsupportedError

# Takes the graph, the inputs in order and the attributes by name, and gives one value
# or a list. One that has the parameter `opset` or `outputs` gets the node's opset or
# its number of outputs.
Converter = Callable[..., Any]
_C = TypeVar("_C", bound=Converter)

CONVERTERS: dict[str, Converter] = {}

# These are imported by way of the functions that ONNX defines them with. An activation
# goes through its function's steps in f32 at least.
ACTIVATIONS = {
    *("GeGLU", "HardSigmoid", "LeakyRelu", "Mish", "Shrink", "Softsign", "SwiGLU"),
    *("Swish", "ThresholdedRelu"),
}
DEFINED = ACTIVATIONS | {
    *("CenterCropPad", "NegativeLogLikelihoodLoss", "RotaryEmbedding"),
    "SoftmaxCrossEntropyLoss",
}


def converts(*names: str) -> Callable[[_C], _C]:
    def register(converter: _C) -> _C:
        CONVERTERS.update(dict.fromkeys(names, converter))
        return converter

    return register


@functools.cache
def parameters_of(converter: Converter) -> frozenset[str]:
    return frozenset(inspect.signature(converter).parameters)


def operators() -> list[str]:
    """The names of the operators that can be imported."""
    return sorted({*CONVERTERS, *DEFINED, "If"})


def dtype_of(element_type: int) -> DType:
    if element_type in onnx.helper.get_all_tensor_dtypes():
        dtype = np.dtype(onnx.helper.tensor_dtype_to_np_dtype(element_type))
        if is_element_type(dtype):
            return dtype
    name = onnx.TensorProto.DataType.Name(element_type)
    raise UnsupportedError(f"mgb has no element type {name}")
