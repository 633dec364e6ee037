"""Arrays on a GPU, and host arrays that are sent to one.

No GPU is needed. CUDA's stand-in shows what is launched, and on which stream. PyTorch's
and JAX's host arrays, made to pass for a GPU's, show that the results are right.
"""

import sys

import numpy as np
import pytest

import mgb
from mgb import devices, foreign
from support import fake_cupy
from support.devices import StandIn
from support.jitting import assert_same, numbers


def scale(x, y, factor):
    return x * factor + y


def increment(x):
    x += 1
    return x


def centre(x):
    return x - x.max(axis=0) - x.max(axis=1, keepdims=True)


def update_then_read(x, y):
    x += 1
    return x + y


class TestOpenCL:
    def test_host_arrays_go_in_and_come_out(self, opencl):
        compiled = mgb.jit(scale, device=opencl)
        for rows in (3, 70, 0, 129):
            x, y = numbers(rows, 10)[::-1, ::2], numbers(5)
            assert_same(compiled(x, y, 2.5), scale(x, y, 2.5))
        assert compiled.explain(x, y, 2.5).target == "spirv"

    def test_a_write_leaves_the_gaps_alone(self, opencl):
        x, expected = numbers(5, 8), numbers(5, 8)
        mgb.jit(increment, device=opencl)(x[:, 1::3])
        increment(expected[:, 1::3])
        assert_same(x, expected)

    def test_out_may_overlap_an_argument(self, opencl):
        x = numbers(100)
        mgb.jit(np.negative, device=opencl)(x[:-1], out=x[1:])
        assert_same(x[1:], -numbers(100)[:-1])

    @pytest.mark.parametrize(
        ("name", "message"),
        [("opencl:9", "there is no device opencl:9"), ("opencl:x", "must be named as")],
    )
    def test_a_missing_device_is_named(self, opencl, name, message):
        with pytest.raises(mgb.DeviceError, match=message):
            mgb.jit(np.negative, device=name)(numbers(4))


