"""`mgb.export`: a NumPy function as an object file. See docs/export.md."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from .. import _core
from ..emitter import Emitter
from ..function import JitFunction
from ..options import Options, find_toolkit
from .generalize import generalize
from .samples import Axes, Sampler


@dataclass(frozen=True)
class Exported:
    """A compiled function. C calls it as `mgb_run_<name>`."""

    name: str
    ir: str = field(repr=False)  # What `mgb-translate` takes.
    object: bytes = field(repr=False)
    header: str = field(repr=False)

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes `<name>.o` and `<name>.h`."""
        path = Path(folder)
        path.mkdir(parents=True, exist_ok=True)
        (path / f"{self.name}.o").write_bytes(self.object)
        (path / f"{self.name}.h").write_text(self.header)


def export(
    function: Callable[..., Any],
    example_args: Sequence[Any],
    dynamic: Mapping[str | int, Axes] | None = None,
    *,
    name: str | None = None,
    target: str | None = None,
    host: str | None = None,
    fastmath: bool = False,
) -> Exported:
    """Compiles `function` for a program that has only mgb's runtime.

    The arrays and NumPy scalars in `example_args` become its arguments. Everything
    else, there or captured, is fixed. `dynamic` names the axes that may vary, as in
    `{"x": ["rows", None]}`. `target` and `host` are `mgb-translate`'s.
    """
    if isinstance(function, JitFunction):
        fastmath = fastmath or function._options.fastmath
        function = function.__wrapped__
    if not isinstance(example_args, tuple | list):
        raise TypeError("example_args must be a tuple of the function's arguments")
    name = getattr(function, "__name__", "") if name is None else name
    if not re.fullmatch(r"\w+", name, re.ASCII):
        raise ValueError(
            f"{name!r} cannot be part of a C name: "
            "pass name= with only letters, digits and underscores"
        )

    args = tuple(example_args)
    axes = {_find(function, args, key): each for key, each in (dynamic or {}).items()}
    if len(axes) != len(dynamic or {}):
        raise ValueError("dynamic has both the name and the position of one argument")
    emitter = Emitter(generalize(Sampler(function, args, axes)), {})

    def print_module(with_locations: bool) -> str:
        text = emitter.text(with_locations).replace(
            "func @main(", f'func @"{name}"(', 1
        )
        return Options(fastmath=fastmath).module(text)

    toolkit = find_toolkit() if target and target.startswith("sm_") else None
    files = _core.export(print_module(True), target, host, toolkit)
    return Exported(name, print_module(False), *files)


def _find(function: Callable[..., Any], args: tuple[Any, ...], key: str | int) -> int:
    """The position among the exported arguments that a key of `dynamic` means."""
    if isinstance(key, int):
        return key
    names = list(inspect.signature(function).parameters)[: len(args)]
    if key not in names or not Sampler.is_argument(args[names.index(key)]):
        raise ValueError(f"dynamic has {key!r}, which names no array among {names}")
    return len(Sampler.arguments_of(args[: names.index(key)]))
