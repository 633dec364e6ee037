"""mgb-run, as a user runs it: on files that NumPy wrote and will read."""

import os
import re
import resource
import signal
import subprocess

import numpy as np
import pytest

from support.build import BUILD_DIR, SOURCE_DIR
from support.checks import assert_identical
from support.dtypes import bf16, f32

TYPES = {
    "i1": np.dtype(bool),
    "bf16": bf16,
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
}
BUFFER_FORM = (SOURCE_DIR / "test/Tools/Inputs/buffer_form.mlir").read_text()

SUM_AND_DIFFERENCE = """
!t = tensor<?x?xf32>
func.func @f(%a: !t, %b: !t) -> (!t, !t) {
  %0 = mgb.Elemwise add %a, %b : (!t, !t) -> !t
  %1 = mgb.Elemwise sub %a, %b : (!t, !t) -> !t
  return %0, %1 : !t, !t
}"""


def identity(type_):
    return f"func.func @f(%x: {type_}) -> {type_} {{ return %x : {type_} }}"


def tensor(rank, element="f32"):
    return f"tensor<{'?x' * rank}{element}>"


class Runner:
    """Runs mgb-run in a folder of its own. Arrays are saved and given as inputs."""

    def __init__(self, folder):
        self.folder = folder

    def start(self, ir, *arguments, **options):
        (self.folder / "f.mlir").write_text(ir)
        command = [BUILD_DIR / "bin" / "mgb-run", "f.mlir"]
        for index, argument in enumerate(arguments):
            if isinstance(argument, str):
                command.append(argument)
            else:
                np.save(self.folder / f"in{index}.npy", argument)
                command.append(f"--input=in{index}.npy")
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, **options
        )

    def report(self, ir, *arguments):
        process = self.start(ir, *arguments)
        assert (process.returncode, process.stderr) == (0, "")
        return process.stdout

    def outputs(self, ir, *arguments, count=1):
        names = [f"out{index}.npy" for index in range(count)]
        self.report(ir, *arguments, *(f"--output={name}" for name in names))
        return [np.load(self.folder / name) for name in names]

    def refuses(self, message, ir, *arguments, outputs=("old.npy",), **options):
        """There is one error, and the outputs' folder stays as it was."""
        folder = self.folder / "outputs"
        folder.mkdir(exist_ok=True)
        (folder / "old.npy").write_text("old")
        flags = (f"--output=outputs/{name}" for name in outputs)
        process = self.start(ir, *arguments, *flags, **options)
        assert process.returncode == 1
        assert process.stderr.count("error:") == 1, process.stderr
        assert message in process.stderr
        assert {p.name: p.read_text() for p in folder.iterdir()} == {"old.npy": "old"}


@pytest.fixture
def run(tmp_path):
    return Runner(tmp_path)


@pytest.mark.parametrize("element", TYPES)
def test_every_element_type(run, rng, element):
    x = rng.uniform(0, 100, (3, 5)).astype(TYPES[element])
    x[1, 2] = 0
    (actual,) = run.outputs(identity(tensor(2, element)), x)
    assert_identical(actual.view(bf16) if element == "bf16" else actual, x)


@pytest.mark.parametrize("shape", [(), (1,), (0,), (3, 0, 2), (1,) * 15 + (2,)])
def test_shapes(run, rng, shape):
    x = rng.random(shape, f32)
    assert_identical(*run.outputs(identity(tensor(len(shape))), x), x)


@pytest.mark.parametrize("element", ["f16", "f64", "i16", "ui32"])
def test_big_endian_fortran_order(run, element):
    x = np.arange(24, dtype=TYPES[element]).reshape(2, 3, 4)
    saved = np.asfortranarray(x.astype(x.dtype.newbyteorder(">")))
    assert_identical(*run.outputs(identity(tensor(3, element)), saved), x)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_format_versions(run, tmp_path, version):
    x = np.arange(5, dtype=f32)
    with (tmp_path / "x.npy").open("wb") as file:
        np.lib.format.write_array(file, x, version)
    assert_identical(*run.outputs(identity(tensor(1)), "--input=x.npy"), x)


