"""What a function is compiled for."""

import functools
import importlib.util
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import _core
from .devices import Device, name_of


@functools.cache
def find_toolkit(needs_nvrtc: bool = False) -> str | None:
    """The folder of NVIDIA's wheels, unless `CUDA_HOME` names another."""
    nvidia = None if "CUDA_HOME" in os.environ else importlib.util.find_spec("nvidia")
    for folder in (nvidia and nvidia.submodule_search_locations) or ():
        wanted = "*/lib/libnvrtc.so.*" if needs_nvrtc else "*/nvvm/libdevice"
        for path in Path(folder).glob(wanted):
            return str(path.parents[1])
    return None


@dataclass(frozen=True)
class Options:
    device: str | None = None
    backend: str | None = None
    fastmath: bool = False
    function: str | None = None  # Which of the source's, if it has several.

    @property
    def is_for_host(self) -> bool:
        """Whether host arrays stay where they are."""
        return self.device in (None, "cpu")

    def on(self, device: Device | None) -> "Options":
        """These options, for a call whose arrays lie on `device`."""
        if device is None:
            return self
        name = name_of(device.location)
        driver, index = name.partition(":")[0], device.location[1]
        if self.device not in (None, driver, f"{driver}:{index}"):
            raise TypeError(
                f"the function is for {self.device}, but its arrays are on {name}"
            )
        return replace(self, device=name)

    def source(self, text: str, examples: Sequence[_core.Tensor] = ()) -> _core.Source:
        device = self.device or "cpu"
        toolkit = None
        if device.partition(":")[0] == "cuda":
            backend = self.backend or os.environ.get("MGB_JIT_BACKEND", "")
            toolkit = find_toolkit(needs_nvrtc=backend.upper() == "NVRTC")
        return _core.Source(
            text, self.function, self.backend, device, toolkit, examples
        )

    def module(self, function: str) -> str:
        """The text of a built function, with the options that IR carries."""
        if not self.fastmath:
            return function
        return f"module attributes {{mgb.fastmath}} {{\n{function}\n}}"
