"""Arrays on a GPU, and the stream and memory of the library that they belong to.

No library is imported here: an array of its kind proves that it already is.
"""

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from . import _core
from ._core import DeviceArray
from .layout import Array, DType, Shape

# By DLPack's device type. 13 is managed memory.
DRIVERS = {2: "cuda", 13: "cuda", 10: "hip"}


class Device:
    """One GPU, as one library uses it. native/Device.h calls these methods."""

    # Whether a call must end before it returns, for want of the library's stream.
    waits = False
    # For PyTorch's CPU, the address of `torch_parallel_for`.
    parallel_for = 0

    def __init__(self, example: DeviceArray) -> None:
        self.kind = example.kind
        self.location = example.device
        self._native = example.array.device

    @staticmethod
    def view(array: Any) -> DeviceArray:
        """The array, ready for work on `stream()`."""
        raise NotImplementedError

    def stream(self) -> int:
        raise NotImplementedError

    def allocator(self, dtype: DType, shape: Shape) -> Callable[[], Any]:
        raise NotImplementedError

    def allocate_bytes(self, count: int) -> Any:
        return self.allocator(np.dtype(np.uint8), (count,))()

    def upload(self, array: Array) -> Any:
        """A copy that is ready for any stream."""
        raise NotImplementedError

    def copy(self, array: Any) -> Any:
        return array.copy()

    def reverse_axes(self, array: Any) -> Any:
        return array.T

    def note_write(self, array: Any) -> None:
        """Called once a kernel has changed `array`."""


class TorchDevice(Device):
    def __init__(self, example: DeviceArray) -> None:
        super().__init__(example)
        self._torch = sys.modules["torch"]
        _core.learn_torch(self._torch)

    @staticmethod
    def view(array: Any) -> DeviceArray:
        plain = array.detach().resolve_neg()
        # Unlike `__dlpack__`, this makes no stream wait for another.
        capsule = sys.modules["torch"].utils.dlpack.to_dlpack(plain)
        return DeviceArray(plain, type(array), capsule, True)

    def stream(self) -> int:
        return int(self._torch.cuda.current_stream(self._native).cuda_stream)

    def allocator(self, dtype: DType, shape: Shape) -> Callable[[], Any]:
        native = getattr(self._torch, dtype.name)
        return functools.partial(
            self._torch.empty, shape, dtype=native, device=self._native
        )

    def allocate_bytes(self, count: int) -> Any:
        return self._torch.empty(count, dtype=self._torch.uint8, device=self._native)

    def upload(self, array: Array) -> Any:
        return self._torch.from_numpy(array).to(self._native)

    def copy(self, array: Any) -> Any:
        return array.clone()

    def reverse_axes(self, array: Any) -> Any:
        return array.permute(tuple(range(array.ndim))[::-1])

    def note_write(self, array: Any) -> None:
        note_torch_write(array)


def note_torch_write(tensor: Any) -> None:
    """Lets autograd see that a tensor which it has saved is no longer the same."""
    if not tensor.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(tensor)


class CuPyDevice(Device):
    @staticmethod
    def view(array: Any) -> DeviceArray:
        return DeviceArray(array, type(array), array.__dlpack__(stream=-1), True)

    def stream(self) -> int:
        with self._native:
            return int(sys.modules["cupy"].cuda.get_current_stream().ptr)

    def allocator(self, dtype: DType, shape: Shape) -> Callable[[], Any]:
        def allocate() -> Any:
            with self._native:
                return sys.modules["cupy"].empty(shape, dtype)

        return allocate

    def upload(self, array: Array) -> Any:
        cupy = sys.modules["cupy"]
        with self._native:
            copy = cupy.asarray(array)
            cupy.cuda.get_current_stream().synchronize()
        return copy


class JaxDevice(Device):
    waits = True

    @staticmethod
    def view(array: Any) -> DeviceArray:
        capsule = array.block_until_ready().__dlpack__()
        return DeviceArray(array, type(array), capsule, False)

    def stream(self) -> int:
        return 0

    def allocator(self, dtype: DType, shape: Shape) -> Callable[[], Any]:
        check_jax_keeps(dtype)
        zeros = sys.modules["jax"].numpy.zeros

        def allocate() -> Any:
            fresh = zeros(shape, dtype, device=self._native)
            # JAX may share a scalar between arrays.
            return fresh if shape else fresh.copy()

        return allocate

    def upload(self, array: Array) -> Any:
        return sys.modules["jax"].device_put(array, self._native)


def check_jax_keeps(dtype: DType) -> None:
    if sys.modules["jax"].dtypes.canonicalize_dtype(dtype) != dtype:
        raise TypeError(
            f"a result is {dtype}, which JAX would narrow: convert it with "
            "astype, or set jax_enable_x64"
        )


def is_instance(value: Any, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _library_of(view: DeviceArray) -> type[Device]:
    if is_instance(view.array, "torch", "Tensor"):
        return TorchDevice
    return CuPyDevice if is_instance(view.array, "cupy", "ndarray") else JaxDevice


def name_of(location: tuple[int, int]) -> str:
    kind, index = location
    return f"{DRIVERS[kind]}:{index}" if index else DRIVERS[kind]


def snapshot(view: DeviceArray) -> DeviceArray:
    device = _library_of(view)(view)
    return device.view(device.copy(view.array))


def find_device(arguments: list[Any], captured: Iterable[Any] = ()) -> Device | None:
    """Where a call's arrays lie, unless that is the host."""
    views = [x for x in (*arguments, *captured) if type(x) is DeviceArray]
    if not views:
        return None
    places = {f"{_describe(x)} on {name_of(x.device)}" for x in views}
    if any(type(x) is np.ndarray for x in arguments):
        places.add("an array in host memory")
    if len(places) > 1:
        raise TypeError(
            "a call's arrays must belong to one library and lie on one device, but "
            f"this one has {' and '.join(sorted(places))}"
        )
    return _library_of(views[0])(views[0])


def _describe(view: DeviceArray) -> str:
    return f"a {_library_of(view).__name__.removesuffix('Device')} array"