@pytest.mark.parametrize("flags", [(), ("--vectorize=false",), ("--fuse=false",)])
def test_unit_extents_broadcast(run, rng, flags):
    a, b = rng.random((7, 1), f32), rng.random((1, 19), f32)
    total, difference = run.outputs(SUM_AND_DIFFERENCE, a, b, *flags, count=2)
    assert_identical(total, a + b)
    assert_identical(difference, a - b)


@pytest.mark.parametrize(
    ("element", "text", "value"),
    [
        ("f32", "-2.5e-3", -2.5e-3),
        ("f32", "inf", np.inf),
        ("f16", "0.1", 0.1),
        ("f64", "7", 7),
        ("i1", "true", True),
        ("i8", "-128", -128),
        ("i8", "255", -1),
        ("ui64", "18446744073709551615", 2**64 - 1),
    ],
)
def test_scalar_literals(run, element, text, value):
    (actual,) = run.outputs(identity(element), f"--input={text}")
    assert_identical(actual, np.array(value, TYPES[element]))


@pytest.mark.parametrize(
    ("type_", "text"),
    [("i8", "256"), ("ui8", "-1"), ("i32", "2.5"), ("f32", "2.5x"), (tensor(1), "1")],
)
def test_bad_literals(run, type_, text):
    message = f"argument 0 has type {type_}, but '{text}' is neither"
    run.refuses(message, identity(type_), f"--input={text}")


@pytest.mark.parametrize("give_buffer", [False, True])
def test_buffer_form(run, rng, give_buffer):
    x, bias = rng.standard_normal((6, 7), f32), rng.standard_normal((6, 1), f32)
    buffer = [np.ones((6, 7), f32, order="F")] * give_buffer
    (actual,) = run.outputs(BUFFER_FORM, x, bias, *buffer, "--function=halve_add_relu")
    assert_identical(actual, np.maximum(x * f32.type(0.5) + bias, 0))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8])
def test_signless_buffers_take_either_sign(run, rng, dtype):
    image = rng.integers(0, 256, (5, 4, 3), np.uint8)
    (actual,) = run.outputs(BUFFER_FORM, image.view(dtype), "--function=planes")
    assert_identical(actual, image.astype(f32).transpose(2, 0, 1)[None])


def test_results_come_before_buffers_whose_shapes_are_inferred(run):
    ir = """
    func.func @f(%out: memref<?x?xf32>, %x: memref<?xf32>, %n: index) -> tensor<f32> {
      %c0 = arith.constant 0 : index
      %m = memref.dim %x, %c0 : memref<?xf32>
      %0 = mgb.Broadcast %x to [%n, %m] : memref<?xf32> -> tensor<?x?xf32>
      mgb.assign %0, %out : tensor<?x?xf32>, memref<?x?xf32>
      %1 = mgb.Reduce max %x axes [0] {keepdim = false} : memref<?xf32> -> tensor<f32>
      return %1 : tensor<f32>
    }"""
    x = np.arange(5, dtype=f32)
    greatest, rows = run.outputs(ir, x, "--input=3", count=2)
    assert greatest == 4
    assert_identical(rows, np.tile(x, (3, 1)))


def test_summary(run):
    x = np.array([1, np.nan, -4.5, 2], f32)
    report = run.report(identity(tensor(1)), x)
    assert report == "result 0: 4xf32, min -4.5, max 2, mean -0.5, 1 NaN\n"


def test_random_inputs_follow_the_seed(run):
    ir, extent = identity(tensor(2)), "--dynamic-extent=9"
    (first,), (again,) = run.outputs(ir, extent), run.outputs(ir, extent)
    (other,) = run.outputs(ir, extent, "--seed=1")
    assert_identical(first, again)
    assert first.shape == (9, 9)
    assert len(np.unique([first, other])) == 2 * 81


def test_check_and_benchmark(run):
    ir = (SOURCE_DIR / "examples/softmax.mlir").read_text()
    lines = run.report(ir, "--check", "--benchmark").splitlines()
    report = dict(line.split(": ") for line in lines)
    assert report["check"].startswith("passed")
    assert (report["kernels"], report["workspace"]) == ("1", "0 bytes")
    for name in "compile time", "time per call":
        assert re.fullmatch(r"[\d.]+ [num]s", report[name])
    assert re.match(r"[\d.]+x over the unfused affine path", report["speed-up"])


