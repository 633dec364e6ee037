"""Finds how a program's numbers follow its sizes.

A trace has only concrete numbers. One that differs between traces gets the formula that
fits it on a grid of sizes, which must then hold off the grid too. That is enough
only for arithmetic, so the function may make no other use of a number that differs.
"""

import contextlib
import itertools
import math
import operator
from collections.abc import Callable

import numpy as np

from ..errors import TraceError
from ..layout import Array
from .formulas import Formula, Grid
from .samples import Sample, Sampler, Sizes

# How large an argument is made, to find a limit such as that of `x[:1000]`.
_MANY_ELEMENTS = 1 << 22
# Each combination of remainders takes a trace to check.
_MAX_REMAINDERS = 1024

Reader = Callable[[Sample], Array]


class Survey:
    def __init__(self, sampler: Sampler) -> None:
        self._sampler = sampler
        self._example = example = sampler.example_sizes
        self.first = sampler.trace(example)
        self._samples = {example: self.first}
        slices = [x for x in self.first.program.nodes if x.name == "Subtensor"]
        self._grid = Grid(
            example, math.lcm(2, *(s for x in slices for s in x.attributes))
        )
        for sizes in self._grid.points:
            try:
                self._add(sizes)
            except (ValueError, IndexError) as error:
                where = self._describe(sizes)
                raise ValueError(f"the function fails with {where}: {error}") from error

        self._probe_remainders(3)
        self._probe(tuple(n * (i + 2) for i, n in enumerate(example)))
        largest = max([1, *map(math.prod, sampler.shapes(example))])
        factor = max(5, math.isqrt(_MANY_ELEMENTS // largest))
        for i, n in enumerate(example):
            repeats = max(list(of.values()).count(i) for of in sampler.symbols)
            self._probe_axis(i, n * (factor**2 if repeats == 1 else factor))
        self._probe_divisions()

    def varies(self, read: Reader) -> bool:
        first = read(self.first)
        return any(
            x.shape != first.shape or x.tobytes() != first.tobytes()
            for x in map(read, self._samples.values())
        )

    def fit(self, read: Reader) -> Formula | None:
        values = [float(read(self._samples[sizes])) for sizes in self._grid.points]
        if not all(map(math.isfinite, values)):
            return None
        formulas = self._grid.fit([int(value) for value in values])
        self._probe_remainders(len(formulas))
        found = np.array([read(sample) for sample in self._samples.values()])
        for formula in formulas:
            given = np.array([formula.at(sizes) for sizes in self._samples])
            with np.errstate(over="ignore"):
                if given.astype(found.dtype).tobytes() == found.tobytes():
                    return formula
        return None

    def _add(self, sizes: Sizes) -> None:
        if sizes in self._samples:
            return
        sample = self._samples[sizes] = self._sampler.trace(sizes)
        for location, numbers in self.first.uses.relied_on.items():
            if sample.uses.relied_on.get(location, numbers) != numbers:
                raise TraceError.at(
                    location,
                    "Python needs the value of a dynamic size here",
                    "Write x.shape[0] for len(x), use it only with +, -, *, // and "
                    "traced arrays, and keep slices within bounds. Or fix that axis.",
                )
        program = self.first.program
        pairs = zip(
            program.nodes, sample.program.nodes, program.locations, strict=False
        )
        for node, other, location in pairs:
            if node != other:
                raise TraceError.at(
                    location,
                    f"with {self._describe(sizes)}, it computes something else",
                    "Fix the axes that it branches or loops on.",
                )

    def _probe(self, sizes: Sizes) -> None:
        # The function need not take every size, as when it splits an axis.
        with contextlib.suppress(ValueError, OverflowError, AssertionError):
            self._add(sizes)

    def _probe_axis(self, i: int, size: int) -> None:
        self._probe((*self._example[:i], size, *self._example[i + 1 :]))

    def _probe_remainders(self, divisor: int) -> None:
        for i, n in enumerate(self._example):
            for size in range(n + 1, n + divisor):
                self._probe_axis(i, size)

    def _probe_divisions(self) -> None:
        """Tries every combination of the remainders that the function could see."""
        periods = [1] * len(self._example)
        for (location, period), dividends in self.first.uses.dividends.items():
            for sizes, sample in self._samples.items():
                moved = [i for i, n in enumerate(sizes) if n != self._example[i]]
                others = sample.uses.dividends.get((location, period), dividends)
                if len(moved) == 1 and others != dividends:
                    periods[moved[0]] = math.lcm(periods[moved[0]], period)
            if math.prod(periods) > _MAX_REMAINDERS:
                raise TraceError.at(
                    location,
                    f"dynamic sizes leave more than {_MAX_REMAINDERS} remainders here",
                    "Fix the axes that it divides.",
                )
        for steps in itertools.product(*map(range, periods)):
            self._probe(tuple(map(operator.add, self._example, steps)))

    def _describe(self, sizes: Sizes) -> str:
        pairs = zip(self._sampler.names, sizes, strict=True)
        return ", ".join(f"{name}={size}" for name, size in pairs)
