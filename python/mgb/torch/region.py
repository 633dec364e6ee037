"""A region as a function of tensors, compiled for the shapes that it is called with."""

import ctypes
import functools
import math
import re
from collections.abc import Callable, Container, Mapping
from typing import Any

import torch
from torch.fx import Node

from .. import _core
from .._core import DeviceArray
from ..callbacks import address_of
from ..devices import TorchDevice
from ..dispatch import Args, Dispatcher, Kwargs
from ..errors import Location
from ..explain import Explanation
from ..graph import Graph, Program, Value
from ..layout import Layout, Shape
from ..options import Options
from ..plan import Form, Recipe, Tape
from ..variants import Variants
from .lowering import OrderedGraph, lower
from .partition import Part
from .tensors import example_of, is_laid_alike, order_of, tensors_of
from .view_chains import reinterpret

# The C library keeps smaller blocks, so that their pages are not faulted in again.
_MIN_POOLED_BYTES = 1 << 17

_FRAME = re.compile(r'File "([^"]+)", line (\d+)')


def location_of(node: Node) -> Location:
    frames = _FRAME.findall(node.meta.get("stack_trace") or "")
    file, line = frames[-1] if frames else ("", 0)
    return Location(file, int(line))


@functools.cache
def _find_parallel_for() -> int:
    """`at::parallel_for`, by its name in PyTorch's stable C interface."""
    return address_of(ctypes.CDLL(torch._C.__file__).torch_parallel_for)


def _view(argument: Any) -> Any:
    if not isinstance(argument, torch.Tensor):
        return argument
    has_memory = not argument._is_zerotensor()
    return TorchDevice.view(argument if has_memory else argument.clone())


def _tensor_of(view: Any) -> Any:
    return view.array if isinstance(view, DeviceArray) else view


def _restride(view: Any, shape: Shape, strides: Shape) -> Any:
    return reinterpret(_tensor_of(view), shape, strides, 0)


class Region(Dispatcher):
    """Takes a part's inputs, and gives a tuple of its outputs."""

    def __init__(
        self,
        name: str,
        part: Part,
        options: Options,
        exposed: Container[Node],
        donors: Mapping[Node, Node],
    ) -> None:
        super().__init__()
        self.__name__ = name
        self._part = part
        self._donors = donors
        self._unseen = {node for node in part.outputs if node not in exposed}
        self._place = tensors_of(part.members[0])[0].device
        self._options = options
        self._variants = Variants()
        self._latest: tuple[Program, Options] | None = None

    def explain(self) -> Explanation | None:
        """The kernels for the latest new shapes. None before the first call."""
        return Explanation.of_program(*self._latest) if self._latest else None

    def _call_slowly(self, args: Args, kwargs: Kwargs) -> Any:
        views = tuple(map(_view, args))
        plan = self._find(views, {}) or self._make_plan(views, {})
        return tuple(map(_tensor_of, plan.run(list(views))))

    def _make_plan(self, args: Args, kwargs: Kwargs) -> _core.Plan:
        tape = Tape(len(args))
        for register, x in enumerate(args):
            if not isinstance(x, DeviceArray):
                tape.pin(register, x)
        graph, values, registers = self._trace(args, tape)
        results: list[Value] = []
        forms = []
        for node in self._part.outputs:
            if node not in registers:
                registers[node] = tape.next_register + len(results)
                value, order = values[node], order_of(example_of(node))
                results.append(graph.dimshuffle(value, order))
                layout = Layout.dense(value.shape, order)
                forms.append(Form(allocator=self._allocator(node, value, layout)))
        program = graph.finish(results)

        device = TorchDevice(_view(torch.empty(0, device=self._place)))
        options = self._options
        if self._place.type == "cpu":
            device.parallel_for = _find_parallel_for()
        else:
            options = options.on(device)
        self._latest = program, options
        plan = _core.Plan(
            Recipe(
                *self._variants.select(program, options),
                tape,
                forms,
                returned=tuple(registers[node] for node in self._part.outputs),
                written=[],  # AOTAutograd bumps the versions of what a graph writes.
                work=program.work,
                device=device,
            )
        )
        self._remember(args, kwargs, plan)
        return plan

    def _trace(
        self, args: Args, tape: Tape
    ) -> tuple[Graph, dict[Node, Any], dict[Node, int]]:
        """Gives each node's value, and the registers of outputs that lie in inputs."""
        graph, values, _ = self._lower(args, {})
        heirs: dict[int, Node] = {}  # By their donors' registers.
        layouts: dict[int, Layout] = {}
        for node, donor in self._donors.items():
            register = self._part.inputs.index(donor)
            layout = Layout.dense(values[node].shape, order_of(example_of(node)))
            if is_laid_alike(Layout.of(args[register]), layout):
                heirs[register], layouts[register] = node, layout
        if heirs:
            # A donor enters in its heir's shape, as a reshape could cost a kernel.
            graph, values, arrays = self._lower(args, layouts)

        registers = {}
        for register, node in heirs.items():
            graph.write(arrays[register], values[node])
            tensor, layout = args[register].array, layouts[register]
            registers[node] = register
            if (tensor.shape, tensor.stride()) != layout:
                operands = register, *map(tape.constant, layout)
                registers[node] = tape.compute(_restride, operands, torch.empty(0))
        return graph, values, registers

    def _lower(
        self, args: Args, layouts: Mapping[int, Layout]
    ) -> tuple[Graph, dict[Node, Any], dict[int, Value]]:
        """`layouts` has, by register, those that some arrays are to be taken in."""
        location = location_of(self._part.members[0])
        graph = OrderedGraph(lambda: location)
        values = dict(zip(self._part.inputs, args, strict=True))
        arrays = {}
        for register, (node, x) in enumerate(values.items()):
            if isinstance(x, DeviceArray):
                layout = layouts.get(register, Layout.of(x))
                array = arrays[register] = graph.array_input(x.dtype, layout, register)
                is_reshaped = array.shape != x.shape
                values[node] = graph.reshape(array, x.shape) if is_reshaped else array
        for node in self._part.nodes:
            location = location_of(node)
            values[node] = lower(graph, node, values)
        return graph, values, arrays

    def _allocator(self, node: Node, value: Value, layout: Layout) -> Callable[[], Any]:
        """The pool's tensors cannot be resized, so none of those reaches the caller."""
        size = math.prod(value.shape) * value.dtype.itemsize
        if (
            self._place.type == "cpu"
            and node in self._unseen
            and size >= _MIN_POOLED_BYTES
        ):
            return _core.TorchPool(
                _core.Tensor(value.dtype, *layout, None), torch._C._from_dlpack
            )
        dtype = example_of(node).dtype
        return functools.partial(
            torch.empty_strided, *layout, dtype=dtype, device=self._place
        )
