"""Each family of operators, against eager PyTorch. on_demand/opinfo.py has more."""

import math

import pytest
import torch
import torch.nn.functional as F

from support.pytorch import EXACTLY, assert_as_eager, check, compile_with_report, random

pytestmark = pytest.mark.frameworks

SPECIAL = [
    0.0,
    -0.0,
    0.5,
    -0.5,
    1.5,
    2.5,
    -3,
    1e-7,
    1e30,
    math.inf,
    -math.inf,
    math.nan,
]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_each_operator_rounds_as_eager_does(dtype):
    def chain(x, y):
        z = (x * 0.1 + y) * y - 0.3
        return z / 0.7, 1.1 - z, z > 0.1, z.clamp(-0.3, 0.7), z**2, (z * y).float()

    check(
        chain, random(1000, dtype=dtype), random(1000, dtype=dtype, seed=1), **EXACTLY
    )


def test_type_promotion():
    def mix(byte, integer, half, lone, flag):
        return (
            *(byte + integer, byte - 7, integer / 2, integer * 0.5, half * integer),
            *(half + lone, lone * integer, flag + flag, flag * byte, byte.sqrt()),
            *(integer > 0.5, byte == integer, torch.where(flag, byte, half)),
            *(flag.sum(), byte.sum(), byte.any(), half.to(torch.uint8), -byte),
        )

    integer, half = random(9, dtype=torch.int32), random(9, dtype=torch.float16)
    lone = torch.tensor(0.25, dtype=torch.float64)
    check(mix, integer.to(torch.uint8), integer, half, lone, half > 0)


