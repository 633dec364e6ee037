"""Scalar external functions, through the C API, on each lowering."""

import ctypes
import math
import os
import pathlib
import subprocess
import sysconfig

import numpy as np
import pytest

import mgb
from support import capi
from support.build import BUILD_DIR
from support.caching import counting
from support.checks import assert_identical
from support.children import in_new_process
from support.devices import require
from support.dtypes import f32
from support.externals import AFFINE_SOURCE, UNARY, doubled, implementations

CUDA_HOME = pathlib.Path(sysconfig.get_path("purelib")) / "nvidia/cu13"
LENGTHS = [0, 1, 3, 7, 8, 15, 16, 17, 65]


@pytest.fixture(autouse=True)
def _empty_table():
    yield
    mgb.unregister_extern("f")


@pytest.fixture
def seen():
    """The arguments that @f, which is 3x + 1, has been called on."""
    arguments = []
    mgb.register_extern("f", UNARY(lambda x: arguments.append(x) or 3 * x + 1))
    return arguments


def counting_from_one(*shape):
    """No element is 0, which is what a masked load gives."""
    return np.arange(1, math.prod(shape) + 1, dtype=f32).reshape(shape)


def test_each_element_is_seen_once(any_path, seen):
    executable = capi.Executable(doubled("f"), any_path)
    assert executable.num_kernels == (2 if any_path == capi.Path.UNFUSED_AFFINE else 1)
    for length in LENGTHS:
        seen.clear()
        x = counting_from_one(length)
        assert_identical(executable(x)[0], 6 * x + 2)
        assert sorted(seen) == list(x)


def test_on_the_pool_s_threads(seen):
    x = counting_from_one(50_000)
    assert_identical(capi.Executable(doubled("f"))(x)[0], 6 * x + 2)
    assert len(seen) == x.size


PROGRAMS = {
    "concat": (
        """%1 = mgb.Concat %x, %0, %x axis 1 : (!m, !m, !m) -> !m""",
        lambda x, y: np.concatenate([x, y, x], 1),
    ),
    "row sums": (
        """%s = mgb.Reduce sum %0 axes [1] : !m -> tensor<?x1xf32>
           %1 = mgb.Elemwise sub %0, %s : (!m, tensor<?x1xf32>) -> !m""",
        lambda x, y: y - y.sum(1, keepdims=True),
    ),
    "column sums": (
        """%s = mgb.Reduce sum %0 axes [0] : !m -> tensor<1x?xf32>
           %1 = mgb.Elemwise sub %x, %s : (!m, tensor<1x?xf32>) -> !m""",
        lambda x, y: x - y.sum(0),
    ),
    "transpose": (
        """%1 = mgb.Dimshuffle %0 [1, 0] : !m -> !m""",
        lambda x, y: y.T,
    ),
}


def around(body, *entries):
    return f"""
!m = tensor<?x?xf32>
mgb.extern @f(f32) -> f32 {implementations(*entries)}
func.func @main(%x: !m) -> !m {{
  %0 = mgb.call @f(%x) : (!m) -> !m
  {body}
  return %1 : !m
}}"""


@pytest.mark.parametrize("program", PROGRAMS)
def test_only_real_elements_are_seen(path, program, seen):
    body, expected = PROGRAMS[program]
    executable = capi.Executable(around(body), path)
    for shape in (3, 5), (17, 19), (2, 70), (4, 0):
        seen.clear()
        x = counting_from_one(*shape)
        assert_identical(executable(x)[0], expected(x, 3 * x + 1))
        assert set(seen) == set(x.flat)


# Gives 1000 + x in each lane, or NaN in all if one holds a masked load's 0.
SPOILT_BY_ZERO = """
define <4 x float> @wide(<4 x float> %x) {
  %zeros = fcmp oeq <4 x float> %x, zeroinitializer
  %any = call i1 @llvm.vector.reduce.or(<4 x i1> %zeros)
  %shift = select i1 %any, <4 x float> splat (float 0x7FF8000000000000),
                           <4 x float> splat (float 1000.0)
  %y = fadd <4 x float> %x, %shift
  ret <4 x float> %y
}"""


@pytest.mark.parametrize("program", PROGRAMS)
def test_vector_variant(program, seen):
    body, expected = PROGRAMS[program]
    wide = {"backend": "host", "lanes": 4, "symbol": "wide", "source": SPOILT_BY_ZERO}
    executable = capi.Executable(around(body, wide))
    for shape in (3, 5), (17, 19), (2, 70):
        x = counting_from_one(*shape)
        assert_identical(executable(x)[0], expected(x, x + 1000))
    assert not seen


