"""Finds compiled code for a program, and decides which numbers vary.

The first program of a structure is compiled with every number fixed. When another
comes that no variant accepts, the numbers that have differed become dynamic.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import lru_cache

from . import _core
from .emitter import ARRAY_ARGUMENTS, Emitter, Slot, Symbols
from .graph import Node, Program
from .options import Options

# How many variants of a structure may each free only what has been seen to vary.
_CAUTIOUS_VARIANTS = 3
_MAX_STRUCTURES = 256
# An unrolled loop may have thousands, and rolls up again only if they are constants.
_MAX_SYMBOLS = 256


def _slots(program: Program) -> Iterator[tuple[Slot, int]]:
    for node, numbers in enumerate(program.numbers):
        for entry, number in enumerate(numbers):
            yield Slot(node, entry), number


class Variant:
    def __init__(self, program: Program, symbols: Symbols, options: Options) -> None:
        emitter = Emitter(program, symbols)
        self.numbers = program.numbers
        self._symbols = symbols
        self._added_arguments = emitter.added_arguments
        self._source = options.source(options.module(emitter.text(with_locations=True)))
        self._executable: _core.Executable | None = None

    @property
    def executable(self) -> _core.Executable:
        # Threads may race here: the JIT compiles once for them all.
        self._executable = self._executable or self._source.compile()
        return self._executable

    def arguments(self, program: Program) -> list[_core.Tensor]:
        return program.arguments + [
            _core.Tensor(dtype, (), (), None, program.numbers[node][entry])
            for (node, entry), dtype in self._added_arguments
        ]

    def accepts(self, program: Program) -> bool:
        for slot, number in _slots(program):
            symbol = self._symbols.get(slot)
            node, entry = symbol or slot
            if number != (program if symbol else self).numbers[node][entry]:
                return False
        # A dynamic extent may be 1, but cannot stretch. The code's own checks know.
        with contextlib.suppress(ValueError):
            self.executable.result_shapes(self.arguments(program))
            return True
        return False


def _is_size(node: Node, entry: int) -> bool:
    if node.name in ("Subtensor", "SetSubtensor"):
        return entry >= len(node.attributes)
    return node.name != "sconst"


def _choose_symbols(program: Program, earlier: list[Variant]) -> Symbols:
    histories = {
        slot: (*(variant.numbers[slot.node][slot.entry] for variant in earlier), number)
        for slot, number in _slots(program)
    }
    constants = {
        slot for slot in histories if program.nodes[slot.node].name == "sconst"
    }
    varying = {slot for slot, history in histories.items() if len(set(history)) > 1}
    is_cautious = len(earlier) < _CAUTIOUS_VARIANTS
    if not is_cautious:
        varying = constants if varying <= constants else set(histories)

    symbols: Symbols = {}
    firsts: dict[tuple[int, ...], Slot] = {}
    for slot, history in histories.items():
        node = program.nodes[slot.node]
        # Only a static 1 stretches, and sizes of 0 and 1 may add up to one.
        if slot not in varying or (history[-1] <= 1 and _is_size(node, slot.entry)):
            continue
        symbols[slot] = slot
        # Numbers that have always been equal probably are so by construction, and a
        # kernel that knows it needs less arithmetic on indices.
        if is_cautious and slot not in constants:
            first = firsts.setdefault(history, slot)
            symbols[slot] = slot if node.name in ARRAY_ARGUMENTS else first
    return symbols if len(set(symbols.values())) <= _MAX_SYMBOLS else {}


class Variants:
    """The compiled code of one function."""

    def __init__(self) -> None:
        self._of_structure: Callable[..., list[Variant]]
        self._of_structure = lru_cache(_MAX_STRUCTURES)(lambda *structure: [])

    def select(
        self, program: Program, options: Options
    ) -> tuple[_core.Executable, list[_core.Tensor]]:
        """Code for `program`, and the arguments that make it compute that."""
        ranks = tuple(map(len, program.numbers))
        variants = self._of_structure(options, program.nodes, ranks)
        earlier = list(variants)
        variant = next((x for x in earlier if x.accepts(program)), None)
        if variant is None:
            symbols = _choose_symbols(program, earlier) if earlier else {}
            variant = Variant(program, symbols, options)
            if not any(x.numbers == program.numbers for x in variants):
                variants.append(variant)
        return variant.executable, variant.arguments(program)