def test_special_values():
    def apply(x, y):
        return (
            *(x.sign(), x.round(), x.relu(), x.clamp(-1, 1), x.nan_to_num(), x**0.5),
            *(x.maximum(y), x.fmin(y), x % y, x.fmod(y), x // y, x.copysign(y), x**y),
            *(x.logaddexp(y), x.xlogy(y), x.sigmoid(), x.isfinite(), x.logical_xor(y)),
        )

    check(apply, torch.tensor(SPECIAL), torch.tensor(SPECIAL)[:, None])


def test_integer_division():
    x = torch.arange(-9, 9)
    check(lambda x: (x // 4, x % -4, x.fmod(4), x.div(-4, rounding_mode="trunc")), x)
    compiled, report = compile_with_report(lambda x, y: x // y + 1)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        compiled(x, x)
    assert [left.reason for left in report.left] == ["an integer divisor may be 0"]


def test_reductions():
    def reduce(x):
        return (
            *(x.sum((0, -1)), x.mean(1, keepdim=True), x.prod(0), x.amax(), *x.min(1)),
            *(x.argmax(), x.var(2), *torch.std_mean(x, 0, correction=0), x.norm(dim=1)),
            *(x.logsumexp(1), (x > 0).all(2), x[:0].sum(0), (x[:0] > 0).all(0)),
            *(x[0, 0, 0].sum(), x[0, 0, 0].argmax(0)),
        )

    check(reduce, random(3, 5, 7))


def test_views_and_joins():
    def move(x):
        a, b = x.split([2, 4], 1)
        changed = x.clone()
        changed[1, ::2] = 7
        return (
            *(x.permute(2, 0, 1).reshape(5, -1) + 1, x[-1, 1::2, None].squeeze() * 2),
            *(torch.cat([b, a], 1), torch.stack(x.unbind(2)), x.flip(0, 2), changed),
            *(x[:, :1].expand(2, -1, 3, -1) + 1, x.repeat(2, 1, 1, 3), x.tril(1)),
            F.pad(x, (2, -1, 0, 3), value=0.5),
        )

    check(move, random(4, 6, 5).requires_grad_(), left={"new_empty_strided"})


def test_gathers():
    def read(x, i):
        return (
            *(F.embedding(i, x[0]), x.index_select(2, i[0]), x.gather(1, i[None])),
            *(x[i - 4], x[:, i, i[0]], x[i, :, i], x[0] + torch.arange(2, 12, 2)),
        )

    check(read, random(4, 6, 5), torch.tensor([[3, 0, 1], [2, 2, 0]]), **EXACTLY)


@pytest.mark.parametrize("index", [-1, -9, 4])
def test_an_embedding_refuses_an_index_out_of_range(index):
    compiled, _ = compile_with_report(lambda i, x: F.embedding(i, x) + 1)
    for _ in range(2):
        with pytest.raises(IndexError, match=f"but has {index}$"):
            compiled(torch.tensor([0, index]), random(4, 8))


def test_a_tensor_like_an_expanded_one_has_eager_strides():
    def function(x):
        wide = x.expand(4, 3, 5)
        return torch.full_like(wide, 2), torch.zeros_like(wide).view(-1)

    x = random(3, 5)
    found = compile_with_report(function)[0](x)
    torch.testing.assert_close(found, function(x), check_stride=True)


def test_a_scatter_may_come_to_cover_fewer_rows():
    def function(x, index):
        return x.scatter(1, index, 2.0)

    compiled, _ = compile_with_report(function, dynamic=None)
    for rows, covered in ((3, 3), (4, 4), (6, 4)):
        arguments = random(rows, 5), torch.arange(covered)[:, None]
        assert compiled(*arguments).equal(function(*arguments))


def test_the_gradient_of_a_loss_is_taken_with_dynamic_shapes():
    compiled, report = compile_with_report(
        lambda x, target: F.cross_entropy(x, target), dynamic=True
    )
    x, target = random(3, 5).requires_grad_(), torch.tensor([4, 0, 2])
    assert_as_eager(compiled, F.cross_entropy, x, target)
    assert not report.left


def test_what_pytorch_computes_from_a_convolution_has_eager_strides():
    def function(x, weight):
        y = F.conv2d(x, weight)
        volume = y.long() // x.new_ones(2, 1, 1, 1, 1).long()
        return (y * 1j).view(2, -1), volume.view(2, -1)

    x, weight = (random(n, 3, 4, 4).round() for n in (2, 5))
    compiled, _ = compile_with_report(function)
    assert_as_eager(compiled, function, x, weight[..., 2:, 2:].contiguous())


def test_activations_and_their_gradients():
    def activate(x):
        functions = F.gelu, F.silu, F.elu, F.mish, F.softplus, F.hardswish, F.leaky_relu
        return *(f(x) for f in functions), F.gelu(x, approximate="tanh"), F.glu(x)

    check(activate, random(6, 34).requires_grad_(), rtol=1e-5, atol=1e-5)


def test_norms_and_their_gradients():
    def normalise(x, weight, labels):
        return (
            *(x.softmax(1), F.layer_norm(x, (6,), weight, weight), F.rms_norm(x, (6,))),
            *(
                F.group_norm(x, 2, weight),
                F.cross_entropy(x[0], labels, ignore_index=2),
            ),
        )

    x, weight = (random(*shape).requires_grad_() for shape in ((4, 6, 6), (6,)))
    check(normalise, x, weight, torch.tensor([0, 2, 5, 1, 1, 3]), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("settings", [(3, 2, 1), (2, 3, 0), ((4, 2), 1, (2, 0))])
def test_max_pooling(settings):
    def pool(x, y):
        return [F.max_pool2d(z, *settings, return_indices=True) for z in (x, y)]

    ties = random(2, 3, 7, 8).round().to(memory_format=torch.channels_last)
    special = torch.tensor([-math.inf] * 4 + [math.nan] * 2).expand(2, 2, 6).clone()
    check(pool, ties.requires_grad_(), special.requires_grad_())


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_frozen_batch_norm(dtype):
    def normalise(x, mean, variance, weight, bias):
        return (
            F.batch_norm(x, mean, variance, weight, bias),
            F.batch_norm(x[:, :, 0], mean, variance, None, bias),
            F.batch_norm(x[:, :, 0, 0], mean, variance),
        )

    x = random(2, 5, 3, 4, dtype=dtype).requires_grad_()
    mean, root, weight, bias = (random(5, dtype=dtype, seed=i) for i in range(4))
    check(normalise, x, mean, root * root + 1, weight, bias)


def test_complex_numbers_stay_with_pytorch():
    x = random(8)
    report = check(lambda x: (x * 1j).exp().abs() + x, x, left={"mul", "exp", "abs"})
    assert report.taken == {"aten.add": 1}
