"""The graph that runs: PyTorch's nodes, and a call for each region."""

import functools
import operator
from collections.abc import Callable, Container, Mapping
from typing import Any

import torch
from torch._C._profiler import _RecordFunctionFast
from torch.fx import GraphModule, Node
from torch.fx.graph import _BoxedCodeGen

from .lowering.indexing import restore_index
from .partition import Part, Partition
from .region import Region
from .view_chains import collapse_views, reinterpret


def _recorded(region: Region) -> Callable[..., Any]:
    def call(*args: Any) -> Any:
        with _RecordFunctionFast(f"mgb::{region.__name__}"):
            return region(*args)

    return call


class Runner:
    """Takes a list and empties it, so that each tensor dies after its last use."""

    def __init__(
        self,
        module: GraphModule,
        partition: Partition,
        regions: Mapping[Part, Region],
        exposed: Container[Node],
    ) -> None:
        self._boxed_call = True  # Dynamo's wrappers copy only an instance's attributes.
        self._module = module
        self._partition = partition
        self._regions = regions
        self._exposed = exposed
        self._run = self._assemble(regions)

    def __call__(self, arguments: list[Any]) -> Any:
        is_profiled = torch.autograd.profiler._is_profiler_enabled
        try:
            return (self._run_for_profiler if is_profiled else self._run)(arguments)
        except IndexError as error:
            restore_index(error)
            raise

    @functools.cached_property
    def _run_for_profiler(self) -> Any:
        return self._assemble({part: _recorded(x) for part, x in self._regions.items()})

    def _assemble(self, callees: Mapping[Part, Callable[..., Any]]) -> Any:
        graph = torch.fx.Graph()
        graph.set_codegen(_BoxedCodeGen())
        copies: dict[Node, Node] = {}
        for step in self._partition.steps:
            if not isinstance(step, Part):
                self._copy_node(step, graph, copies)
                continue
            arguments = tuple(copies[node] for node in step.inputs)
            results = graph.call_function(callees[step], arguments)
            for i, node in enumerate(step.outputs):
                copies[node] = graph.call_function(operator.getitem, (results, i))
            for node in step.members:
                if node.target is torch.ops.aten.copy_.default:
                    copies[node] = copies[node.args[0]]
        return GraphModule(self._module, graph).forward

    def _copy_node(
        self, step: Node, graph: torch.fx.Graph, copies: dict[Node, Node]
    ) -> None:
        """Adds one of PyTorch's nodes, after the views that it reads."""
        for node in (x for x in step.all_input_nodes if x not in copies):
            if collapsed := collapse_views(node, self._partition, self._exposed):
                base, *place = collapsed
                copies[node] = graph.call_function(reinterpret, (copies[base], *place))
        for node in self._partition.with_repeated([step], known=copies):
            copies[node] = graph.node_copy(node, copies.__getitem__)
