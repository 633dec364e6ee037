"""Notes what a function does with the sizes that it reads, beyond plain arithmetic.

Traces at a few sizes reveal a polynomial, and with every remainder, its quotients. They
cannot reveal a comparison with a size that none of them reached.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ..errors import Location, user_location
from ..plan import Tape

_POLYNOMIAL = (operator.add, operator.sub, operator.mul, operator.neg, operator.pos)
_DIVISIONS = (operator.floordiv, operator.mod)
_COMPARISONS = tuple(getattr(operator, x) for x in ("lt", "le", "gt", "ge", "eq", "ne"))


class SizeTape(Tape):
    """Its only scalars are arrays' extents, and what Python makes of them."""

    has_varying_sizes = True

    def __init__(self, leaf_count: int) -> None:
        super().__init__(leaf_count)
        self.shows_sizes = True
        # The numbers that each line needs to be the same at all sizes.
        self.relied_on: defaultdict[Location, set[str]] = defaultdict(set)
        # What each line divides, by the number of sizes after which remainders recur.
        self.dividends: defaultdict[tuple[Location, int], set[int]] = defaultdict(set)
        self._periods: dict[int, int] = {}

    def rely_on(self, *numbers: Any) -> None:
        self.relied_on[user_location()].add(repr(numbers))

    def compute(
        self, function: Callable[..., Any], operands: tuple[int, ...], example: Any
    ) -> int:
        values = list(map(self.value_of, operands))
        period = math.lcm(*(self._periods.get(x, 1) for x in operands))
        if type(example) is not int or function not in (*_POLYNOMIAL, *_DIVISIONS, pow):
            self.rely_on(*values)
        elif function not in _POLYNOMIAL:
            self.rely_on(*values[1:])
            if function in _DIVISIONS or len(values) == 3:
                period *= abs(values[-1])
                self.dividends[user_location(), period].add(values[0])
        register = super().compute(function, operands, example)
        self._periods[register] = period
        return register

    def require(
        self,
        function: Callable[..., Any] | None,
        operands: tuple[int, ...],
        outcome: Any,
    ) -> None:
        values = list(map(self.value_of, operands))
        if function in _COMPARISONS and all(type(x) is int for x in values):
            self.rely_on(values[0] - values[1])
        else:
            self.rely_on(*values)
