"""Compiles graphs, runs them, and compares them with the evaluator."""

import contextlib
import os
import platform
from dataclasses import dataclass

from . import emulated
from .capi import Executable, Path
from .checks import assert_within
from .devices import require_opencl
from .evaluator import evaluate
from .printer import to_ir

# Whether graphs are compiled for AArch64 and run under QEMU.
IS_EMULATED = os.environ.get("MGB_TEST_AARCH64") == "1"
_IS_X86 = platform.machine() == "x86_64" and not IS_EMULATED

# A narrower target has other vector widths, no masked moves of bytes and no bf16.
NARROW_TARGET = "x86-64-v3" if _IS_X86 else None

# One target for each family of instructions that this machine may run.
CPU_TARGETS = ["native", *(["x86-64-v3", "x86-64"] if _IS_X86 else [])]


@dataclass(frozen=True)
class Gpu:
    """The GPU pipeline, for a device that PoCL can be. It stands for a `Path`."""

    warp_size: int = 32
    max_threads: int = 256
    grid_barrier: bool = False
    fuse: bool = True

    def attach(self, ir):
        aliases, start, rest = ir.partition("func.func")
        return f"""{aliases}module attributes {{mgb.device = #mgb.target<
            triple = "spirv64v1.3-unknown-unknown", cpu = "", features = "",
            vector_bits = 128, cache_bytes = 32768, warp_size = {self.warp_size},
            max_threads = {self.max_threads},
            grid_barrier = {str(self.grid_barrier).lower()}>}} {{\n{start}{rest}}}"""


GPUS = (
    Gpu(),
    Gpu(warp_size=64, max_threads=1024, grid_barrier=True),
    Gpu(warp_size=8, max_threads=64),
)

# (path, target) pairs that between them reach each way to compute an element.
LOWERINGS = {
    "affine": (Path.FUSED_AFFINE, None),
    "vector": (Path.FUSED_VECTOR, None),
    "gpu": (Gpu(), None),
}
if _IS_X86:
    LOWERINGS["narrow"] = (Path.FUSED_VECTOR, NARROW_TARGET)


def compile_graph(graph, path, target=None, examples=None):
    with showing_ir(graph):
        return compile_ir(to_ir(graph), path, target, examples)


def compile_ir(ir, path, target=None, examples=None):
    if callable(path):  # It compiles in a way of its own.
        return path(ir, examples)
    if not isinstance(path, Gpu):
        if IS_EMULATED:
            return emulated.Executable(ir, path, examples)
        return Executable(ir, path, target=target, examples=examples)
    fusing = Path.FUSED_VECTOR if path.fuse else Path.UNFUSED_AFFINE
    return Executable(
        path.attach(ir), fusing, device=require_opencl(), examples=examples
    )


def run(graph, path, *arrays):
    return compile_graph(graph, path)(*arrays)


def check(graph, executable, *arrays, out=None, expected=None):
    """Runs a compiled graph. Returns its results, then the buffers that it assigns."""
    expected = expected or evaluate(graph, *arrays)
    with showing_ir(graph):
        results = executable(*arrays, out=out)
        buffers = [arrays[graph.arguments.index(buffer)] for buffer in graph.assigned]
        outputs = [*results, *buffers]
        for i, (actual, bounds) in enumerate(zip(outputs, expected, strict=True)):
            assert_within(actual, bounds, f"output {i}")
    return outputs


@contextlib.contextmanager
def showing_ir(graph):
    try:
        yield
    except Exception as error:
        error.add_note(to_ir(graph))
        raise