def test_vector_variant_of_a_c_library(path):
    mgb.register_extern("f", symbol="Sleef_tgammaf4_u10", lanes=4)
    executable = capi.Executable(doubled("f"), path)
    for x in (counting_from_one(length) / 8 for length in LENGTHS):
        np.testing.assert_allclose(executable(x)[0] / 2, list(map(math.gamma, x)), 2e-7)


def test_mixed_types_broadcast(path):
    kinds = (
        ctypes.c_int16,
        ctypes.c_int8,
        ctypes.c_uint8,
        ctypes.c_bool,
        ctypes.c_double,
    )
    pick = ctypes.CFUNCTYPE(*kinds)(lambda a, b, c, d: a + b if c else int(d))
    mgb.register_extern("f", pick)
    ir = """
mgb.extern @f(i8, ui8, i1, f64) -> i16
func.func @main(%a: tensor<?x1xi8>, %b: tensor<?xui8>, %c: tensor<?xi1>, %d: f64)
    -> tensor<?x?xi16> {
  %0 = mgb.call @f(%a, %b, %c, %d)
      : (tensor<?x1xi8>, tensor<?xui8>, tensor<?xi1>, f64) -> tensor<?x?xi16>
  return %0 : tensor<?x?xi16>
}"""
    a, b = np.array([[-128], [5]], np.int8), np.arange(237, 256, dtype=np.uint8)
    (actual,) = capi.Executable(ir, path)(a, b, b % 3 > 0, np.array(-7.0))
    assert_identical(actual, np.where(b % 3 > 0, a + b, -7))


IN_IR = """
func.func private @body(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %three = arith.constant 3.0 : f32
  %0 = arith.mulf %x, %three : f32
  %1 = arith.addf %0, %one : f32
  return %1 : f32
}"""


def affine_in(language, backend):
    if language == "mlir":
        return doubled("f", {"backend": "any", "function": "@body"}) + IN_IR
    return doubled(
        "f", {"backend": backend, "symbol": "affine", "source": AFFINE_SOURCE}
    )


@pytest.mark.parametrize("language", ["mlir", "llvm"])
def test_implemented_in_ir(path, language):
    executable = capi.Executable(affine_in(language, "host"), path)
    for x in map(counting_from_one, LENGTHS):
        assert_identical(executable(x)[0], 6 * x + 2)


@pytest.mark.parametrize("language", ["mlir", "llvm"])
def test_on_a_device(opencl, language):
    executable = capi.Executable(affine_in(language, "spirv64"), device=opencl)
    assert executable.num_kernels == 1
    for x in map(counting_from_one, [*LENGTHS, 5000]):
        assert_identical(executable(x)[0], 6 * x + 2)


def test_each_backend_takes_its_own(opencl):
    mgb.register_extern("f", symbol="lgammaf", library="libm.so.6")
    mgb.register_extern("f", backend="spirv64", symbol="_Z6lgammaf")
    x = counting_from_one(65) / 4 + 2
    for device in "cpu", opencl:
        (actual,) = capi.Executable(doubled("f"), device=device)(x)
        np.testing.assert_allclose(actual / 2, list(map(math.lgamma, x)), rtol=1e-5)


@pytest.mark.parametrize(
    "ir",
    [
        affine_in("llvm", "nvptx64"),
        affine_in("mlir", "any"),
        doubled("f", {"backend": "cuda", "symbol": "__nv_j0f"}),
    ],
    ids=["llvm", "mlir", "libdevice"],
)
def test_assembles_for_sm_90(ir):
    require(CUDA_HOME / "bin" / "ptxas", "NVIDIA's nvcc wheel is not installed")
    command = [BUILD_DIR / "bin" / "mgb-translate", "--mgb-to-cubin", "--target=sm_90"]
    result = subprocess.run(
        command,
        input=ir.encode(),
        capture_output=True,
        env=os.environ | {"CUDA_HOME": str(CUDA_HOME)},
    )
    assert result.stdout.startswith(b"\x7fELF"), result.stderr


def refusal(ir, **options):
    with pytest.raises(capi.CompileError) as error:
        capi.Executable(ir, **options)
    return str(error.value)


