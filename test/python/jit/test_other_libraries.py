"""Arrays that come through DLPack. `make test-frameworks` adds PyTorch and JAX."""

import types

import numpy as np
import pytest

import mgb
from support.jitting import assert_same, numbers


class Foreign:
    """The least that the array API standard asks of an array."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **kwargs):
        return self.array.__dlpack__(**kwargs)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __array_namespace__(self):
        return types.SimpleNamespace(from_dlpack=lambda x: Foreign(np.from_dlpack(x)))


@mgb.jit
def affine(x, y):
    return x * 2 + y, x.max()


@mgb.jit
def increment(x):
    x += 1
    return x


def test_any_dlpack_array_comes_back_in_kind():
    x, y = numbers(4, 6)[::-1, ::2], numbers(3)
    results = affine(Foreign(x), y)
    assert_same([result.array for result in results], [x * 2 + y, np.array(x.max())])


def test_a_dlpack_array_is_written_where_it_lies_unless_read_only():
    x = Foreign(numbers(4))
    assert increment(x) is x
    assert_same(x.array, numbers(4) + 1)
    x.array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        increment(x)


@pytest.mark.frameworks
class TestPyTorch:
    @pytest.fixture
    def torch(self):
        import torch

        return torch

    @pytest.mark.parametrize("name", ["float32", "bfloat16", "float16", "int64"])
    def test_types(self, torch, name):
        x = torch.arange(12).reshape(3, 4).to(getattr(torch, name)).T
        result, largest = affine(x, x[0])
        torch.testing.assert_close(
            (result, largest), (x * 2 + x[0], x.max()), rtol=0, atol=0
        )

    def test_bools(self, torch):
        assert mgb.jit(np.invert)(torch.tensor([True, False])).tolist() == [False, True]

    def test_a_write_is_seen_by_autograd(self, torch):
        weight, x = torch.ones(3, requires_grad=True), torch.ones(3)
        loss = (weight * x).sum()
        assert increment(x) is x
        assert x.tolist() == [2, 2, 2]
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()

    def test_gradients_are_never_dropped_in_silence(self, torch):
        weight = torch.nn.Parameter(torch.ones(3))
        with pytest.raises(TypeError, match="requires a gradient"):
            affine(weight, 1)
        with torch.no_grad():
            increment(weight)
        assert weight.tolist() == [2, 2, 2]

    def test_tensors_that_dlpack_cannot_show(self, torch):
        for x in (torch.ones(3, device="meta"), torch.ones(3).to_sparse()):
            with pytest.raises(TypeError, match="pass a dense array in host memory"):
                affine(x, 1)
        with pytest.raises(TypeError, match="has no memory"):
            affine(torch._efficientzerotensor(3), 1)
        with torch.autograd.forward_ad.dual_level():
            dual = torch.autograd.forward_ad.make_dual(torch.ones(3), torch.ones(3))
            with pytest.raises(TypeError, match="has a tangent"):
                affine(dual, 1)

    def test_captured_modules_and_aliases(self, torch):
        layer = torch.nn.Linear(3, 3).requires_grad_(False)
        assert mgb.jit(lambda x: x * layer.bias)(torch.ones(3)).equal(layer.bias)
        weight = torch.ones(3)
        with pytest.raises(mgb.TraceError, match="Pass a copy"):
            mgb.jit(lambda x: increment(x) * weight)(weight)

    def test_a_pending_negation_is_resolved(self, torch):
        z = torch.tensor([1 + 2j, 3 - 4j])
        assert affine(z.conj().imag, 0)[0].tolist() == [-4, 8]
        increment(z.conj().imag)
        assert z.imag.tolist() == [1, -5]

    def test_out_and_captured_tensors(self, torch):
        scale, out = torch.ones(3), torch.empty(3)
        compiled = mgb.jit(lambda x: x * scale)
        for _ in range(2):
            scale += 1
            assert compiled(torch.ones(3), out=out) is out
            assert out.tolist() == scale.tolist()


@pytest.mark.frameworks
class TestJax:
    @pytest.fixture
    def jnp(self):
        import jax.numpy

        return jax.numpy

    @pytest.mark.parametrize("name", ["float32", "bfloat16", "int32"])
    def test_types(self, jnp, name):
        x = jnp.arange(12, dtype=name).reshape(3, 4)
        result, largest = affine(x, x[0])
        assert type(result) is type(largest) is type(x)
        assert_same(np.asarray(result), np.asarray(x * 2 + x[0]))

    def test_arrays_are_never_written(self, jnp):
        x = jnp.ones(3)
        with pytest.raises(ValueError, match="read-only"):
            increment(x)
        assert x.tolist() == [1, 1, 1]

    def test_results_are_never_narrowed(self, jnp):
        with pytest.raises(TypeError, match="int64, which JAX would narrow"):
            mgb.jit(np.sum)(jnp.arange(3))
