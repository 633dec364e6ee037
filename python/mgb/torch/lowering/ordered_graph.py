"""A graph whose operators work with their axes in the order of memory."""

from collections.abc import Callable, Sequence

from ...errors import Location
from ...graph import NEW_AXIS, Graph, Value
from ...layout import DType, inverse


class OrderedGraph(Graph):
    """What passes between two kernels is row-major, so a channels-last image would be
    transposed there and back. Here each operator stands between two shuffles, and
    those of neighbours cancel."""

    # From the outermost axis. It applies to operators of its rank.
    order: Sequence[int] = ()

    def __init__(self, locate: Callable[[], Location]) -> None:
        super().__init__(locate)
        # Integers that were widened, by the positions of the results.
        self._narrow: dict[int, Value] = {}

    def elemwise(self, mode: str, *operands: Value | float) -> Value:
        values = [x for x in operands if isinstance(x, Value)]
        if not any(map(self._applies_to, values)):
            return super().elemwise(mode, *operands)
        shuffled = (self._enter(x) if isinstance(x, Value) else x for x in operands)
        return self._leave(super().elemwise(mode, *shuffled))

    def cast(self, x: Value, dtype: DType) -> Value:
        """A round trip is left out, as a wide type halves a kernel's lanes."""
        narrow = self._narrow.get(x.position, x)
        for known in (x, narrow):
            if known.dtype == dtype:
                return known
        if self._applies_to(x):
            result = self._leave(super().cast(self._enter(x), dtype))
        else:
            result = super().cast(x, dtype)
        if x.dtype.kind == dtype.kind == "i" and x.dtype.itemsize < dtype.itemsize:
            self._narrow[result.position] = x
        return result

    def reduce(self, mode: str, x: Value, axes: Sequence[int]) -> Value:
        # A position among several axes depends on their order.
        if not self._applies_to(x) or (mode.startswith("arg") and len(axes) > 1):
            return super().reduce(mode, x, axes)
        moved = sorted(map(self.order.index, axes))
        return self._leave(super().reduce(mode, self._enter(x), moved))

    def concat(self, parts: Sequence[Value], axis: int) -> Value:
        if not self._applies_to(parts[0]):
            return super().concat(parts, axis)
        shuffled = [self._enter(part) for part in parts]
        return self._leave(super().concat(shuffled, self.order.index(axis)))

    def _applies_to(self, x: Value) -> bool:
        return len(x.shape) == len(self.order) > 1

    def _enter(self, x: Value) -> Value:
        missing = len(self.order) - len(x.shape)
        if not x.shape or list(self.order) == sorted(self.order):
            return x
        return self.dimshuffle(x, [max(a - missing, NEW_AXIS) for a in self.order])

    def _leave(self, x: Value) -> Value:
        return self.dimshuffle(x, inverse(self.order))
