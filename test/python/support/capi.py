"""A ctypes binding of Mgb/CAPI/Jit.h that takes and gives NumPy arrays."""

import ctypes
import enum
import functools
import json
import weakref
from ctypes import POINTER, byref, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy as np

from .build import BUILD_DIR
from .dtypes import ALL, bf16

MAX_RANK = 16
_CPU = 1
_GUARD_BYTES = 256
_POISON = 0xA5


class Path(enum.IntEnum):
    FUSED_VECTOR = 0
    FUSED_AFFINE = 1
    UNFUSED_AFFINE = 2


class Stage(enum.IntEnum):
    OPERATORS = 0
    FUSED = 1
    LOOPS = 2
    LLVM = 3
    ASSEMBLY = 4


class CompileError(Exception):
    pass


class CallError(Exception):
    pass


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device_type", c_int),
        ("device_id", c_int),
        ("ndim", c_int),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class _Options(ctypes.Structure):
    _fields_ = (
        ("function", c_char_p),
        ("target", c_char_p),
        ("path", c_int),
        ("examples", POINTER(_Tensor)),
        ("num_examples", c_size_t),
        ("backend", c_char_p),
        ("device", c_char_p),
        ("toolkit", c_char_p),
    )


class _Call(ctypes.Structure):
    _fields_ = (
        ("arguments", POINTER(_Tensor)),
        ("num_arguments", c_size_t),
        ("results", POINTER(_Tensor)),
        ("num_results", c_size_t),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
    )


class _Context(ctypes.Structure):
    _fields_ = (("services", c_void_p * 5), ("device", c_int), ("faults", c_void_p))


class _Function(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_uint32) for name in ("version", "num_arguments")),
        *((name, ctypes.c_uint32) for name in ("num_results", "num_kernels")),
        *((name, c_void_p) for name in ("name", "parameters", "shapes", "run")),
    )


class _CacheInfo(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_uint64)
        for name in (
            *("compiles", "memory_hits", "disk_hits", "evictions"),
            *("expressions", "executables", "bytes"),
        )
    )


_TextCallback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_size_t)


@functools.cache
def library():
    lib = ctypes.CDLL(BUILD_DIR / "lib" / "libMgbCAPI.so")
    lib.mgbExecutableGetFunction.restype = POINTER(_Function)
    lib.mgbExecutableGetNumKernels.restype = c_size_t
    return lib


def _check(error, function, *arguments):
    message = ctypes.create_string_buffer(1024)
    if function(*arguments, message):
        raise error(message.value.decode(errors="replace"))


def _dlpack_type(dtype):
    code = 4 if dtype == bf16 else {"i": 0, "u": 1, "f": 2, "b": 6}[dtype.kind]
    return code, 8 * dtype.itemsize


_NUMPY_TYPES = {_dlpack_type(dtype): dtype for dtype in ALL}


