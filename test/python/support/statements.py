"""Random imperative NumPy programs: views, writes through them, masks, loops.

Each statement is run as it is made, so the program is valid. Elements stay small whole
numbers, so every result is exact in any order of summation.
"""

import random

import numpy as np

_LAYOUTS = {
    "C": lambda x: x,
    "F": np.asfortranarray,
    "reversed": lambda x: x[::-1].copy()[::-1],
    "gaps": lambda x: x.repeat(2, axis=-1)[..., ::2],
}
_MAX_SIZE = 400


class Program:
    """`source` defines `f(a, b, c, s)`, for three arrays and a number."""

    def __init__(self, seed):
        self._random = pick = random.Random(seed)
        self._dtype = pick.choice(["np.int32", "np.int64", "np.float32", "np.float64"])
        self._shapes = [self._shape() for _ in "abc"]
        self._layouts = pick.choices(list(_LAYOUTS), [5, 1, 1, 1], k=3)
        self._is_overlapping = pick.random() < 0.1
        self._scope = {"np": np, **dict(zip("abcs", self.arguments(0), strict=True))}
        self._names, lines = list("abc"), []
        kinds = self._bind_view, self._bind_new, self._assign, self._mask, self._loop
        for _ in range(pick.randint(4, 14)):
            line = pick.choices(kinds, [3, 3, 5, 2, 1])[0]()
            exec(line, self._scope)
            lines += line.splitlines()
        returned = pick.sample(self._names, min(4, len(self._names)))
        lines.append(f"return {', '.join(returned)}")
        self.source = "\n    ".join(["def f(a, b, c, s):", *lines])

    def function(self):
        scope = {"np": np, "__name__": "program"}
        exec(self.source, scope)
        return scope["f"]

    def arguments(self, seed):
        rng, dtype = np.random.default_rng(seed), eval(self._dtype)
        arrays = [
            _LAYOUTS[layout](rng.integers(0, 9, shape).astype(dtype))
            for shape, layout in zip(self._shapes, self._layouts, strict=True)
        ]
        if self._is_overlapping:
            arrays[2] = arrays[0][::-1]
        return [*arrays, seed + 2]

    def _shape(self):
        rank = self._random.choice([1, 2, 2, 3])
        extents = [1, 2, 3, 4, 5, 7] if rank == 3 else [2, 3, 5, 8, 17]
        return tuple(self._random.choices(extents, k=rank))

    def _value(self, expression):
        return eval(expression, self._scope)

    def _array(self, to_write=False):
        names = [
            x for x in self._names if self._scope[x].flags.writeable or not to_write
        ]
        name = self._random.choice(names)
        return name, self._scope[name].shape

    def _slice(self, extent, length):
        pick = self._random
        steps = [s for s in (1, 1, 1, -1, 2, -2, 3) if (length - 1) * abs(s) < extent]
        step = pick.choice(steps)
        reach = (length - 1) * abs(step)
        first = pick.randrange(extent - reach) + (reach if step < 0 else 0)
        stop = first + length * step
        return f"{first}:{stop if stop >= 0 else ''}:{step}"

    def _index(self, shape, may_be_element=False):
        pick, items = self._random, []
        for extent in shape:
            choices = ":", pick.randrange(-extent, extent)
            items += [
                pick.choice([*choices, self._slice(extent, pick.randint(1, extent))])
            ]
        if not may_be_element and all(type(item) is int for item in items):
            items.insert(pick.randint(0, len(items)), None)
        return ", ".join(map(str, items))

    def _positions(self, extent, shape):
        """An array of indices, traced or not."""
        if self._random.random() < 0.3:
            rng = np.random.default_rng(self._random.getrandbits(32))
            return str(rng.integers(-extent, extent, shape).tolist())
        traced = f"np.broadcast_to({self._operand(shape, is_array=True)}, {shape})"
        return f"{traced}.astype(np.int32) % {2 * extent} - {extent}"

    def _operand(self, shape, is_array=False):
        """An expression that broadcasts to `shape`."""
        pick = self._random
        name, given = self._array()
        if not is_array and pick.random() < 0.2:
            element = f"{name}[{', '.join(str(pick.randrange(n)) for n in given)}]"
            return pick.choice(["s", "3", element, f"{name}.max()"])
        items = [pick.randrange(n) for n in given]
        for axis in range(-1, -1 - min(len(shape), len(given)), -1):
            length = shape[axis] if shape[axis] <= given[axis] else 1
            items[axis] = self._slice(given[axis], length)
        return f"{name}[{', '.join(map(str, items))}]"

    def _expression(self, shape):
        first, second = self._operand(shape), self._operand(shape)
        forms = "{}", "({} + {}) % 23", "({} * {}) % 19", "np.maximum({}, {})"
        return self._random.choice(forms).format(first, second)

    def _bind(self, expression):
        if not 0 < self._value(expression).size <= _MAX_SIZE:
            return "pass"
        self._names.append(f"v{len(self._names)}")
        return f"{self._names[-1]} = {expression}"

    def _bind_view(self):
        x, shape = self._array()
        views = [f"{x}[{self._index(shape)}]"] * 4 + [
            f"{x}.T",
            f"{x}.reshape(-1)",
            f"{x}.reshape({shape[::-1]})",
            f"np.flip({x})",
            f"np.asarray({x})",
            f"{x}[None][:, {x}.argmax() % {shape[0]}]",
        ]
        return self._bind(self._random.choice(views))

    def _bind_new(self):
        (x, shape), new, dtype = self._array(), self._shape(), self._dtype
        axis = self._random.randrange(len(shape))
        skipped = ":, " * axis
        arrays = [
            f"np.zeros({new}, {dtype})",
            f"np.ones({new}, {dtype}, order='F')",
            f"np.full({new}, s, {dtype})",
            f"np.arange({np.prod(new)}, dtype={dtype}).reshape({new}) % 11",
            f"np.eye({new[0]}, {new[-1]}, 1, {dtype})",
            f"np.zeros_like({x})",
            f"{x}.copy()",
            f"({x} + {self._expression(shape)}) % 13",
            f"np.roll({x}, 2, {axis})",
            f"np.pad({x}, 1, 'edge')",
            f"np.sort({x}, {axis})",
            f"np.cumsum({x}, {axis}, {dtype}) % 17",
            f"np.dot({x} % 7, np.ones(({shape[-1]}, {new[0]}), {dtype})) % 17",
            f"({x} % 7)[..., None] @ ({x} % 5)[..., None, :]",
            f"{x}[{skipped}{self._positions(shape[axis], new[:1])}].copy()",
        ]
        return self._bind(self._random.choice(arrays))

    def _assign(self):
        x, shape = self._array(to_write=True)
        pick, index = self._random, self._index(shape, may_be_element=True)
        if pick.random() < 0.15:
            index = self._positions(shape[0], (pick.randint(1, 3),))
        elif pick.random() < 0.1:
            index = f"{self._array()[0]}.argmin() % {shape[0]}"
        value = self._expression(self._value(f"{x}[{index}]").shape)
        return f"{x}[{index}] {pick.choice(['=', '=', '+=', '-='])} {value}"

    def _mask(self):
        x, shape = self._array(to_write=True)
        pick, rank = self._random, self._random.randint(1, len(shape))
        source = self._operand(shape[:rank], is_array=True)
        mask = f"np.broadcast_to({source}, {shape[:rank]}) % 3 > 0"
        other = f"np.broadcast_to({self._operand(shape, is_array=True)}, {shape})"
        values = "s", f"{other}[{mask}] + 1", f"{other}[{mask}].sum() % 5"
        return f"{x}[{mask}] {pick.choice(['=', '+='])} {pick.choice(values)}"

    def _loop(self):
        x, shape = self._array(to_write=True)
        rest = self._operand(shape[1:]) if shape[1:] else "s"
        bodies = [
            f"{x}[i] = ({x}[i - 1] + {rest}) % 11",
            f"{x}[:i] = ({x}[:i] + {x}[i]) % 13",
            f"{x}[i], {x}[0] = {x}[0].copy(), {x}[i] + 1",
            f"{x}[1:] = ({x}[:-1] + {x}[1:] + i) % 17",
            f"{x}[i] = {x}[:i].sum(0) % 7",
        ]
        return (
            f"for i in range(1, {min(shape[0], 9)}):\n    {self._random.choice(bodies)}"
        )