class TestCuda:
    @pytest.fixture
    def cuda(self):
        return StandIn()

    @pytest.fixture(autouse=True)
    def cupy(self, cuda, monkeypatch):
        monkeypatch.setitem(sys.modules, "cupy", fake_cupy)
        monkeypatch.setattr(fake_cupy, "streams", {0: 0x50, 1: 0x61})
        monkeypatch.setattr(fake_cupy, "events", [])
        return fake_cupy

    def test_a_call_is_one_launch_on_the_current_stream(self, cuda, cupy):
        compiled = mgb.jit(scale)
        x, y = cupy.ndarray(numbers(300)), cupy.ndarray(numbers(301)[1:])
        for stream, factor in ((0x50, 1.5), (0x70, 3.0), (0, 1.5)):
            cupy.streams[0] = stream
            result = compiled(x, y, factor)
            ((place, verb, _, _, _, _, *arguments),) = cuda.take_log()
            assert (place, verb) == (f"0/{stream:x}", "launch")
            bits = np.float32(factor).view(np.uint32)
            expected = {x.address, y.address, result.address, bits}
            assert expected <= set(map(int, arguments))
        assert cupy.events == ["empty (300,) float32"] * 3

    def test_a_reversed_array_keeps_its_negative_stride(self, cupy):
        x = numbers(6, 8)[::-1, ::-2]
        assert devices.CuPyDevice.view(cupy.ndarray(x)).strides == x.strides

    def test_each_device_gets_its_own_code_stream_and_results(self, cuda, cupy):
        compiled = mgb.jit(np.negative)
        for index, place, target in ((0, "0/50", "sm_90"), (1, "1/61", "sm_86")):
            x = cupy.ndarray(numbers(8), index)
            assert compiled(x).device.id == index
            assert [words[0] for words in cuda.take_log()] == [place]
            assert compiled.explain(x).target == target

    def test_scratch_comes_from_the_library(self, cuda, cupy):
        mgb.jit(centre)(cupy.ndarray(numbers(64, 48)))
        assert {words[1] for words in cuda.take_log()} <= {
            "launch",
            "cooperate",
            "fill",
        }
        assert cupy.events[-1].endswith("uint8")

        x = numbers(100)
        mgb.jit(np.negative)(cupy.ndarray(x[:-1]), out=cupy.ndarray(x[1:]))
        assert [words[1] for words in cuda.take_log()] == ["copy", "launch"]

    def test_the_allocators_own_error_comes_through(self, cuda, cupy, monkeypatch):
        def refuse(self, count):
            raise MemoryError("the pool is full")

        monkeypatch.setattr(devices.Device, "allocate_bytes", refuse)
        with pytest.raises(MemoryError, match="the pool is full"):
            mgb.jit(centre)(cupy.ndarray(numbers(64, 48)))
        assert cuda.take_log() == []

    def test_a_captured_array_is_uploaded_when_it_changes(self, cupy):
        gain = numbers(8)
        compiled = mgb.jit(lambda x: x * gain)
        for expected in (1, 1, 2, 2):
            gain[0] = expected
            compiled(cupy.ndarray(numbers(8)))
            assert cupy.events.count("upload 32") == expected

    def test_empty_arrays_launch_nothing(self, cuda, cupy):
        assert mgb.jit(np.negative)(cupy.ndarray(numbers(0, 3))).host.shape == (0, 3)
        assert cuda.take_log() == []

    def test_a_function_of_text(self, cuda, cupy):
        compiled = mgb.compile(
            """func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
                 %y = mgb.Elemwise abs %x : (tensor<?xf32>) -> tensor<?xf32>
                 return %y : tensor<?xf32>
               }"""
        )
        x = cupy.ndarray(numbers(20)[::2])
        assert compiled(x).host.shape == (10,)
        assert [words[:2] for words in cuda.take_log()] == [["0/50", "launch"]]
        assert ".target sm_90" in compiled.ir(x, stage="assembly")

    def test_a_failed_launch_is_an_error(self, cuda, cupy):
        compiled, x = mgb.jit(np.negative), cupy.ndarray(numbers(8))
        compiled(x)
        cuda.library.standInFail(0, 1)
        with pytest.raises(mgb.DeviceError, match="CUDA_ERROR_INVALID_VALUE"):
            compiled(x)

    def test_arrays_must_lie_together(self, cupy):
        x = cupy.ndarray(numbers(8))
        with pytest.raises(TypeError, match="on cuda and an array in host memory"):
            mgb.jit(np.add)(x, numbers(8))
        with pytest.raises(TypeError, match="on cuda and a CuPy array on cuda:1"):
            mgb.jit(np.add)(x, cupy.ndarray(numbers(8), 1))
        for device in ("cpu", "cuda:1"):
            with pytest.raises(TypeError, match="but its arrays are on cuda"):
                mgb.jit(np.negative, device=device)(x)
        with pytest.raises(mgb.TraceError, match="shares memory"):
            mgb.jit(update_then_read)(x, cupy.ndarray(x.host[::-1]))


@pytest.fixture
def _host_passes_for_gpu(monkeypatch):
    monkeypatch.setitem(devices.DRIVERS, 1, "cpu")


