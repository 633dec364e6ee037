"""ONNX's backend interface."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from .. import _core, library
from ..devices import find_device
from ..dispatch import Args, Dispatcher, Kwargs
from ..explain import Explanation
from ..foreign import Adapter
from ..graph import Program, Value
from ..layout import Array, Layout, is_view
from ..options import Options
from ..plan import Form, Recipe, Tape
from ..variants import Variants
from .errors import UnsupportedError
from .graph import ModelGraph
from .importer import import_model
from .model import Input, Model, Source


class _CallGraph(ModelGraph):
    """The model for one call's shapes, and for such of its values as decide shapes."""

    def __init__(self, tape: Tape) -> None:
        super().__init__()
        self._tape = tape

    def argument(self, register: int, array: Any) -> Value:
        def specialize() -> Array:
            if type(array) is not np.ndarray:
                raise UnsupportedError(
                    "an input that gives a shape must be on the host"
                )
            self._tape.require(np.ndarray.tobytes, (register,), array.tobytes())
            return array

        value = self.array_input(array.dtype, Layout.of(array), register)
        return self.knowing(value, specialize)

    def _add_array(self, elements: Array) -> Value:
        source = self._tape.constant(elements)
        return self.array_input(elements.dtype, Layout.of(elements), source)


def _check_inputs(inputs: Sequence[Input], arrays: Args) -> None:
    if len(arrays) != len(inputs):
        names = [each.name for each in inputs]
        raise TypeError(f"the model takes {names}, but was given {len(arrays)} inputs")
    for (name, dtype, shape), array in zip(inputs, arrays, strict=True):
        if not is_view(array) or array.dtype != dtype:
            found = array.dtype if is_view(array) else type(array).__name__
            raise TypeError(f"input {name!r} must be an array of {dtype}, not {found}")
        if len(shape) != len(array.shape) or any(
            isinstance(n, int) and n != found
            for n, found in zip(shape, array.shape, strict=True)
        ):
            raise ValueError(
                f"input {name!r} must have shape {shape}, not {array.shape}"
            )


class _Function(Dispatcher):
    __slots__ = ("_model", "_options", "_variants")

    def __init__(self, model: Model, options: Options) -> None:
        super().__init__()
        self._model, self._options, self._variants = model, options, Variants()

    def explain(self, args: Args) -> Explanation:
        args = tuple(map(Adapter().view, self._as_arrays(args)))
        program = self._import(args, Tape(len(args)))
        options = self._options.on(find_device(list(args)))
        return Explanation.of_program(program, options)

    def _as_arrays(self, args: Args) -> Args:
        return tuple(np.asarray(x) if np.isscalar(x) else x for x in args)

    def _call_slowly(self, args: Args, kwargs: Kwargs) -> Any:
        return super()._call_slowly(self._as_arrays(args), kwargs)

    def _import(self, args: Args, tape: Tape) -> Program:
        _check_inputs(self._model.inputs, args)
        graph = _CallGraph(tape)
        inputs = [graph.argument(*entry) for entry in enumerate(args)]
        return graph.finish(import_model(self._model, graph, inputs))

    def _make_plan(self, args: Args, kwargs: Kwargs) -> _core.Plan:
        tape = Tape(len(args))
        program = self._import(args, tape)
        device = find_device(list(args), tape.constants)
        products = [location for _, location in library.calls_in(program)]
        if products and (device or self._options.device):
            raise UnsupportedError(
                f"node {products[0]}: a matrix product runs in NumPy, not on a GPU"
            )
        count = len(self._model.body.outputs)
        plan = _core.Plan(
            Recipe(
                *self._variants.select(program, self._options.on(device)),
                tape,
                forms=[Form()] * count,
                returned=tuple(range(tape.next_register, tape.next_register + count)),
                written=[],
                work=program.work,
                device=device,
                has_externals=bool(products),
            )
        )
        self._remember(args, kwargs, plan)
        return plan


class PreparedModel(base.BackendRep):
    """Compiles when it is run on shapes that its code does not serve yet."""

    def __init__(self, model: Model, options: Options) -> None:
        self._names = [each.name for each in model.inputs]
        self._function = _Function(model, options)
        outputs = base.namedtupledict("Outputs", model.body.outputs)
        self._name_outputs = functools.partial(tuple.__new__, outputs)

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a list, a dict or a lone array. Gives a tuple that takes names too."""
        if type(inputs) is not list:
            inputs = self._in_order(inputs)
        return self._name_outputs(self._function(*inputs))

    def explain(self, inputs: Any) -> Explanation:
        """The kernels for these inputs. A place is a node's name and position."""
        return self._function.explain(tuple(self._in_order(inputs)))

    def _in_order(self, inputs: Any) -> Sequence[Any]:
        if isinstance(inputs, dict | Mapping):
            if len(inputs) != len(self._names) or any(
                name not in inputs for name in self._names
            ):
                raise TypeError(f"the model takes {self._names}, not {list(inputs)}")
            return [inputs[name] for name in self._names]
        return inputs if isinstance(inputs, list | tuple) else [inputs]


class Backend(base.Backend):
    """`device` is "CPU", or one of mgb's GPUs, such as "CUDA:1"."""

    @classmethod
    def prepare(
        cls, model: Source, device: str = "CPU", **kwargs: Any
    ) -> PreparedModel:
        """Takes `fastmath` and `backend`, as `mgb.jit` does."""
        gpu = None if device.upper() == "CPU" else device.lower()
        options = Options(gpu, kwargs.get("backend"), kwargs.get("fastmath", False))
        return PreparedModel(Model(model), options)

    @classmethod
    def is_compatible(cls, model: Source, device: str = "CPU", **kwargs: Any) -> bool:
        try:
            Model(model)
        except UnsupportedError:
            return False
        return cls.supports_device(device)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        copy = onnx.helper.make_node("Identity", ["x"], ["y"])
        try:
            cls.run_node(copy, [np.zeros(1, np.float32)], device)
        except (_core.DeviceError, _core.CompileError, ValueError):
            return False
        return True

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """`inputs` has an array for each input that the node names."""
        helper, names = onnx.helper, list(filter(None, node.input))
        if not isinstance(inputs, Mapping):
            inputs = dict(zip(names, inputs, strict=True))
        arrays = {name: np.asarray(inputs[name]) for name in names}
        described = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
            )
            for name, array in arrays.items()
        ]
        # The checker wants each output to have some type, which nothing reads.
        outputs = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [])
            for name in filter(None, node.output)
        ]
        opset = kwargs.get("opset_version", onnx.defs.onnx_opset_version())
        model = helper.make_model(
            helper.make_graph([node], "node", described, outputs),
            opset_imports=[helper.make_opsetid(node.domain, opset)],
        )
        return cls.prepare(model, device, **kwargs).run(arrays)
