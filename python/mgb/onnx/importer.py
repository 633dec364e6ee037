"""Converts a model's nodes, one by one."""

from collections import ChainMap
from collections.abc import Sequence
from typing import Any

import onnx

from ..dtypes import widened
from ..errors import Location
from ..graph import Value
from .errors import UnsupportedError
from .graph import ModelGraph
from .model import Body, Model, Step, blaming
from .registry import ACTIVATIONS, CONVERTERS, parameters_of

# The name "" stands for an optional input that is left out.
Scope = ChainMap[str, Value | None]

_MAX_NESTING = 64


def import_model(
    model: Model, graph: ModelGraph, inputs: Sequence[Value]
) -> list[Value]:
    names = (each.name for each in model.inputs)
    scope: Scope = ChainMap(dict(zip(names, inputs, strict=True)))
    return _Importer(model, graph).run(model.body, scope, depth=0)


def _type_of(value: Value | None) -> bytes:
    if value is None:
        return b""
    element_type = onnx.helper.np_dtype_to_tensor_dtype(value.dtype)
    shape = [n if isinstance(n, int) else None for n in value.shape]
    proto = onnx.helper.make_tensor_type_proto(element_type, shape)
    return bytes(proto.SerializeToString())


def _define(model: Model, step: Step, inputs: Sequence[Value | None]) -> Body:
    """The function that the model, or else ONNX, defines a node's operator with."""
    if step.definition:
        return step.definition
    if step.function:
        step.definition = model.read_function(step.function, step.proto.attribute)
        return step.definition

    schema: Any = onnx.defs.get_schema(step.proto.op_type, step.opset)
    if versions := schema.context_dependent_function_opset_versions:
        text = schema.get_context_dependent_function_with_opset_version(
            max(versions), step.proto.SerializeToString(), list(map(_type_of, inputs))
        )
    else:
        # An old activation means what the newest does, which has a definition.
        if not schema.has_function:
            schema = onnx.defs.get_schema(step.proto.op_type)
        version = max(schema.function_opset_versions)
        text = schema.get_function_with_opset_version(version)
    if not text:
        raise UnsupportedError("ONNX has no definition for these inputs")
    defaults = (x.default_value for x in schema.attributes.values())
    function = onnx.FunctionProto.FromString(text)
    body = model.read_function(function, [*defaults, *step.proto.attribute])
    if not versions:
        step.definition = body
    return body


class _Importer:
    def __init__(self, model: Model, graph: ModelGraph) -> None:
        self._model, self._graph = model, graph

    def run(self, body: Body, scope: Scope, depth: int) -> list[Value]:
        if depth > _MAX_NESTING:
            raise UnsupportedError(f"graphs are nested over {_MAX_NESTING} deep")
        for name, elements in body.constants.items():
            scope[name] = self._graph.array(elements)
        for position, step in enumerate(body.steps):
            if depth == 0:
                name = step.proto.name or step.proto.op_type
                self._graph.location = Location(name, position)
            with blaming(step.description):
                results = self._convert(step, scope, depth)
            # A converter may give optional outputs that the node does not name.
            scope.update(zip(step.outputs, results, strict=False))
            scope[""] = None
            if any(step.outputs[len(results) :]):
                raise UnsupportedError(
                    f"{step.description}: mgb lacks its last outputs"
                )
        # A function need not compute the optional outputs that end its list.
        return [value for name in body.outputs if (value := scope.get(name))]

    def _convert(self, step: Step, scope: Scope, depth: int) -> list[Value]:
        inputs = [scope.get(name) for name in step.inputs]
        name = "" if step.function else step.proto.op_type
        if name == "If":
            branch = "then_branch" if self._graph.number(inputs[0]) else "else_branch"
            return self.run(step.attributes[branch], scope.new_child(), depth + 1)
        if name in ACTIVATIONS and (first := inputs[0]):
            wide = [x and self._graph.cast(x, widened(x.dtype)) for x in inputs]
            results = self._expand(step, wide, depth)
            return [self._graph.cast(x, first.dtype) for x in results]
        converter = CONVERTERS.get(name)
        if converter is None:
            return self._expand(step, inputs, depth)

        facts = {"opset": step.opset, "outputs": len(step.outputs)}
        wanted = {name: facts[name] for name in parameters_of(converter) & set(facts)}
        given = converter(self._graph, *inputs, **step.attributes, **wanted)
        return [given] if isinstance(given, Value) else list(given)

    def _expand(
        self, step: Step, inputs: Sequence[Value | None], depth: int
    ) -> list[Value]:
        body = _define(self._model, step, inputs)
        arguments = dict(zip(body.inputs, inputs, strict=False))
        return self.run(body, ChainMap(arguments), depth + 1)
