"""Random graphs. `cases` adds the arrays to run them on."""

import math
import random

import numpy as np

from . import dtypes, extents, samples
from .dtypes import FLOATS, f32, f64, i1
from .evaluator import ROUNDING_REDUCTIONS
from .extents import Symbol
from .graph import COMPARISONS, Cut, Graph, concat, elemwise
from .modes import MODES, reduce_modes

# On both sides of each vector width, and of the work that is worth a thread.
_SHORT = (1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65)
_LONG = (127, 128, 129, 257, 1000, 1024, 4099, 20011, 70001)

# These read the sign of a NaN, which is unspecified.
_UNPREDICTABLE = ("copysign", "signbit")
_COMMON = ("add", "sub", "mul", "true_div")
_COMMON_MATHS = ("exp", "tanh", "erf", "sigmoid", "gelu", "silu", "softplus", "atan")
# The modes whose bounds stay tight when their operands are inexact.
_WELL_BOUNDED = (*_COMMON, *_COMMON_MATHS, "max", "min", "abs", "square", "relu")


class Generator:
    """Grows one graph. With `exact`, it has one right answer, bit for bit.

    `sizes` gives a value to each symbol. The graph stays valid if those that are not
    in `pinned` grow.
    """

    def __init__(self, rng, exact):
        self.rng = rng
        self.random = random.Random(int(rng.integers(2**63)))
        self.exact = exact
        self.graph = Graph(buffer_form=self.chance(0.3))
        self.is_dynamic = self.chance(0.5)
        self.max_elements = 150_000 if self.chance(0.2) else 3000
        self.sizes = {}
        self.pinned = set()  # The `?` extents that stand for a static one.
        self.values = []
        self.inexact = set()
        self.write_only = []  # Buffers whose first contents are never read.

    def generate(self):
        self.argument(self.element_type(), self.first_shape())
        steps = {
            self.apply_mode: 12,
            self.cast: 2,
            self.shuffle: 2,
            self.broadcast: 1,
            self.reshape: 2,
            self.slice: 2,
            self.set_slices: 2,
            self.gather: 2,
            self.iota: 1,
            self.concat: 2,
            self.reduce: 3,
            self.assign: 2 if self.graph.buffer_form else 0,
        }
        count = self.random.randint(3, 40 if self.chance(0.2) else 14)
        for step in self.random.choices(list(steps), list(steps.values()), k=count):
            if result := step(self.pick()):
                self.values.append(result)
        self.finish()
        return self.graph

    def finish(self):
        body = self.graph.body
        used = {x for node in body for x in getattr(node, "operands", ())}
        outputs = [value for value in self.values if value not in used][-4:]
        if not outputs or self.chance(0.4):
            outputs.append(self.random.choice(self.values))
        for output in outputs:
            if self.graph.buffer_form:
                self.assign(output)
            else:
                self.graph.returns(output)

    # Choices.

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self):
        return self.values[-1] if self.chance(0.6) else self.random.choice(self.values)

    def element_type(self):
        common = self.chance(0.4)
        choices = dtypes.ALL if self.exact else FLOATS
        return self.random.choice((f32, f32, f64) if common else choices)

    def first_shape(self):
        rank = self.random.choice((0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4))
        while True:
            shape = self.random.choices(_SHORT + _LONG, k=rank)
            size = math.prod(shape)
            if rank == 0 or self.max_elements // 3000 <= size <= self.max_elements:
                break
        if rank and self.chance(0.05):
            shape[self.random.randrange(rank)] = 0
        return [self.maybe_symbol(size) for size in shape]

    def maybe_symbol(self, size):
        if not (self.is_dynamic and self.chance(0.6)):
            return size
        symbol = Symbol(f"n{len(self.sizes)}")
        self.sizes[symbol] = size
        return symbol

    def maybe_pinned(self, extent):
        if not (self.is_dynamic and isinstance(extent, int) and self.chance(0.15)):
            return extent
        symbol = Symbol(f"is{extent}")
        self.sizes[symbol] = extent
        self.pinned.add(symbol)
        return symbol

    def count(self, shape):
        return math.prod(extents.resolve_all(shape, self.sizes))

    def fits(self, shape):
        # An empty tensor's other extents count, as a reduction may drop the empty one.
        sizes = extents.resolve_all(shape, self.sizes)
        size = math.prod(max(size, 1) for size in sizes)
        return len(shape) <= 5 and size <= 2 * self.max_elements

    # Operands.

    def argument(self, dtype, shape):
        strided = self.graph.buffer_form and self.chance(0.4)
        self.values.append(self.graph.argument(dtype, *shape, strided=strided))
        return self.values[-1]

    def partner(self, x, dtype, others=(), within=False):
        """An operand that broadcasts with `x` and the others (`within`: to them)."""
        shape = extents.broadcast_shapes([value.shape for value in (x, *others)])
        shared = [
            value
            for value in self.values
            if value not in self.inexact or (x in self.inexact and dtype in FLOATS)
            if self.broadcasts(value.shape, shape)
            if not within or extents.broadcast_shapes([shape, value.shape]) == shape
        ]
        if shared and self.chance(0.5):
            value = self.random.choice(shared)
            return value if value.dtype == dtype else self.convert(value, dtype)
        if self.chance(0.35):
            return self.scalar(dtype)
        shape = shape[self.random.randint(0, len(shape)) if self.chance(0.3) else 0 :]
        shape = [1 if self.chance(0.2) else n for n in shape]
        return self.argument(
            dtype, [n if n == 1 else self.maybe_pinned(n) for n in shape]
        )

    def broadcasts(self, first, second):
        pairs = zip(reversed(first), reversed(second), strict=False)
        agree = all(a == b or 1 in (a, b) for a, b in pairs)
        return agree and self.fits(extents.broadcast_shapes([first, second]))

    def scalar(self, dtype):
        if self.chance(0.3):
            return self.graph.scalar_argument(dtype)
        if self.exact and self.chance(0.3):
            number = self.rng.choice(samples.extreme_values(dtype))
        else:
            number = samples.ordinary(self.rng, dtype, ())
        return self.graph.constant(number, dtype)

    def track(self, value, rounds=False):
        if rounds or not self.inexact.isdisjoint(value.operands):
            self.inexact.add(value)
        return value

    def convert(self, x, dtype):
        return self.track(x.astype(dtype))

    def without_negative_zero(self, x):
        """Adding 0 hides which zero a max or min chose, which is unspecified."""
        return self.track(x + 0.0) if x.dtype in FLOATS else x

    # Steps. Each returns a new value, or None if it does not apply to `x`.

    def choose_mode(self, x):
        allowed = [
            name
            for name, mode in MODES.items()
            if x.dtype in mode.types and name not in _UNPREDICTABLE
            if mode.is_exact(x.dtype) or not self.exact
            if name in _WELL_BOUNDED or x not in self.inexact
        ]
        favourites = [name for name in _COMMON + _COMMON_MATHS if name in allowed]
        return self.random.choice(
            favourites if favourites and self.chance(0.5) else allowed
        )

    def apply_mode(self, x):
        name = self.choose_mode(x)
        mode, operands = MODES[name], [x]
        while len(operands) < mode.arity - (name == "select"):
            operands.append(self.partner(x, x.dtype, operands))
        self.random.shuffle(operands)
        if name == "select":
            operands.insert(0, self.partner(x, i1, operands))

        dtype = x.dtype if name in COMPARISONS and self.chance(0.5) else None
        result = elemwise(name, *operands, dtype=dtype)
        self.track(result, rounds=not mode.is_exact(x.dtype))
        return self.without_negative_zero(result) if mode.picks_a_zero else result

    def cast(self, x):
        choices = FLOATS if x in self.inexact else dtypes.ALL
        return self.convert(x, self.random.choice(choices))

    def shuffle(self, x):
        pattern = [a for a in range(x.rank) if x.shape[a] != 1 or self.chance(0.5)]
        if x.rank < 4 and self.chance(0.3):
            pattern.append(-1)
        self.random.shuffle(pattern)
        return self.track(x.dimshuffle(*pattern))

    def broadcast(self, x):
        shape = (1,) * self.random.randint(0, 1) + x.shape
        choices = [*_SHORT[:12], *self.sizes]
        shape = [self.random.choice(choices) if n == 1 else n for n in shape]
        return self.track(x.broadcast(*shape)) if self.fits(shape) else None

    def reshape(self, x):
        shape = list(x.shape)
        start = self.random.randint(0, max(x.rank - 1, 0))
        part = slice(start, start + self.random.randint(1, 3))
        merged = extents.product(shape[part])
        regroupings = [[merged], shape[part][::-1]]
        if isinstance(merged, int):
            factors = [n for n in (2, 3, 4, 5, 8, 16) if merged % n == 0]
            regroupings += [[n, merged // n] for n in factors[:1]]
            regroupings += [[merged // n, n] for n in factors[-1:]]
        shape[part] = self.random.choice(regroupings)
        return self.track(x.reshape(*shape)) if self.fits(shape) else None

    def cut(self, extent):
        if self.chance(0.4):
            return Cut()
        margins = (0, 0, 1, 2) if self.count([extent]) > 4 or self.chance(0.1) else (0,)
        step = self.random.choice((1, 1, -1, -1, 2, 3, -2))
        return Cut(*self.random.choices(margins, k=2), step)

    def slice(self, x):
        return self.track(x.slice(*map(self.cut, x.shape))) if x.rank else None

    def update(self, x, cuts):
        """What to put in that slice of `x`: often something that `x` holds."""
        if self.chance(0.3):
            return self.partner(self.track(x.slice(*cuts)), x.dtype, within=True)
        moved = [
            Cut(cut.back, cut.front, cut.step * self.random.choice((1, 1, -1)))
            if self.chance(0.3)
            else cut
            for cut in cuts
        ]
        old = self.track(x.slice(*moved))
        if x.dtype == i1 or self.chance(0.2):
            return old
        return self.track(old + self.partner(old, x.dtype, within=True))

    def set_slices(self, x):
        if x.rank == 0:
            return None
        for _ in range(self.random.randint(1, 3)):
            cuts = list(map(self.cut, x.shape))
            x = self.track(x.set_slice(self.update(x, cuts), *cuts))
        return x

    def indices(self, extent, shape):
        """Integers that are in range for `extent`, and so for any that is larger."""
        dtype = self.random.choice((dtypes.i64, dtypes.i64, *dtypes.INTS))
        limit = min(self.count([extent]), np.iinfo(dtype).max // 2)
        if shape and self.chance(0.2):
            raw = self.graph.iota(dtype, self.random.randrange(len(shape)), *shape)
        elif shape or self.chance(0.5):
            raw = self.argument(dtype, shape)
        else:
            raw = self.graph.scalar_argument(dtype)
        if dtype.kind == "u":
            return elemwise("mod", raw, limit)
        return elemwise("mod", raw, 2 * limit) - limit

    def gather(self, x):
        full = [axis for axis, n in enumerate(x.shape) if self.count([n]) > 0]
        if not full:
            return None
        axes = sorted(self.random.sample(full, min(len(full), 1 + self.chance(0.3))))
        shape = [
            self.random.choice((0, *_SHORT, n, n)) if axis in axes else n
            for axis, n in enumerate(x.shape)
        ]
        if not self.fits(shape):
            return None

        def indices(axis):
            own = [1 if self.chance(0.4) else n for n in shape]
            start = self.random.randint(0, x.rank) if self.chance(0.2) else 0
            return self.indices(x.shape[axis], own[start:])

        return self.track(x.gather({axis: indices(axis) for axis in axes}))

    def iota(self, x):
        if x.rank == 0:
            return None
        counts = self.graph.iota(x.dtype, self.random.randrange(x.rank), *x.shape)
        return counts if x.dtype == i1 or self.chance(0.4) else self.track(x + counts)

    def concat(self, x):
        if x.rank == 0 or not self.fits((3, *x.shape)):
            return None
        axis = self.random.randrange(x.rank)
        before, after = x.shape[:axis], x.shape[axis + 1 :]
        like_x = [v for v in self.values if (v.dtype, v.shape) == (x.dtype, x.shape)]

        def piece():
            if self.chance(0.4):
                extent = self.maybe_symbol(self.random.randint(0, 5))
                return self.argument(x.dtype, (*before, extent, *after))
            cuts = [Cut()] * axis + [self.cut(x.shape[axis])]
            return self.track(self.random.choice(like_x).slice(*cuts))

        pieces = [x, *(piece() for _ in range(self.random.randint(1, 2)))]
        self.random.shuffle(pieces)
        return self.track(concat(pieces, axis))

    def reduce(self, x):
        if x.rank == 0:
            return None
        count = 1 if self.chance(0.6) else self.random.randint(1, x.rank)
        axes = sorted(self.random.sample(range(x.rank), count))
        terms = self.count([x.shape[axis] for axis in axes])

        def rounds(mode):
            return x.dtype in FLOATS and mode in ROUNDING_REDUCTIONS

        allowed = [
            mode
            for mode in reduce_modes(x.dtype)
            if terms or mode in ROUNDING_REDUCTIONS
            if not (self.exact and rounds(mode))
            if x not in self.inexact or mode not in ("product", "argmin", "argmax")
        ]
        if not allowed:
            return None
        mode, keepdim = self.random.choice(allowed), self.chance(0.7)
        result = self.track(x.reduce(mode, *axes, keepdim=keepdim), rounds(mode))
        if mode in ("min", "max"):
            result = self.without_negative_zero(result)
        if keepdim and result.dtype == x.dtype != i1 and self.chance(0.6):
            self.values.append(result)
            return self.track(x - result)
        return result

    def assign(self, x):
        """Updates an argument in place or fills a new one, which later ops may read."""
        like_x = [
            argument
            for argument in self.graph.arguments
            if (argument.dtype, argument.shape) == (x.dtype, x.shape)
            if not argument.is_scalar
        ]
        if like_x and self.chance(0.6):
            buffer = self.random.choice(like_x)
        else:
            buffer = self.argument(x.dtype, x.shape)
            self.write_only.append(buffer)
        self.graph.assign(x, buffer)
        (self.inexact.add if x in self.inexact else self.inexact.discard)(buffer)
