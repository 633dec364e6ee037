"""C programs that have an exported object and the runtime, and nothing else of mgb."""

import platform
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from support import capi
from support.build import BUILD_DIR, SOURCE_DIR
from support.devices import require, require_opencl
from support.exported import link, run, translate

LAYER_NORM = SOURCE_DIR / "examples/layer_norm.mlir"
INPUTS = SOURCE_DIR / "test/Export/Inputs"
SHAPES = (0, 5), (1, 1), (3, 17), (300, 777), (2, 70001)

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="runs x86-64 code")


def build(folder, *flags):
    translate("--mgb-to-header", LAYER_NORM, "-o", folder / "layer_norm.h")
    translate("--mgb-to-object", LAYER_NORM, "-o", folder / "layer_norm.o", *flags)
    sources = INPUTS / "layer_norm_main.c", folder / "layer_norm.o"
    warnings = "-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror"
    return link(folder / "program", f"-I{folder}", *warnings, *sources)


def check(command, shape, rng):
    """Gives the arguments and the result."""
    arrays = [rng.standard_normal(s, np.float32) for s in (shape, shape[1], shape[1])]
    data = b"".join(array.tobytes() for array in arrays)
    output = run(*command, *map(str, shape), input=data)
    result = np.frombuffer(output, np.float32).reshape(shape)
    x, weight, bias = (array.astype(np.float64) for array in arrays)
    centered = x - x.mean(1, keepdims=True)
    expected = centered / np.sqrt(x.var(1, keepdims=True) + 1e-5) * weight + bias
    np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-5)
    return arrays, result


def test_layer_norm_of_any_shape_has_the_bits_of_the_jit(tmp_path, rng):
    program, jitted = build(tmp_path), capi.Executable(LAYER_NORM.read_text())
    for shape in SHAPES:
        arrays, result = check([program], shape, rng)
        assert result.tobytes() == jitted(*arrays, np.float32(1e-5))[0].tobytes()
    assert not re.search(rb"LLVM|MLIR|sleef", run("ldd", program))


def test_layer_norm_on_a_device(opencl, tmp_path, rng):
    check([build(tmp_path, "--target=spirv")], (30, 777), rng)


def test_the_runtime_is_small(tmp_path):
    run("strip", BUILD_DIR / "lib/libMgbRuntime.so", "-o", tmp_path / "runtime")
    assert (tmp_path / "runtime").stat().st_size < 1_000_000


@on_x86
def test_a_cpu_that_lacks_a_feature_gets_an_error(tmp_path, rng):
    # No processor has both AMD's old extensions and Intel's newest.
    has_xop = " xop " in Path("/proc/cpuinfo").read_text()
    target, feature = ("diamondrapids", "egpr") if has_xop else ("bdver2", "xop")
    message = f"status 7: @layer_norm: was compiled for .*{feature}.*this CPU lacks"
    with pytest.raises(RuntimeError, match=message):
        check([build(tmp_path, f"--target={target}")], (3, 17), rng)


@on_x86
@pytest.mark.parametrize(
    ("cpu", "runs", "refused", "missing"),
    [
        ("core2duo", "x86-64", "x86-64-v2", "sse4.1, sse4.2, popcnt,"),
        ("Nehalem", "x86-64-v2", "x86-64-v3", "avx, avx2, fma, f16c, bmi, bmi2, "),
        ("Haswell,-xsave", "x86-64-v2", "x86-64-v3", "avx, avx2, fma, f16c,"),
        ("Haswell", "x86-64-v3", "x86-64-v4", "avx512f, avx512bw, "),
    ],
)
def test_older_cpus(cpu, runs, refused, missing, tmp_path, rng):
    qemu = Path(shutil.which("qemu-x86_64") or "/missing")
    command = require(qemu, "QEMU is not installed: see `make devices`"), "-cpu", cpu
    check([*command, build(tmp_path, f"--target={runs}")], (3, 17), rng)
    with pytest.raises(RuntimeError, match=f"(?s)status 7: .*compiled for {missing}"):
        check([*command, build(tmp_path, f"--target={refused}")], (3, 17), rng)


@on_x86
@pytest.mark.parametrize("name", ["abi1-x86-64-v2.o", "abi1-spirv.o"])
def test_programs_of_earlier_abis_still_run(name, tmp_path, rng):
    """Each object is layer_norm_main.c and layer_norm.mlir, joined by `ld -r` when
    its version was current. Add objects for each new version, and never remake one."""
    if "spirv" in name:
        require_opencl()
    check([link(tmp_path / "program", INPUTS / name)], (300, 777), rng)
