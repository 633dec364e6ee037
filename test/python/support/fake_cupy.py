"""As much of CuPy as mgb uses, over the host memory that the stand-in driver has."""

import ctypes
import types

import numpy as np

_CUDA = 2

_capsule_pointer = ctypes.PYFUNCTYPE(
    ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p
)(("PyCapsule_GetPointer", ctypes.pythonapi))

events = []
streams = {0: 0, 1: 0}  # Each device's current one.
_current = [0]


class Device:
    def __init__(self, index):
        self.id = index

    def __enter__(self):
        _current.append(self.id)

    def __exit__(self, *error):
        _current.pop()


class ndarray:
    def __init__(self, host, index=None):
        self.host = host
        self.device = Device(_current[-1] if index is None else index)

    @property
    def address(self):
        return self.host.ctypes.data

    @property
    def T(self):
        return ndarray(self.host.T, self.device.id)

    def copy(self):
        return ndarray(self.host.copy(), self.device.id)

    def __dlpack_device__(self):
        return _CUDA, self.device.id

    def __dlpack__(self, *, stream=None):
        assert stream == -1, "this would make one stream wait for another"
        capsule = self.host.__dlpack__()
        # A DLTensor has its device at byte 8, and a pointer to its strides at 32.
        tensor = _capsule_pointer(capsule, b"dltensor")
        (ctypes.c_int * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        if strides := ctypes.c_void_p.from_address(tensor + 32).value:
            # CuPy 14 divides a stride's bytes by the item's as unsigned numbers.
            (ctypes.c_uint64 * self.host.ndim).from_address(strides)[:] = [
                stride % 2**64 // self.host.itemsize for stride in self.host.strides
            ]
        return capsule


def empty(shape, dtype):
    events.append(f"empty {shape} {dtype}")
    dtype, alignment = np.dtype(dtype), 512
    memory = np.empty(np.prod(shape, dtype=int) * dtype.itemsize + alignment, np.uint8)
    return ndarray(np.ndarray(shape, dtype, memory, -memory.ctypes.data % alignment))


def asarray(host):
    events.append(f"upload {host.nbytes}")
    return ndarray(host.copy())


def _get_current_stream():
    return types.SimpleNamespace(
        ptr=streams[_current[-1]], synchronize=lambda: events.append("wait")
    )


cuda = types.SimpleNamespace(get_current_stream=_get_current_stream)