@pytest.mark.frameworks
@pytest.mark.usefixtures("_host_passes_for_gpu")
class TestPyTorch:
    @pytest.fixture
    def torch(self):
        import torch

        return torch

    @pytest.mark.parametrize("name", ["float32", "bfloat16", "int64"])
    def test_later_calls_run_no_python(self, torch, name, monkeypatch):
        compiled = mgb.jit(scale)
        x = torch.arange(24).reshape(4, 1, 6).to(getattr(torch, name))
        cases = [x, x[1:], x[..., 1::2], x.permute(2, 1, 0), x[0, 0, 0], x[:0]]
        cases.append(x.new_empty(0, 2))
        for _ in range(2):
            for x in cases:
                result = compiled(x, x, 3)
                assert result.equal(x * 3 + x)
                assert result.dtype == x.dtype
            monkeypatch.setattr(foreign.Adapter, "view", None)

    def test_scratch_and_captured_arrays(self, torch):
        x = numbers(64, 48)
        gain, offset = numbers(96)[::-2], torch.ones(48)
        compiled = mgb.jit(lambda x: centre(x * gain))
        shifted = mgb.jit(lambda x: x + offset)
        for _ in range(2):
            gain += 1
            offset += 1
            assert_same(compiled(torch.tensor(x)).numpy(), centre(x * gain))
            assert_same(shifted(torch.tensor(x)).numpy(), x + offset.numpy())

    def test_library_calls_run_in_pytorch(self, torch):
        def f(x):
            square = x[:, ::-1] @ x.T + 99 * np.eye(3)
            return (
                np.einsum("ij,kj->ki", x, x + 1),
                np.sort(x.T[::-1], 0),
                x.argsort(kind="stable"),
                x.cumsum(),
                np.linalg.solve(square, x),
                np.linalg.slogdet(square).logabsdet,
            )

        x, compiled = numbers(3, 5, dtype=float), mgb.jit(f)
        for found, wanted in zip(compiled(torch.tensor(x)), f(x), strict=True):
            assert found.allclose(torch.tensor(wanted.copy()), 1e-12, 1e-12)

    def test_a_function_that_pytorch_lacks_is_named(self, torch):
        with pytest.raises(mgb.TraceError, match=r"numpy\.median .* no function of"):
            mgb.jit(np.median)(torch.ones(3))

    def test_each_write_is_seen_by_autograd(self, torch):
        compiled, x = mgb.jit(increment), torch.ones(3)
        for count in (1, 2, 3):
            assert compiled(x) is x
            assert (x.tolist(), x._version) == ([1 + count] * 3, count)

    def test_a_plan_serves_only_plain_tensors(self, torch):
        compiled, x = mgb.jit(increment), torch.zeros(4)[::2]
        compiled(x)
        z = torch.tensor([1 + 2j, 3 - 4j])
        compiled(z.conj().imag)
        assert z.imag.tolist() == [1, -5]
        compiled(x := torch.zeros(2))
        with pytest.raises(TypeError, match="requires a gradient"):
            compiled(torch.zeros(2, requires_grad=True))
        with pytest.raises(TypeError, match="has no memory"):
            compiled(torch._efficientzerotensor(2))
        with pytest.raises(TypeError, match="pass a dense array"):
            compiled(x.to_sparse())
        with pytest.raises(TypeError, match="transformations"):
            torch.vmap(compiled)(torch.zeros(3, 2))
        forward = torch.autograd.forward_ad
        with forward.dual_level(), pytest.raises(TypeError, match="has a tangent"):
            compiled(forward.make_dual(x, x))

    def test_overlap_is_checked_at_each_call(self, torch):
        compiled, x = mgb.jit(update_then_read), torch.zeros(8)
        for _ in range(2):
            compiled(x[::2], x[1::2])
        assert x.tolist() == [2, 0] * 4
        with pytest.raises(mgb.TraceError, match="shares memory"):
            compiled(x[::2], x[::2])


@pytest.mark.frameworks
@pytest.mark.usefixtures("_host_passes_for_gpu")
def test_jax_results_are_new_arrays_of_its_own():
    import jax.numpy as jnp

    x, gain = numbers(64, 48), np.linspace(0, 1, 48)

    def function(x):
        return centre(x), (x * gain).astype(np.float32).T, x.max(), x.min()

    compiled = mgb.jit(function)
    for _ in range(2):
        results = compiled(jnp.asarray(x))
        assert {type(y) for y in results} == {type(jnp.ones(1))}
        for result, expected in zip(results, function(x), strict=True):
            np.testing.assert_array_equal(result, expected, strict=True)
    assert jnp.zeros(()) == 0
    with pytest.raises(ValueError, match="read-only"):
        mgb.jit(increment)(jnp.ones(3))
    with pytest.raises(TypeError, match="int64, which JAX would narrow"):
        mgb.jit(np.sum)(jnp.arange(3))
