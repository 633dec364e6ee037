"""A random graph, with the arrays to call it on: their sizes, layouts and overlaps."""

import os

import numpy as np

from . import extents, samples
from .generator import Generator
from .layouts import Layout
from .running import check, compile_graph
from .trials import Buffer, Trial


def choose_seeds(default):
    """The range that MGB_TEST_SEEDS gives as FIRST:END, if it is set."""
    chosen = os.environ.get("MGB_TEST_SEEDS")
    return range(*map(int, chosen.split(":"))) if chosen else default


class Case:
    """Everything follows from the seed."""

    def __init__(self, seed, exact):
        self.seed = seed
        rng = np.random.default_rng([seed, exact])
        self._generator = generator = Generator(rng, exact)
        self.graph = graph = generator.generate()
        # Whether to compile for the arrays of one call, which may then be strided.
        self.is_specialised = rng.random() < 0.35
        self._sample = (
            samples.mixed if exact and rng.random() < 0.5 else samples.ordinary
        )
        self._data_seed = rng.integers(2**63)

        def layout(value, strided):
            if strided:
                return Layout.random(rng, value.rank)
            return Layout.row_major(value.rank, int(rng.integers(3)))

        self._layouts = [
            layout(x, x.strided or (self.is_specialised and rng.random() < 0.6))
            for x in graph.arguments
        ] + [layout(x, False) for x in graph.results]
        self.overlap = self._choose_overlap(rng) if rng.random() < 0.4 else None

    @property
    def growths(self):
        """The amounts that one compiled function can have added to its free extents."""
        free = self._generator.sizes.keys() - self._generator.pinned
        return (0, 1) if free and not self.is_specialised else (0,)

    def trial(self, growth=0):
        rng = np.random.default_rng(self._data_seed)
        sizes = {
            symbol: size if symbol in self._generator.pinned else size + growth
            for symbol, size in self._generator.sizes.items()
        }
        buffers = []
        for i, x in enumerate(self._parameters):
            contents = None
            if i < len(self.graph.arguments) and x not in self._generator.write_only:
                contents = self._sample(
                    rng, x.dtype, extents.resolve_all(x.shape, sizes)
                )
            buffers.append(
                Buffer(self._layouts[i], contents, i in (self.overlap or ()))
            )
        return Trial(self.graph, sizes, tuple(buffers), self.is_specialised)

    def call(self, growth=0):
        """Fresh arrays, with the same contents each time."""
        return self.trial(growth).call()

    @property
    def _parameters(self):
        return self.graph.arguments + self.graph.results

    def _choose_overlap(self, rng):
        """The positions of an input and an output that share memory."""
        graph, parameters = self.graph, self._parameters
        inputs = [i for i, x in enumerate(graph.arguments) if x not in graph.assigned]
        outputs = [
            i
            for i, x in enumerate(parameters)
            if i >= len(graph.arguments) or x in self._generator.write_only
        ]
        pairs = [(i, o) for i in inputs for o in outputs]
        twins = [
            (i, o)
            for i, o in pairs
            if parameters[i].dtype == parameters[o].dtype
            if parameters[i].shape == parameters[o].shape
        ]
        if twins and rng.random() < 0.6:  # Element for element.
            pair = twins[rng.integers(len(twins))]
            for position in pair:
                self._layouts[position] = Layout.row_major(parameters[position].rank)
            return pair
        return pairs[rng.integers(len(pairs))] if pairs else None


def check_case(case, path, target=None):
    """Compiles the graph once, and checks it at each size that it allows."""
    examples = case.call().arguments if case.is_specialised else None
    executable = compile_graph(case.graph, path, target, examples)
    for growth in case.growths:
        call = case.call(growth)
        try:
            check(case.graph, executable, *call.arguments, out=call.out)
        except Exception as error:
            layouts = [(array.shape, array.strides) for array in call.arguments]
            error.add_note(f"seed {case.seed}, shapes and strides {layouts}")
            error.add_note(
                f"specialised: {case.is_specialised}, overlap: {case.overlap}"
            )
            raise
