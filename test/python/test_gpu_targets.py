"""What can be told of GPU code without running it, on the benchmarks' workloads."""

import functools
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import mgb
from benchmarks.suites import load_suite
from support import capi, dtypes
from support.build import BUILD_DIR
from support.devices import CUDA, StandIn, require, require_cuda_wheels
from support.extents import Symbol
from support.graph import Cut, Graph, elemwise
from support.modes import MODES
from support.printer import to_ir

WORKLOADS = load_suite("core")
OCML = Path("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc")

# libdevice's f64 sin and cos keep the digits of a huge argument on the stack.
LIBDEVICE_STACK = {"haversine": 40}


def translate(ir, output, target):
    if target.startswith("sm_"):
        require_cuda_wheels()
    if target.startswith("gfx"):
        require(OCML, "AMD's device libraries are missing: see `make devices`")
    tool = BUILD_DIR / "bin/mgb-translate"
    result = subprocess.run(
        [tool, f"--mgb-to-{output}", f"--target={target}"],
        input=ir.encode(),
        capture_output=True,
        env=os.environ | {"CUDA_HOME": str(CUDA)},
    )
    assert result.returncode == 0, f"{result.stderr.decode()}\n{ir}"
    return result.stdout


@functools.cache
def trace(name, is_dynamic=False):
    workload = WORKLOADS[name]
    ir = mgb.jit(workload.source).ir(*workload.inputs(1 << 20))
    # Every extent but 1 and the image's 3 channels.
    return re.sub(r"(?<=[<x])\d\d+(?=x)", "?", ir) if is_dynamic else ir


def split_kernels(ptx):
    return re.split(r"^\.visible \.entry ", ptx, flags=re.MULTILINE)[1:]


@pytest.fixture(params=["MLIR", "NVRTC"])
def compile_for_sm_90(request):
    """Each backend's way to PTX."""
    if request.param == "MLIR":
        return lambda ir: translate(ir, "ptx", "sm_90").decode()
    StandIn()
    options = {"device": "cuda", "backend": "NVRTC", "toolkit": require_cuda_wheels()}
    return lambda ir: capi.print_stage(ir, capi.Stage.ASSEMBLY, **options)


@pytest.mark.parametrize("is_dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize("name", WORKLOADS)
def test_workload_on_sm_90(name, is_dynamic, compile_for_sm_90, tmp_path):
    ptx = compile_for_sm_90(trace(name, is_dynamic))
    aligned = split_kernels(ptx)[0]
    wide = r"\.global\.(v4\.[bfu]32|v2\.[bfu]64)"
    assert re.search("st" + wide, aligned) or name == "column_sums"
    assert re.search("ld" + wide, aligned) or name == "image"  # That reads bytes.
    assert not re.search(r"\b(div|rem)\.[su](32|64)", ptx)
    assert not re.search(r"\b(atom|red)\.\S*f(32|64)", ptx)

    (tmp_path / "kernels.ptx").write_text(ptx)
    command = [CUDA / "bin/ptxas", "-v", "--gpu-name=sm_90", "kernels.ptx"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    frames = re.findall(
        rb"(\d+) bytes stack frame, (\d+) bytes spill stores", report.stderr
    )
    assert len(frames) >= len(split_kernels(ptx))
    for stack, spilled in frames:
        assert int(spilled) == 0
        assert int(stack) <= LIBDEVICE_STACK.get(name, 0)


@pytest.mark.parametrize("name", WORKLOADS)
def test_workload_on_other_devices(name):
    for output, target in ("cubin", "sm_80"), ("hsaco", "gfx942"):
        assert translate(trace(name), output, target).startswith(b"\x7fELF")
    spirv = translate(trace(name), "spirv", "spirv")
    require(Path("/usr/bin/spirv-val"), "spirv-val is missing: see `make devices`")
    subprocess.run(["spirv-val", "-"], input=spirv, check=True)


def test_an_embedding_reads_whole_vectors_on_every_device():
    graph = Graph(buffer_form=True)
    table = graph.argument(dtypes.f32, 1000, 768)
    tokens, out = graph.argument(dtypes.i64, 62, 1), graph.argument(dtypes.f32, 64, 768)
    rows = table.gather({0: tokens}) + graph.iota(dtypes.f32, 0, 62, 1)
    graph.assign(out.set_slice(rows, Cut(1, 1)), out)
    ir = to_ir(graph)
    assert re.search(
        rb"ld\.global\.(v4\.[bfu]32|v2\.[bfu]64)", translate(ir, "ptx", "sm_90")
    )
    for output, target in ("cubin", "sm_90"), ("hsaco", "gfx942"):
        assert translate(ir, output, target).startswith(b"\x7fELF")


@pytest.mark.parametrize("dtype", dtypes.FLOATS)
def test_ptx_is_exact(dtype, compile_for_sm_90):
    graph = Graph()
    a, b, c = (graph.argument(dtype, Symbol("n")) for _ in range(3))
    graph.returns(elemwise("sqrt", a) * b + c, a / b)
    ptx = compile_for_sm_90(to_ir(graph))
    assert "sqrt.rn" in ptx
    assert not re.search(r"\.approx|\.full|\.ftz|fma|mad\S*\.f", ptx)
    # Without a rounding mode, ptxas may contract them.
    assert not re.search(r"\b(add|mul)\.b?f\d", ptx)


@pytest.mark.parametrize(
    ("output", "target"), [("cubin", "sm_80"), ("hsaco", "gfx942")]
)
def test_every_primitive_compiles(output, target):
    """The libraries have each function, and LLVM an instruction for each op."""
    graph = Graph()
    for dtype in np.dtype("f4"), np.dtype("f8"), dtypes.bf16, dtypes.i8, dtypes.i64:
        x, y = graph.argument(dtype), graph.argument(dtype)
        for name, mode in MODES.items():
            if dtype in mode.types and not mode.decomposition and name != "select":
                graph.returns(elemwise(name, *(x, y)[: mode.arity]))
        graph.returns(*map(x.astype, dtypes.ALL))
    assert translate(to_ir(graph), output, target).startswith(b"\x7fELF")
