"""Takes Dynamo's graphs through AOTAutograd, and puts regions in their nodes' place."""

import functools
import operator
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from torch._dynamo.backends.common import aot_autograd
from torch._functorch.compile_utils import fx_graph_cse
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch.fx import GraphModule

from ..options import Options
from .channels_last import convert_to_channels_last
from .decompositions import decompositions
from .lowering import Kind
from .memory import find_donors, find_exposed
from .partition import Part, Partition
from .pool_gradients import slim_pool_gradients
from .region import Region
from .report import GraphReport, Left, Report
from .runner import Runner
from .survey import Survey, name_of
from .tied_embeddings import merge_tied_gradients

_OPTIONS = {"fastmath": bool, "report": Report}


class _Compilation:
    """That of one of Dynamo's graphs."""

    def __init__(self, options: Options, report: Report | None) -> None:
        self._options = options
        self._report = report
        self._forward_outputs = 0  # Those after them are saved for the backward graph.

    def split(self, joint: GraphModule, inputs: Any, **settings: Any) -> Any:
        self._forward_outputs = settings["num_fwd_outputs"]
        convert_to_channels_last(joint.graph)
        slim_pool_gradients(joint.graph)
        return min_cut_rematerialization_partition(joint, inputs, **settings)

    def compile(
        self, role: str, module: GraphModule, inputs: Any
    ) -> Callable[..., Any]:
        graph = module.graph
        if role == "inference":
            # The partitioner does this to a joint graph.
            graph = fx_graph_cse(graph)
            convert_to_channels_last(graph)
        elif role == "backward":
            merge_tied_gradients(graph)
        survey = Survey(graph)
        partition = Partition(graph, survey.taken)
        count = self._forward_outputs if role == "forward" else None
        exposed = find_exposed(graph, count)

        parts = (step for step in partition.steps if isinstance(step, Part))
        regions = {
            part: Region(
                f"{role}_{i}",
                part,
                self._options,
                exposed,
                find_donors(part, partition, exposed),
            )
            for i, part in enumerate(parts)
        }
        if self._report is not None:
            self._report.graphs.append(_describe(role, survey, [*regions.values()]))
        return Runner(module, partition, regions, exposed)


def _describe(role: str, survey: Survey, regions: list[Region]) -> GraphReport:
    taken = (
        name_of(node)
        for node, kind in survey.taken.items()
        if kind in (Kind.COMPUTED, Kind.WRITE) and node.target is not operator.getitem
    )
    left = (Left(name_of(node), reason) for node, reason in survey.left.items())
    return GraphReport(role, Counter(taken), Counter(left), tuple(regions))


def _check(options: Mapping[str, Any], mode: str | None) -> None:
    if mode not in (None, "default"):
        raise ValueError(f"the mgb backend has no modes, but was given {mode!r}")
    for name, value in options.items():
        if name not in _OPTIONS:
            raise ValueError(f"unknown option {name!r}: mgb has {', '.join(_OPTIONS)}")
        if not isinstance(value, _OPTIONS[name]):
            wanted, found = _OPTIONS[name].__name__, type(value).__name__
            raise TypeError(f"option {name!r} must be a {wanted}, not a {found}")


def backend(
    module: GraphModule,
    example_inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Any:
    """What `torch.compile` finds under the name "mgb"."""
    options = options or {}
    _check(options, mode)
    compilation = _Compilation(
        Options(fastmath=options.get("fastmath", False)), options.get("report")
    )
    return aot_autograd(
        inference_compiler=functools.partial(compilation.compile, "inference"),
        fw_compiler=functools.partial(compilation.compile, "forward"),
        bw_compiler=functools.partial(compilation.compile, "backward"),
        partition_fn=compilation.split,
        decompositions=decompositions(),
        keep_inference_input_mutations=True,
    )(module, example_inputs)
