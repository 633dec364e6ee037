"""A model, checked and read out of its protobuf messages."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import onnx
from onnx import AttributeProto

from ..layout import Array, DType
from .errors import UnsupportedError
from .registry import CONVERTERS, dtype_of, operators, parameters_of

Source = onnx.ModelProto | str | os.PathLike[str]
Opsets = Mapping[str, int]

# Before this, broadcasting and inference were asked for by attributes.
_OLDEST_OPSET = 7
# An operator that has changed since may mean something else.
_NEWEST_OPSET = 29
# Dimensions that are called so are unknown, rather than equal.
_PLACEHOLDERS = ("", "?", "-1", "None")


class Input(NamedTuple):
    name: str
    dtype: DType
    shape: tuple[int | str, ...]  # An unnamed dimension is called as in "x[0]".


@dataclass
class Step:
    """A node."""

    proto: onnx.NodeProto
    description: str
    opset: int
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    attributes: dict[str, Any]
    function: onnx.FunctionProto | None  # If the model defines the operator itself.
    # Its function once that has been read, if it is the same for all inputs.
    definition: "Body | None" = None


@dataclass(frozen=True)
class Body:
    """A graph, or a function with its attributes filled in."""

    inputs: list[str]  # A function's.
    constants: dict[str, Array]
    steps: list[Step]
    outputs: list[str]


@contextlib.contextmanager
def blaming(description: str) -> Iterator[None]:
    try:
        yield
    except UnsupportedError as error:
        raise UnsupportedError(f"{description}: {error}") from None
    except (ValueError, IndexError) as error:
        raise ValueError(f"{description}: {error}") from None


def opsets_of(owner: onnx.ModelProto | onnx.FunctionProto) -> Opsets:
    return {x.domain.replace("ai.onnx", "", 1): x.version for x in owner.opset_import}


def _read_tensor(tensor: onnx.TensorProto) -> Array:
    dtype_of(tensor.data_type)
    return onnx.numpy_helper.to_array(tensor)


def _read_dimension(dim: onnx.TensorShapeProto.Dimension, place: str) -> int | str:
    if dim.HasField("dim_value") and dim.dim_value >= 0:
        return dim.dim_value
    return place if dim.dim_param in _PLACEHOLDERS else dim.dim_param


def _read_input(info: onnx.ValueInfoProto) -> Input:
    with blaming(f"input {info.name!r}"):
        if not info.type.HasField("tensor_type"):
            raise UnsupportedError("only tensors are supported")
        tensor = info.type.tensor_type
        shape = tuple(
            _read_dimension(dim, f"{info.name}[{axis}]")
            for axis, dim in enumerate(tensor.shape.dim)
        )
        return Input(info.name, dtype_of(tensor.elem_type), shape)


def _check_operator(node: onnx.NodeProto, opset: int) -> None:
    if node.domain not in ("", "ai.onnx") or node.op_type not in operators():
        raise UnsupportedError("mgb does not have this operator")
    since = onnx.defs.get_schema(node.op_type, max(opset, _OLDEST_OPSET)).since_version
    if not since <= min(opset, _NEWEST_OPSET):
        raise UnsupportedError(
            f"mgb has this operator as opsets {_OLDEST_OPSET} to {_NEWEST_OPSET} do"
        )
    if converter := CONVERTERS.get(node.op_type):
        for attribute in node.attribute:
            if attribute.name not in parameters_of(converter):
                raise UnsupportedError(f"mgb lacks its attribute {attribute.name!r}")


class Model:
    """Whatever is unsupported regardless of shapes raises `UnsupportedError` here."""

    def __init__(self, source: Source) -> None:
        # By its path, a model may be larger than one message can be.
        onnx.checker.check_model(source)
        proto = source if isinstance(source, onnx.ModelProto) else onnx.load(source)
        self._functions = {(x.domain, x.name, x.overload): x for x in proto.functions}
        self.body = self._read_graph(proto.graph, opsets_of(proto), {})
        self.inputs = [
            _read_input(info)
            for info in proto.graph.input
            if info.name not in self.body.constants
        ]
        for function in proto.functions:
            for position, node in enumerate(function.node):
                self._identify(node, position, opsets_of(function))

    def read_function(
        self, function: onnx.FunctionProto, attributes: Iterable[AttributeProto]
    ) -> Body:
        """Of two attributes with one name, the later counts."""
        given = {x.name: x for x in (*function.attribute_proto, *attributes)}
        steps = self._read_nodes(function.node, opsets_of(function), given)
        return Body(list(function.input), {}, steps, list(function.output))

    def _read_graph(
        self, graph: onnx.GraphProto, opsets: Opsets, given: dict[str, AttributeProto]
    ) -> Body:
        if graph.sparse_initializer:
            raise UnsupportedError("mgb has no sparse initializers")
        constants = {}
        for tensor in graph.initializer:
            with blaming(f"initializer {tensor.name!r}"):
                constants[tensor.name] = _read_tensor(tensor)
        steps = self._read_nodes(graph.node, opsets, given)
        return Body([], constants, steps, [output.name for output in graph.output])

    def _identify(
        self, node: onnx.NodeProto, position: int, opsets: Opsets
    ) -> tuple[str, int, onnx.FunctionProto | None]:
        """The node's description, opset and function, if it is supported."""
        opset = opsets[node.domain.replace("ai.onnx", "", 1)]
        name = f"{node.domain}.{node.op_type}".lstrip(".")
        label = repr(node.name) if node.name else position
        description = f"node {label} ({name}, opset {opset})"
        function = self._functions.get((node.domain, node.op_type, node.overload))
        if function is None:
            with blaming(description):
                _check_operator(node, opset)
        return description, opset, function

    def _read_nodes(
        self,
        nodes: Iterable[onnx.NodeProto],
        opsets: Opsets,
        given: dict[str, AttributeProto],
    ) -> list[Step]:
        steps = []
        for position, node in enumerate(nodes):
            description, opset, function = self._identify(node, position, opsets)
            node = _with_attributes(node, given)
            with blaming(description):
                attributes = {
                    x.name: self._read_attribute(x, opsets, given)
                    for x in node.attribute
                }
                if node.op_type == "Cast":
                    dtype_of(attributes["to"])
            names = tuple(node.input), tuple(node.output)
            steps.append(Step(node, description, opset, *names, attributes, function))
        return steps

    def _read_attribute(
        self,
        attribute: AttributeProto,
        opsets: Opsets,
        given: dict[str, AttributeProto],
    ) -> Any:
        match attribute.type:
            case AttributeProto.TENSOR:
                return _read_tensor(attribute.t)
            case AttributeProto.GRAPH:
                return self._read_graph(attribute.g, opsets, given)
            case AttributeProto.STRING:
                return attribute.s.decode()
        return onnx.helper.get_attribute_value(attribute)


def _with_attributes(
    node: onnx.NodeProto, given: dict[str, AttributeProto]
) -> onnx.NodeProto:
    """A function's node, with the caller's attributes for those that refer to them."""
    if not any(attribute.ref_attr_name for attribute in node.attribute):
        return node
    filled = onnx.NodeProto()
    filled.CopyFrom(node)
    del filled.attribute[:]
    for attribute in node.attribute:
        name = attribute.ref_attr_name
        if source := given.get(name) if name else attribute:
            filled.attribute.append(source)
            filled.attribute[-1].name = attribute.name
    return filled
