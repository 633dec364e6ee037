"""What a function is compiled for."""

from collections.abc import Sequence
from dataclasses import dataclass

from . import _core

# DLPack's numbers.
_DEVICES = {"cpu": 1, "cuda": 2, "opencl": 4, "hip": 10}


@dataclass(frozen=True)
class Options:
    device: str | None = None
    backend: str | None = None
    fastmath: bool = False
    function: str | None = None  # Which of the source's, if it has several.

    def __post_init__(self) -> None:
        if self.device is not None and self.device not in _DEVICES:
            raise ValueError(
                f"unknown device {self.device!r}: choose from {', '.join(_DEVICES)}"
            )

    def source(self, text: str, examples: Sequence[_core.Tensor] = ()) -> _core.Source:
        device = _DEVICES[self.device or "cpu"]
        return _core.Source(text, self.function, self.backend, device, examples)

    def module(self, function: str) -> str:
        """The text of a built function, with the options that IR carries."""
        if not self.fastmath:
            return function
        return f"module attributes {{mgb.fastmath}} {{\n{function}\n}}"