def test_a_duplicate_is_an_error(seen):
    mgb.register_extern("f", backend="cuda", symbol="__nv_j0f")
    expected = (
        "second implementation of @f for backend 'host' .registered: 'host', 'cuda'"
    )
    with pytest.raises(ValueError, match=expected):
        mgb.register_extern("f", symbol="sinf")
    assert "second implementation of @f" in refusal(doubled("f", {"backend": "host"}))


def test_a_missing_implementation_is_an_error(opencl, seen):
    assert (
        "no implementation of @f for backend 'opencl' or 'spirv64' or 'any' "
        "(registered: 'host')"
    ) in refusal(doubled("f"), device=opencl)


def test_an_implementation_of_another_type_is_an_error():
    mgb.register_extern("f", ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(abs))
    assert (
        "declares @f(f32) -> f32, but its implementation for backend 'host' is for "
        "(f64) -> f64"
    ) in refusal(doubled("f"))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"library": "libm.so.6", "symbol": "absent"}, "cannot find 'absent'"),
        ({"library": "no such.so"}, "no such.so: cannot open"),
        ({"symbol": "mgb_absent"}, "mgb_absent"),
        ({"source": "float f(float x);"}, "the source of 'f' is not LLVM IR: line 1"),
        ({"source": AFFINE_SOURCE}, "must define it as float (float)"),
        ({"symbol": "main"}, "needs the symbol 'main', which means something else"),
    ],
)
def test_code_that_cannot_be_found(entry, message):
    assert message in refusal(doubled("f", {"backend": "host", **entry}))


def test_a_kernel_cannot_call_the_host(opencl):
    mgb.register_extern("f", UNARY(abs), backend="any")
    assert "which a kernel cannot call" in refusal(doubled("f"), device=opencl)


def test_only_a_driver_replaces_what_is_built_in(opencl):
    with pytest.raises(ValueError, match="is built in"):
        mgb.register_extern("mgb.sinf", symbol="cosf")
    ir = """
func.func @main(%x: tensor<9xf32>) -> tensor<9xf32> {
  %0 = mgb.Elemwise sin %x : (tensor<9xf32>) -> tensor<9xf32>
  return %0 : tensor<9xf32>
}"""
    x = counting_from_one(9)
    np.testing.assert_allclose(
        capi.Executable(ir, device=opencl)(x)[0], np.sin(x), 1e-5
    )
    launches = []
    real = ctypes.CDLL(BUILD_DIR / "lib" / "libMgbRuntime.so").mgbLaunch
    launch = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)
    real = ctypes.cast(real, launch)
    counted = launch(lambda *arguments: launches.append(real(*arguments)))
    try:
        mgb.register_extern("mgb.sinf", backend="opencl", symbol="_Z3cosf")
        mgb.register_extern("mgb.launch", counted, backend="opencl")
        (actual,) = capi.Executable(ir, device=opencl)(x)
    finally:
        mgb.unregister_extern("mgb.sinf")
        mgb.unregister_extern("mgb.launch")
    np.testing.assert_allclose(actual, np.cos(x), 1e-5)
    assert len(launches) == 1


def run_with(function=None, **keywords):
    """@f of 2, and how many compiles and reads of the disk that took."""
    mgb.unregister_extern("f")
    mgb.register_extern("f", function and UNARY(function), **keywords)
    with counting() as growth:
        (result,) = capi.Executable(doubled("f"))(np.array([2], f32))
    return result[0] / 2, growth.compiles, growth.disk_hits


def test_caches_follow_the_table(tmp_path, monkeypatch):
    monkeypatch.setenv("MGB_CACHE_DIR", str(tmp_path))
    capi.clear_cache()
    assert run_with(math.sqrt) == (np.float32(math.sqrt(2)), 1, 0)
    # The object holds no address, so it serves every pointer in every process.
    assert run_with(math.log2) == (1, 0, 1)
    assert in_new_process(run_with, math.exp2) == (4, 0, 1)
    assert run_with(symbol="affine", source=AFFINE_SOURCE) == (7, 1, 0)
    other = AFFINE_SOURCE.replace("3.0", "5.0")
    assert run_with(symbol="affine", source=other) == (11, 1, 0)
    assert run_with(symbol="exp2f", library="libm.so.6") == (4, 1, 0)
    capi.clear_cache()
    assert run_with(symbol="exp2f", library="libm.so.6") == (4, 0, 1)
