"""The NVRTC backend, up to the launch. test_sources.py runs its source."""

import re

import numpy as np
import pytest

import mgb
from support import capi, dtypes, models
from support.devices import StandIn, require_cuda_wheels
from support.dtypes import f32
from support.graph import Graph, elemwise
from support.modes import MODES
from support.printer import to_ir
from support.sources import translate

ELF = b"\x7fELF"


@pytest.fixture
def options():
    StandIn()
    return {"device": "cuda", "backend": "NVRTC", "toolkit": require_cuda_wheels()}


def softmax():
    graph = Graph()
    return to_ir(graph.returns(models.softmax(graph.argument(f32, 3, 70_000))))


def test_launches_are_those_of_the_default_backend(options):
    """CUDA's stand-in reads only PTX, which is what another chip's code is."""
    cuda = StandIn()

    def launches(backend):
        options.update(backend=backend, target="sm_80")
        capi.Executable(softmax(), **options)(np.ones((3, 70_000), f32))
        # The words that follow are arguments, addresses among them.
        return [
            (*words[1:5], len(words))
            for words in cuda.take_log()
            if words[1] in ("launch", "cooperate")
        ]

    assert launches("NVRTC") == launches("MLIR") != []


def test_the_device_gets_a_cubin_of_the_printed_source(options, monkeypatch, tmp_path):
    monkeypatch.setenv("MGB_JIT_KEEP_INTERM", "1")
    monkeypatch.setenv("MGB_JIT_WORKDIR", str(tmp_path))
    capi.Executable(softmax(), **options)
    (folder,) = tmp_path.iterdir()
    source = translate(softmax(), "--mgb-to-cuda", "--target=sm_90")
    assert (folder / "5-llvm.ll").read_text() == source
    assert "NVIDIA NVVM Compiler" in (folder / "6-assembly.s").read_text()
    assert (folder / "7-object.o").read_bytes().count(ELF) == 2


def test_python_finds_the_wheel(options, monkeypatch, tmp_path):
    monkeypatch.setenv("MGB_JIT_BACKEND", "NVRTC")
    monkeypatch.delenv("CUDA_HOME", raising=False)
    graph = Graph()
    mgb.compile(to_ir(graph.returns(-graph.argument(f32, 9))), device="cuda")
    with open("/proc/self/maps") as maps:
        assert f"{options['toolkit'].resolve()}/lib/libnvrtc.so" in maps.read()


def test_a_missing_library_is_named(options, tmp_path):
    options["toolkit"] = tmp_path
    with pytest.raises(capi.CompileError, match=f"libnvrtc .* not under '{tmp_path}'"):
        capi.Executable(softmax(), **options)


def test_only_cuda_is_served():
    with pytest.raises(capi.CompileError, match="'NVRTC' does not run on cpu"):
        capi.Executable(softmax(), backend="NVRTC")


def test_every_primitive_compiles(options):
    graph = Graph()
    for dtype in f32, dtypes.f64, dtypes.f16, dtypes.bf16, dtypes.i8, dtypes.i64:
        x, y = graph.argument(dtype), graph.argument(dtype)
        for name, mode in MODES.items():
            if dtype in mode.types and not mode.decomposition and name != "select":
                graph.returns(elemwise(name, *(x, y)[: mode.arity]))
        graph.returns(*map(x.astype, dtypes.ALL))
    assert capi.Executable(to_ir(graph), **options).num_kernels > 0


@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_each_type_moves_128_bits_at_a_time(dtype, options):
    graph = Graph()
    x, y = (graph.argument(dtype, 1 << 20) for _ in range(2))
    graph.returns(elemwise("eq", x, y, dtype=dtype))
    ptx = capi.print_stage(to_ir(graph), capi.Stage.ASSEMBLY, **options)
    aligned = ptx.split(".entry")[1]
    for access in "ld", "st":
        assert re.search(access + r"\.global\.(v4\.[bfu]32|v2\.[bfu]64)", aligned)
