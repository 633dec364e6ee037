"""The files in examples/ compute what they say."""

import subprocess

import numpy as np
import scipy.special
import skimage.data

from support import samples
from support.build import BUILD_DIR, SOURCE_DIR
from support.capi import Executable
from support.checks import assert_identical
from support.dtypes import f32, f64

EXAMPLES = SOURCE_DIR / "examples"


def compile_example(name, path):
    executable = Executable((EXAMPLES / f"{name}.mlir").read_text(), path)
    assert executable.num_kernels == 1
    return executable


def test_photograph_through_mgb_run(tmp_path):
    inputs = {
        "photo": skimage.data.chelsea(),
        "mean": np.array([0.485, 0.456, 0.406], f32),
        "deviation": np.array([0.229, 0.224, 0.225], f32),
    }
    command = [BUILD_DIR / "bin" / "mgb-run", EXAMPLES / "normalize_image.mlir"]
    for name, array in inputs.items():
        np.save(tmp_path / name, array)
        command.append(f"--input={name}.npy")
    subprocess.run([*command, "--output=planes.npy"], cwd=tmp_path, check=True)

    photo, mean, deviation = inputs.values()
    expected = ((photo.astype(f32) / 255 - mean) / deviation).transpose(2, 0, 1)
    assert_identical(np.load(tmp_path / "planes.npy"), expected)


def test_add_layer_norm_gelu(path, rng):
    x, residual = samples.ordinary(rng, f32, (2, 1024, 1024))
    weight, bias = samples.ordinary(rng, f32, (2, 1024))
    (actual,) = compile_example("add_layer_norm_gelu", path)(x, residual, weight, bias)

    y = x.astype(f64) + residual
    y = (y - y.mean(1, keepdims=True)) / np.sqrt(y.var(1, keepdims=True) + 1e-5)
    y = y * weight + bias
    np.testing.assert_allclose(actual, y * scipy.special.ndtr(y), rtol=2e-6, atol=2e-6)


def test_softmax(path, rng):
    x = samples.ordinary(rng, f32, (37, 1000))
    (actual,) = compile_example("softmax", path)(x)
    expected = scipy.special.softmax(x.astype(f64), axis=1)
    np.testing.assert_allclose(actual, expected, rtol=2e-6)


def test_adam(path, rng):
    p, g, m, v = np.abs(samples.ordinary(rng, f32, (4, 1001)))
    rate = np.float32(1e-3)
    m1, v1 = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * (g * g)
    p1 = p - rate * m1 / (np.sqrt(v1) + 1e-8)

    compile_example("adam", path)(p, g, m, v, rate)
    for actual, expected in (p, p1), (m, m1), (v, v1):
        assert_identical(actual, expected)


def test_openblas_between_kernels(tmp_path, rng):
    command = [BUILD_DIR / "bin" / "mgb-run", EXAMPLES / "openblas.mlir"]
    x, w, b = (samples.ordinary(rng, f32, x) for x in ((37, 65), (19, 65), (19,)))
    for name, array in {"x": x, "w": w.T, "b": b}.items():
        np.save(tmp_path / name, array)
        command.append(f"--input={name}.npy")
    subprocess.run([*command, "--output=y.npy"], cwd=tmp_path, check=True)

    y = (x - x.mean(1, f64, keepdims=True)) @ w.T + b
    actual = np.load(tmp_path / "y.npy")
    np.testing.assert_allclose(actual, y * scipy.special.ndtr(y), rtol=1e-5, atol=1e-4)
    assert Executable((EXAMPLES / "openblas.mlir").read_text()).num_kernels == 2