def _tensors(arrays, device_type=_CPU):
    def describe(array):
        vector = c_int64 * array.ndim
        strides = (stride // array.itemsize for stride in array.strides)
        return _Tensor(
            *(array.ctypes.data, device_type, 0, array.ndim),
            *(*_dlpack_type(array.dtype), 1),
            *(vector(*array.shape), vector(*strides)),
        )

    return (_Tensor * len(arrays))(*map(describe, arrays)), len(arrays)


def _request(
    ir,
    path=Path.FUSED_VECTOR,
    *,
    examples=None,
    function=None,
    target=None,
    backend=None,
    device=None,
    toolkit=None,
):
    """The first three arguments of each function that takes a source."""
    options = _Options(function and function.encode(), target and target.encode(), path)
    options.backend = backend and backend.encode()
    options.device = device and device.encode()
    options.toolkit = toolkit and str(toolkit).encode()
    if examples is not None:
        options.arrays = list(map(np.asarray, examples))
        options.examples, options.num_examples = _tensors(options.arrays)
    source = ir.encode()
    return source, c_size_t(len(source)), byref(options)


def _receive(function, *arguments):
    texts = []
    callback = _TextCallback(lambda _, *text: texts.append(ctypes.string_at(*text)))
    _check(CompileError, function, *arguments, callback, None)
    return texts[0].decode()


def print_stage(ir, stage, **options):
    return _receive(library().mgbPrint, *_request(ir, **options), stage)


def explain(ir, **options):
    return json.loads(_receive(library().mgbExplain, *_request(ir, **options)))


def cache_info():
    info = _CacheInfo()
    library().mgbGetCacheInfo(byref(info))
    return info


def clear_cache():
    library().mgbClearCache()


class _GuardedResult:
    """A poisoned array with a margin, so that a missed or stray store shows."""

    def __init__(self, shape, dtype):
        size = int(np.prod(shape)) * dtype.itemsize
        memory = np.full(size + 2 * _GUARD_BYTES, _POISON, np.uint8)
        self.margins = memory[:_GUARD_BYTES], memory[-_GUARD_BYTES:]
        self.array = np.ndarray(shape, dtype, memory, _GUARD_BYTES)

    def release(self):
        assert (np.concatenate(self.margins) == _POISON).all(), "store out of bounds"
        return self.array


class Executable:
    """One compiled function. Scalars are passed as NumPy scalars or 0-d arrays."""

    def __init__(self, ir, path=Path.FUSED_VECTOR, **options):
        lib = library()
        handle = c_void_p()
        arguments = *_request(ir, path, **options), byref(handle)
        _check(CompileError, lib.mgbCompile, *arguments)
        weakref.finalize(self, lib.mgbExecutableDestroy, handle)
        self.num_kernels = lib.mgbExecutableGetNumKernels(handle)
        function = lib.mgbExecutableGetFunction(handle).contents
        self._num_results, self.code_address = function.num_results, function.run
        self._entry = functools.partial(lib.mgbExecutableRun, handle)
        self._companion = functools.partial(lib.mgbExecutableInferShapes, handle)

    def __call__(self, *arguments, out=None):
        """Runs the function and returns the list of its results."""
        if out is not None:
            self._run(arguments, out)
            return out
        types, _ = self._infer(arguments)
        results = [_GuardedResult(shape, dtype) for shape, dtype in types]
        self._run(arguments, [result.array for result in results])
        return [result.release() for result in results]

    def workspace_bytes(self, *arguments):
        return self._infer(arguments)[1]

    def run_on_device(self, arguments, results, device_type, faults=None):
        """Passes the arrays as a device's, which suits one that shares host memory."""
        context = _Context(faults=None if faults is None else faults.ctypes.data)
        call = _Call(*_tensors(arguments, device_type), *_tensors(results, device_type))
        _check(CallError, self._entry, byref(context), byref(call))

    def _run(self, arguments, results):
        arrays = list(map(np.asarray, arguments))
        call = _Call(*_tensors(arrays), *_tensors(results))
        _check(CallError, self._entry, None, byref(call))

    def _infer(self, arguments):
        arrays, count = list(map(np.asarray, arguments)), self._num_results
        blanks = (_Tensor(shape=(c_int64 * MAX_RANK)()) for _ in range(count))
        results = (_Tensor * count)(*blanks)
        call = _Call(*_tensors(arrays), results, count)
        _check(CallError, self._companion, byref(call))
        types = [(r.shape[: r.ndim], _NUMPY_TYPES[r.code, r.bits]) for r in results]
        return types, call.workspace_bytes


class Exported(Executable):
    """The same, through the entry points that a library has for `name`."""

    def __init__(self, exports, name):
        function = _Function.in_dll(exports, f"mgb_function_{name}")
        self._num_results, self.num_kernels = function.num_results, function.num_kernels
        self._entry = exports[f"mgb_run_{name}"]
        self._companion = exports[f"mgb_shapes_{name}"]
