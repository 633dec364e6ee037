"""Runs AArch64 code under QEMU, for `make test-aarch64`."""

import ctypes
import functools
import itertools
import mmap
import subprocess
import tempfile

import numpy as np
from numpy.lib.array_utils import byte_bounds

from . import capi
from .build import BUILD_DIR

# Where the runner maps the memory that it shares with this process.
_ADDRESS, _BYTES = 2**37, 2**30
_MARGIN = 256

_PIPELINE_OPTIONS = {
    capi.Path.FUSED_VECTOR: "",
    capi.Path.FUSED_AFFINE: "vectorize=false",
    capi.Path.UNFUSED_AFFINE: "vectorize=false fuse=false",
}


def _spans(arrays):
    """The disjoint ranges of addresses that hold the arrays."""
    spans = []
    for low, high in sorted(byte_bounds(array) for array in arrays if array.size):
        if spans and low <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], high)
        else:
            spans.append([low, high])
    return spans


class _Runner:
    """The emulated process. Arrays reach it with their strides and overlaps."""

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.numbers = itertools.count()
        path = f"{self.folder.name}/memory"
        with open(path, "w+b") as file:
            file.truncate(_BYTES)
            self._memory = mmap.mmap(file.fileno(), _BYTES)
        qemu = "qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"
        command = *qemu, BUILD_DIR / "aarch64/runner", path, f"{_ADDRESS}", f"{_BYTES}"
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)

    def _append(self, data, like=0):
        """Copies `data` in, aligned as the address `like`, and gives its address."""
        padding = _MARGIN + (like - self._memory.tell()) % _MARGIN
        self._memory.write(b"\x5a" * padding)
        address = _ADDRESS + self._memory.tell()
        self._memory.write(bytes(data))
        return address

    def _describe(self, arrays, moves):
        tensors, count = capi._tensors(arrays)
        for tensor in tensors:
            for (low, high), address in moves:
                if low <= tensor.data < high:
                    tensor.data += address - low
                    break
            for field in ("shape", "strides"):
                numbers = ctypes.string_at(getattr(tensor, field), 8 * tensor.ndim)
                pointer = ctypes.POINTER(ctypes.c_int64)
                setattr(tensor, field, ctypes.cast(self._append(numbers), pointer))
        return ctypes.cast(self._append(tensors), ctypes.POINTER(capi._Tensor)), count

    def call(self, library, arguments, results):
        memory = self._memory
        memory.seek(ctypes.sizeof(capi._Call))
        moves = [
            ((low, high), self._append(ctypes.string_at(low, high - low), low))
            for low, high in _spans([*arguments, *results])
        ]
        tensors = *self._describe(arguments, moves), *self._describe(results, moves)
        call = bytes(capi._Call(*tensors))
        memory[: len(call)] = call
        before = bytearray(memory[: memory.tell()])

        print(library, file=self._process.stdin, flush=True)
        reply = self._process.stdout.readline()
        if not reply:
            _runner.cache_clear()
            raise AssertionError(f"the runner ended with {self._process.wait()}")
        if reply.strip():
            raise capi.CallError(reply.strip())

        for (low, high), address in moves:
            place = slice(address - _ADDRESS, address - _ADDRESS + high - low)
            if before[place] != memory[place]:
                before[place] = memory[place]
                ctypes.memmove(low, memory[place], high - low)
        assert before == memory[: len(before)], "store out of bounds"


_runner = functools.cache(_Runner)


class Executable(capi.Executable):
    """The host's code for the same function supplies the shapes of results."""

    def __init__(self, ir, path, examples=None):
        super().__init__(ir, path, examples=examples)
        if examples is not None:
            ir = capi.print_stage(ir, capi.Stage.OPERATORS, examples=examples)
        self._folder = _runner().folder
        self._library = f"{self._folder.name}/{next(_runner().numbers)}.so"
        pipeline = f"--mgb-cpu-pipeline=target=aarch64 {_PIPELINE_OPTIONS[path]}"
        code, tools = ir.encode(), BUILD_DIR / "bin"
        for command in (
            [tools / "mgb-opt", pipeline],
            [tools / "mgb-translate", "--mgb-to-llvmir", "--target=aarch64"],
            [
                "llc-22",
                "--relocation-model=pic",
                "-o",
                f"{self._library}.o",
                "-filetype=obj",
            ],
            ["ld.lld-22", "--shared", f"{self._library}.o", "-o", self._library],
        ):
            step = subprocess.run(
                command, input=code, stdout=subprocess.PIPE, check=True
            )
            code = step.stdout

    def _run(self, arguments, results):
        _runner().call(self._library, list(map(np.asarray, arguments)), results)
