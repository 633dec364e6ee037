"""Gathers the nodes that mgb takes into regions, each of which becomes one call.

PyTorch's nodes keep their order. Each of mgb's waits until one of those needs it, and
connected nodes that wait equally long form a group. A group then joins an earlier
region that has its operands at hand, if that takes no more memory.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import torch
from torch.fx import Node

from .lowering import Kind
from .survey import uses_of_memory
from .tensors import bytes_of, tensors_of

# The position of the next of PyTorch's nodes, and a rank among the steps before that.
Slot = tuple[int, float]


@dataclass(eq=False)
class Part:
    """The nodes of one region."""

    slot: Slot
    members: list[Node]
    nodes: list[Node] = field(default_factory=list)  # With the views that they read.
    inputs: list[Node] = field(default_factory=list)
    outputs: list[Node] = field(default_factory=list)


def _has_effects(node: Node) -> bool:
    schema = getattr(node.target, "_schema", None)
    return node.op == "call_function" and (schema.is_mutable if schema else False)


class Partition:
    def __init__(self, graph: torch.fx.Graph, taken: Mapping[Node, Kind]) -> None:
        self._kinds = taken
        self._positions = {node: i for i, node in enumerate(graph.nodes)}
        self._end = len(self._positions) - 1
        nodes = [node for node in graph.nodes if not self.is_repeated(node)]
        # What each node reads, and what reads each, seen through repeated nodes.
        self.sources: dict[Node, dict[Node, None]] = {}
        self.readers: dict[Node, list[Node]] = defaultdict(list)
        for node in graph.nodes:
            self._link(node)

        self._parts: dict[Node, Part] = {}
        self._last_readers: dict[Node, Part] = {}
        self._floors: dict[Node, int] = {}
        groups = self._group(self._find_deadlines(nodes))
        for rank, (deadline, members) in enumerate(groups):
            self._place(members, deadline, rank)
        parts = list(dict.fromkeys(self._parts.values()))
        for part in parts:
            self._complete(part)
        # PyTorch's nodes but the repeated ones, and the regions, in the order they run.
        self.steps: list[Node | Part] = sorted(
            [*(node for node in nodes if node not in taken), *parts], key=self.slot_of
        )

    def is_taken(self, node: Node) -> bool:
        return node in self._kinds

    def is_computed(self, node: Node) -> bool:
        return self._kinds.get(node) is Kind.COMPUTED

    def is_view(self, node: Node) -> bool:
        return self._kinds.get(node) is Kind.VIEW

    def is_repeated(self, node: Node) -> bool:
        return self._kinds.get(node) in (Kind.VIEW, Kind.GENERATED)

    def slot_of(self, step: Node | Part) -> Slot:
        step = self._parts.get(step, step)
        return (
            step.slot if isinstance(step, Part) else (self._positions[step], math.inf)
        )

    def with_repeated(
        self, nodes: Iterable[Node], known: Iterable[Node] = ()
    ) -> list[Node]:
        """`nodes` and the repeated nodes that they read, in order."""
        pending = list(nodes)
        found = set(pending)
        for node in pending:
            for operand in node.all_input_nodes:
                if (
                    self.is_repeated(operand)
                    and operand not in found
                    and operand not in known
                ):
                    found.add(operand)
                    pending.append(operand)
        return sorted(found, key=self._positions.__getitem__)

    def _link(self, node: Node) -> None:
        sources = self.sources[node] = {}
        for operand in node.all_input_nodes:
            is_repeated = self.is_repeated(operand)
            sources.update(self.sources[operand] if is_repeated else {operand: None})
        if not self.is_repeated(node):
            for source in sources:
                self.readers[source].append(node)

    def _predecessors(self, node: Node) -> list[Node]:
        """A write also follows whatever reads the old elements."""
        predecessors = list(self.sources[node])
        if self._kinds.get(node) is Kind.WRITE:
            readers = uses_of_memory(node.args[0], self.readers.__getitem__)
            position = self._positions[node]
            predecessors += (x for x in readers if self._positions[x] < position)
        return predecessors

    def _find_deadlines(self, nodes: list[Node]) -> dict[Node, int]:
        """No node moves past one of PyTorch's that writes to memory."""
        deadlines: dict[Node, int] = {}
        barrier = self._end
        for node in reversed(nodes):
            deadline = self._positions[node]
            if node in self._kinds:
                deadline = deadlines[node] = min(deadlines.get(node, barrier), barrier)
            elif _has_effects(node):
                barrier = deadline
            for other in self._predecessors(node):
                if other in self._kinds:
                    deadlines[other] = min(deadlines.get(other, deadline), deadline)

        floor = 0
        for node in nodes:
            self._floors[node] = floor
            if node not in self._kinds and _has_effects(node):
                floor = self._positions[node]
            elif node in self._kinds and node.target is operator.getitem:
                deadlines[node] = deadlines[node.args[0]]
        return deadlines

    def _group(self, deadlines: dict[Node, int]) -> list[tuple[int, list[Node]]]:
        neighbours: dict[Node, list[Node]] = defaultdict(list)
        for node, deadline in deadlines.items():
            for other in self._predecessors(node):
                if deadlines.get(other) == deadline:
                    neighbours[node].append(other)
                    neighbours[other].append(node)
        groups, seen = [], set()
        for first in sorted(
            deadlines, key=lambda n: (deadlines[n], self._positions[n])
        ):
            if first in seen:
                continue
            seen.add(first)
            members = [first]
            for node in members:
                fresh = dict.fromkeys(x for x in neighbours[node] if x not in seen)
                seen.update(fresh)
                members += fresh
            groups.append((deadlines[first], members))
        return groups

    def _place(self, members: list[Node], deadline: int, rank: int) -> None:
        inputs = self._inputs_of(members)
        inside = set(members)
        before = (x for n in members for x in self._predecessors(n) if x not in inside)
        floor = max(self._floors[node] for node in members), math.inf
        ready = max([floor, *map(self.slot_of, before)])
        growth = sum(map(bytes_of, self._outputs_of(members)))

        shared: dict[Part, int] = defaultdict(int)
        for node in filter(tensors_of, inputs):
            for part in {self._parts.get(node), self._last_readers.get(node)}:
                if part and ready <= part.slot <= (deadline, rank):
                    shared[part] += bytes_of(node)
        part = max(shared, key=lambda part: (shared[part], part.slot), default=None)
        if part is None or (growth > shared[part] and part.slot[0] != deadline):
            # Waiting for the graph's end would only keep the operands alive.
            if deadline == self._end and growth <= sum(map(bytes_of, inputs)):
                deadline = min(ready[0] + math.isinf(ready[1]), deadline)
            part = Part((deadline, rank), [])
        part.members += members
        self._parts.update(dict.fromkeys(members, part))
        self._last_readers.update(dict.fromkeys(inputs, part))

    def _inputs_of(self, members: list[Node]) -> list[Node]:
        inside = set(members)
        sources = (x for node in members for x in self.sources[node] if x not in inside)
        return list(dict.fromkeys(sources))

    def _outputs_of(self, members: list[Node]) -> list[Node]:
        inside = set(members)
        return [
            node
            for node in members
            if self._kinds[node] is not Kind.WRITE
            and not inside.issuperset(self.readers[node])
        ]

    def _complete(self, part: Part) -> None:
        part.members.sort(key=self._positions.__getitem__)
        part.nodes = self.with_repeated(part.members)
        part.inputs = self._inputs_of(part.members)
        part.outputs = self._outputs_of(part.members)
