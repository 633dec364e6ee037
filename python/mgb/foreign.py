"""Shows every kind of array as a plain one, and gives results back in kind.

No library is imported here: an array of its kind proves that it already is.
"""

import sys
from collections.abc import Iterable
from typing import Any, cast

import numpy as np

from . import _core, devices
from ._core import DeviceArray
from .layout import Array, View


class Library:
    """Any library of the array API standard."""

    def view(self, array: Any) -> View:
        try:
            return _core.from_dlpack(array)
        except TypeError as error:
            cause = _export_error(array) or error
        raise TypeError(
            f"cannot read this {type(array).__name__} through DLPack ({cause}): pass a "
            "dense array in host memory, outside its library's own transformations"
        )

    def note_write(self, array: Any, view: Any) -> None:
        """Called once a kernel has changed `view`."""

    def wrap(self, result: Array, like: Any) -> Any:
        if not hasattr(like, "__array_namespace__"):
            return result
        return like.__array_namespace__().from_dlpack(_core.to_dlpack(result))


def _export_error(array: Any) -> Exception | None:
    try:
        array.__dlpack__()
    except Exception as error:
        return error
    return None


class _Torch(Library):
    def view(self, array: Any) -> View:
        torch = sys.modules["torch"]
        if type(array) not in (torch.Tensor, torch.nn.Parameter):
            raise _refuse_subclass(array, "x.as_subclass(torch.Tensor)")
        if array.requires_grad and torch.is_grad_enabled():
            raise TypeError(
                "this tensor requires a gradient, which mgb would not record: "
                "pass x.detach(), or call under torch.no_grad()"
            )
        if torch.autograd.forward_ad.unpack_dual(array).tangent is not None:
            raise TypeError(
                "this tensor has a tangent, which mgb would drop: pass its primal"
            )
        if array._is_zerotensor():
            raise TypeError("this tensor of zeros has no memory: pass x.clone()")
        if _is_on_gpu(array):
            return _view_on_gpu(devices.TorchDevice, array)
        # DLPack has no word for a pending negation.
        return super().view(array.detach().resolve_neg())

    def note_write(self, array: Any, view: Any) -> None:
        if not array.is_neg():
            devices.note_torch_write(array)
        else:
            is_on_gpu = type(view) is DeviceArray
            array.copy_(view.array if is_on_gpu else self.wrap(view, array))

    def wrap(self, result: Array, like: Any) -> Any:
        return sys.modules["torch"].from_dlpack(_core.to_dlpack(result))


class _CuPy(Library):
    def view(self, array: Any) -> View:
        if type(array) is not sys.modules["cupy"].ndarray:
            raise _refuse_subclass(array, "x.view(type=cupy.ndarray)")
        return _view_on_gpu(devices.CuPyDevice, array)


class _Jax(Library):
    def view(self, array: Any) -> View:
        if _is_on_gpu(array):
            return _view_on_gpu(devices.JaxDevice, array)
        view = cast(Array, super().view(array))
        view.flags.writeable = False
        return view

    def wrap(self, result: Array, like: Any) -> Any:
        devices.check_jax_keeps(result.dtype)
        return super().wrap(result, like)


def _is_on_gpu(array: Any) -> bool:
    try:
        return array.__dlpack_device__()[0] in devices.DRIVERS
    except Exception:  # Exporting it will fail too, and say why.
        return False


def _view_on_gpu(library: type[devices.Device], array: Any) -> DeviceArray:
    try:
        return library.view(array)
    except (BufferError, RuntimeError) as error:
        raise TypeError(
            f"cannot read this {type(array).__name__} through DLPack ({error}): pass a "
            "dense array, outside its library's own transformations"
        ) from None


_LIBRARIES = (
    ("torch", "Tensor", _Torch),
    ("cupy", "ndarray", _CuPy),
    ("jax", "Array", _Jax),
)


def _refuse_subclass(array: Any, plain: str) -> TypeError:
    return TypeError(
        f"mgb would drop what {type(array).__name__} adds to an array: "
        f"pass {plain} if that is what you mean"
    )


def _library_of(value: Any) -> Library | None:
    if not hasattr(type(value), "__dlpack__"):
        return None
    for module, name, library in _LIBRARIES:
        if devices.is_instance(value, module, name):
            return library()
    return Library()


def is_plain(array: Array) -> bool:
    """Whether a kernel can take the array itself."""
    return type(array) is np.ndarray and array.flags.aligned and array.dtype.isnative


class _NumPy(Library):
    def view(self, array: Any) -> View:
        if hasattr(type(array), "_real_array"):  # A trace has left it in a cache.
            array = np.asarray(array)
        # A memory map's ufuncs give plain arrays too.
        if type(array) not in (np.ndarray, np.memmap):
            raise _refuse_subclass(array, "np.asarray(x)")
        if is_plain(view := np.asarray(array)):
            return view
        copy = np.array(array, array.dtype.newbyteorder("="))
        copy.flags.writeable = array.flags.writeable
        return copy

    def note_write(self, array: Any, view: Any) -> None:
        if not np.may_share_memory(array, view):
            array[...] = view


class Adapter:
    """The arrays of one call."""

    def __init__(self) -> None:
        self._views: dict[int, View] = {}  # By the id of the original.
        self._originals: dict[int, tuple[Library, Any]] = {}  # By the id of the view.

    def view(self, leaf: Any) -> Any:
        """A plain `np.ndarray` or a `DeviceArray` for an array, and else `leaf`."""
        library = _NumPy() if isinstance(leaf, np.ndarray) else _library_of(leaf)
        if library is None:
            return leaf
        if id(leaf) not in self._views:
            view = self._views[id(leaf)] = library.view(leaf)
            self._originals[id(view)] = library, leaf
        return self._views[id(leaf)]

    def check_writes(self, views: Iterable[Array]) -> None:
        """Refuses a write that another argument would miss, as one is a copy."""
        arrays = [x for _, x in self._originals.values() if isinstance(x, np.ndarray)]
        for _, written in (self._originals[id(view)] for view in views):
            for other in arrays if isinstance(written, np.ndarray) else ():
                is_copied = not all(is_plain(np.asarray(x)) for x in (written, other))
                if (
                    other is not written
                    and is_copied
                    and np.shares_memory(written, other)
                ):
                    raise ValueError(
                        "a written array shares memory with another argument, and one "
                        "of them is unaligned or byte-swapped: pass a copy of the other"
                    )

    def note_writes(self, views: Iterable[Array]) -> None:
        for view in views:
            library, original = self._originals[id(view)]
            library.note_write(original, view)

    def restore(self, result: Any) -> Any:
        """Gives a result the kind of the first host array that is not NumPy's."""
        if id(result) in self._originals:
            return self._originals[id(result)][1]
        if isinstance(result, np.ndarray | np.generic):
            for library, original in self._originals.values():
                is_on_gpu = type(self._views[id(original)]) is DeviceArray
                if not isinstance(library, _NumPy) and not is_on_gpu:
                    return library.wrap(np.asarray(result), original)
        return result