def test_check_fails_when_the_paths_differ(run):
    """Summed from the left, the ones are lost. Summed in lanes, they are not."""
    ir = """
    func.func @f(%x: tensor<64xf32>) -> tensor<1xf32> {
      %0 = mgb.Reduce sum %x axes [0] : tensor<64xf32> -> tensor<1xf32>
      return %0 : tensor<1xf32>
    }"""
    x = np.zeros(64, f32)
    x[[0, 1, 32]] = 1e30, 1, -1e30
    run.refuses("result 0 differs from the unfused affine path", ir, x, "--check")


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros(2, np.complex64), "complex numbers are not supported"),
        (np.array([None, 1]), "Python objects are not supported"),
        (np.zeros(2, [("x", "f4")]), "structured arrays are not supported"),
        (np.array(["ab"]), "element type '<U2' is not supported"),
        (np.zeros(2), "argument 0 must have element type f32, but has f64"),
        (np.zeros((2, 1), f32), "argument 0 must have rank 1, but has rank 2"),
        (np.zeros(3, f32), "argument 0 must have extent 2 on axis 0, but has 3"),
    ],
)
def test_wrong_arrays(run, array, message):
    run.refuses(message, identity("tensor<2xf32>"), array)


def reshaped(text):
    return lambda data: data.replace(b"(4,), }".ljust(len(text)), text)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a .npy file"),
        (lambda data: data[:7], "truncated within its header"),
        (lambda data: data[:40], "truncated within its header"),
        (lambda data: data[:-1], "needs 16 bytes of data, but it has 15"),
        (lambda data: data[:6] + b"\4" + data[7:], "but is 4.0"),
        (lambda data: data.replace(b"False", b"Maybe"), "header is malformed"),
        (reshaped(b"(-4,), }"), "header is malformed"),
        (reshaped(b"(1000000000000,)}"), "needs 4000000000000 bytes"),
        (reshaped(b"(4294967296, 4294967296)}"), "too many elements"),
    ],
)
def test_damaged_files(run, tmp_path, damage, message):
    path = tmp_path / "x.npy"
    np.save(path, np.zeros(4, f32))
    path.write_bytes(damage(path.read_bytes()))
    run.refuses(message, identity(tensor(1)), "--input=x.npy")


def test_mistakes_on_the_command_line(run):
    ir, x = identity(tensor(1)), np.zeros(2, f32)
    run.refuses("cannot read 'no.npy': No such file", ir, "--input=no.npy")
    run.refuses("@f takes 1 inputs, but was given 2", ir, x, x)
    run.refuses("has 1 outputs, but was given 2", ir, outputs=("old.npy", "new.npy"))
    run.refuses("no public function is named 'g'", ir, "--function=g")
    run.refuses("the source has halve_add_relu, planes", BUFFER_FORM)
    run.refuses("unknown device 'tpu'", ir, "--device=tpu")
    run.refuses("unknown target 'z80'", ir, "--target=z80")


def test_bad_ir(run):
    run.refuses("f.mlir:1:18: error:", "func.func @f() { mgb.nop %x }")
    run.refuses("the source has no public function", "")
    run.refuses("argument 0 has type complex<f32>", identity("complex<f32>"))


def test_extents_that_disagree(run):
    a, b = np.zeros((2, 5), f32), np.zeros((2, 3), f32)
    run.refuses("5 and 3", SUM_AND_DIFFERENCE, a, b, outputs=("old.npy", "new.npy"))


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("no/b.npy", "cannot write 'outputs/no/b.npy': No such file"),
        (".", "Is a directory"),
        ("./old.npy", "two outputs go to"),
    ],
)
def test_one_unwritable_output_spares_the_others(run, second, message):
    run.refuses(message, SUM_AND_DIFFERENCE, outputs=("old.npy", second))


def test_a_write_that_fails_midway(run):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])

    run.refuses("File too large", identity(tensor(2)), preexec_fn=limit_file_size)


def test_links_and_pipes_are_written_through(run, tmp_path):
    (tmp_path / "real.npy").touch()
    (tmp_path / "link.npy").symlink_to("real.npy")
    os.mkfifo(tmp_path / "pipe")
    x = np.ones((2, 2), f32)
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as p:
        run.report(SUM_AND_DIFFERENCE, x, x, "--output=link.npy", "--output=pipe")
        assert p.read().startswith(b"\x93NUMPY")
    assert_identical(np.load(tmp_path / "real.npy"), x + x)
