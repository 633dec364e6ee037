"""How the backend cuts graphs, and what it promises of shapes, writes and threads."""

import importlib
import os
import random as randomness
import tomllib
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F

import mgb
import mgb.torch
from mgb.torch.region import Region
from support.pytorch import (
    EXACTLY,
    assert_as_eager,
    check,
    compile_with_report,
    left_operators,
    random,
)

pytestmark = pytest.mark.frameworks


def layer(x, weight):
    return (x + (x @ weight).relu()).softmax(-1)


def test_the_entry_point_names_the_backend():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    target = project["project"]["entry-points"]["torch_dynamo_backends"]["mgb"]
    module, name = target.split(":")
    assert getattr(importlib.import_module(module), name) is mgb.torch.backend


def test_the_report():
    report = check(lambda x: (x @ x).exp().sum(0), random(3, 3) / 9, left={"mm"})
    assert str(report).splitlines() == [
        "inference graph: took 2 operators in 1 region, left 1",
        "  took aten.exp (1), aten.sum (1)",
        "  left aten.mm (1): mgb has no such operator",
    ]
    (kernel,) = report.graphs[0].regions[0].explain().kernels
    assert {location.file for location in kernel.locations} == {__file__}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"options": {"fast": True}}, "unknown option 'fast'"),
        ({"options": {"report": True}}, "must be a Report, not a bool"),
        ({"mode": "max-autotune"}, "has no modes"),
    ],
)
def test_bad_settings(settings, message):
    torch.compiler.reset()
    with pytest.raises(Exception, match=message):
        torch.compile(lambda x: x + 1, backend=mgb.torch.backend, **settings)(random(2))


def test_later_calls_run_no_python_of_a_region(monkeypatch):
    compiled, _ = compile_with_report(layer)
    arguments = (
        random(600, 64).requires_grad_(),
        torch.nn.Parameter(random(64, 64) / 30),
    )
    for _ in range(2):
        assert_as_eager(compiled, layer, *arguments, rtol=1e-3, atol=1e-3)
        monkeypatch.setattr(Region, "_call_slowly", None)


def test_kernels_start_no_threads_of_their_own():
    x = random(1 << 20)
    compiled, _ = compile_with_report(lambda x: x.exp())
    compiled(x[:1])
    x.exp()
    threads = len(os.listdir("/proc/self/task"))
    torch.testing.assert_close(compiled(x), x.exp())
    assert len(os.listdir("/proc/self/task")) == threads


def test_regions_show_in_the_profiler():
    compiled, _ = compile_with_report(lambda x: x.exp())
    compiled(random(4))
    with torch.autograd.profiler.profile() as profiler:
        compiled(random(4))
    assert "mgb::inference_0" in [event.name for event in profiler.function_events]


def test_results_are_ordinary_tensors():
    def function(x):
        return x.T + 1, x.clone(), x.clone(), (x * 2).view(-1)

    x = random(300, 200)
    results = compile_with_report(function)[0](x)
    torch.testing.assert_close(results, function(x), check_stride=True)
    assert len({tensor.data_ptr() for tensor in (x, *results)}) == 5
    for result in results:
        result.resize_(100_000)


def test_tensors_that_are_more_than_their_memory():
    compiled, _ = compile_with_report(lambda x: x + 1)
    for x in (random(5), torch._neg_view(random(5)), torch._efficientzerotensor(5)):
        assert compiled(x).equal(x + 1)


def test_dynamic_shapes():
    def function(x, weight):
        y = layer(x, weight)[1:].reshape(-1, 4) / x.shape[0]
        return torch.cat([y, y * torch.arange(y.shape[0])[:, None]]).mean(1)

    compiled, report = compile_with_report(function, dynamic=True)
    weight = (random(8, 8) / 9).requires_grad_()
    for rows in range(5, 45, 2):
        if rows == 15:
            compiles = mgb.cache_info().compiles
        x = random(rows, 8).requires_grad_()
        assert_as_eager(compiled, function, x, weight, rtol=1e-4, atol=1e-4)
    assert [graph.role for graph in report.graphs] == ["forward", "backward"]
    assert left_operators(report) == {"mm"}
    assert mgb.cache_info().compiles == compiles


def test_numbers_that_change():
    def function(x, scale, shift):
        return x * scale + shift

    compiled, _ = compile_with_report(function, dynamic=True)
    for numbers in ((0.5, 2), (0.25, 3), (-8.0, 5)):
        assert_as_eager(compiled, function, random(7), *numbers, **EXACTLY)


def test_shapes_that_depend_on_elements():
    def function(x):
        return (x[x > 0] * 2).sum() + x

    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        report = check(function, random(9), left={"index", "mul", "sum"})
    assert report.taken == {"aten.gt": 1, "aten.add": 1}


def test_writes_follow_reads():
    def function(x, y, z):
        product = x @ y
        old = x.clone()
        x.copy_(y.T)
        y.copy_(old)
        z[1:] += z[:-1] * 2
        return product + x, z

    check(function, random(4, 4), random(4, 4, seed=1), random(9)[::2], left={"mm"})


def test_a_write_bumps_the_version():
    compiled, _ = compile_with_report(lambda x: x.add_(1))
    x = torch.zeros(3)
    assert compiled(x) is x
    assert x.tolist() == [1, 1, 1]
    assert x._version > 0


def test_a_write_through_a_pending_negation():
    x = torch.ones(3)
    compile_with_report(lambda y: y.add_(3))[0](torch._neg_view(x))
    assert x.tolist() == [-2, -2, -2]


def test_unaligned_tensors():
    """The weights in a safetensors file may be so."""

    def function(x, y):
        return (x.view(-1, 8).softmax(0) * y[:8]).T + y.mul_(2).amax()

    def unaligned(x):
        memory = bytearray(b"\0" * 3 + x.numpy().tobytes())
        return torch.frombuffer(memory, dtype=x.dtype, offset=3)

    compiled, _ = compile_with_report(function)
    expected = random(1000), random(1000, seed=1)
    found = tuple(map(unaligned, expected))
    for _ in range(2):
        torch.testing.assert_close(compiled(*found), function(*expected))
        assert found[1].equal(expected[1])


def test_aliased_arguments():
    def function(x, y):
        x.mul_(2)
        return x + y

    found, expected = random(9), random(9)
    result = compile_with_report(function)[0](found[1:], found[:-1])
    assert result.equal(function(expected[1:], expected[:-1]))
    assert found.equal(expected)


def test_a_product_is_overwritten_only_after_its_last_use():
    def function(x):
        kept, spare = x @ x, x.T @ x
        row = kept.diagonal()
        return (kept + 1) @ x, row.cumsum(0), (spare.view(2, 2, 4) + 1).softmax(-1)

    check(function, random(4, 4).round(), left={"mm", "diagonal", "cumsum"})


def test_a_dead_result_of_a_region_is_overwritten_unseen():
    def function(x, weight):
        residual = x + 1
        for _ in range(3):
            residual = residual + residual.softmax(-1) @ weight
        return residual, residual * 2

    arguments = random(600, 64), random(64, 64)
    compiled, report = compile_with_report(function)
    assert_as_eager(compiled, function, *arguments, rtol=1e-3, atol=1e-3)
    assert [len(x._donors) for x in report.graphs[0].regions] == [0, 2, 2, 1]
    for result in compiled(*arguments):
        result.resize_(100_000)


def test_views_between_products_take_no_operators():
    def function(x):
        first, second = (x @ x.T).view(2, 4, 8).split(4, dim=2)
        y = (x.T * 2)[1:, ::2]
        return first[1].T @ second[0], y.T @ y

    x = random(8, 8).round()
    compiled, _ = compile_with_report(function)
    assert_as_eager(compiled, function, x, **EXACTLY)
    for _ in range(2):  # The first profile also sees its own graph being made.
        with torch.autograd.profiler.profile() as profiler:
            compiled(x)
    names = {event.name for event in profiler.function_events}
    assert not names & {"aten::view", "aten::split", "aten::slice"}
    assert_as_eager(compiled, function, x.requires_grad_(), **EXACTLY)


def test_a_write_to_a_result_that_was_saved_is_noticed():
    def function(x):
        y = x + 1
        return y, y.view(2, 2) @ x.view(2, 2)

    y, product = compile_with_report(function)[0](random(4).requires_grad_())
    y.add_(1)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.sum().backward()


def test_a_pool_saves_only_narrow_indices():
    saved = []
    compiled, _ = compile_with_report(lambda x: F.max_pool2d(x * 2, 2))
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda x: x):
        compiled(random(1, 2, 8, 8).requires_grad_())
    assert [(x.dtype, x.numel()) for x in saved] == [(torch.int32, 32)]


def test_tied_embeddings():
    def function(indices, table):
        return F.linear(F.embedding(indices, table, padding_idx=1).tanh(), table)

    indices, table = torch.tensor([[0, 1, 3], [3, 3, 1]]), random(5, 4).requires_grad_()
    check(
        function,
        indices,
        table,
        left={"mm", "add_embedding_gradient"},
        rtol=1e-4,
        atol=1e-4,
    )


def test_attention_stays_whole():
    def attend(x):
        return F.scaled_dot_product_attention(x * 2, x, x, is_causal=True) + 1

    name = "_scaled_dot_product_flash_attention_for_cpu"
    x = (random(2, 2, 8, 4) / 3).requires_grad_()
    check(attend, x, left={name, f"{name}_backward"}, rtol=1e-4, atol=1e-4)


def test_dropout_draws_eager_numbers():
    x = random(50).requires_grad_()
    check(lambda x: F.dropout(x + 1) * F.dropout(x), x, left={"native_dropout"})


def test_convolutions_run_channels_last_unseen():
    def function(x, weight):
        y = F.conv2d(x, weight, padding=1).relu()
        z = F.conv2d(F.avg_pool2d(y, 2), weight)
        return y, z.view(2, -1).cumsum(1)

    x, weight = random(2, 4, 8, 8), random(4, 4, 3, 3) / 9
    compiled, _ = compile_with_report(function)
    found = compiled(x, weight)
    torch.testing.assert_close(
        found, function(x, weight), rtol=1e-4, atol=1e-3, check_stride=True
    )
    with torch.autograd.profiler.profile(record_shapes=True) as profiler:
        compiled(x, weight)
    events = [x for x in profiler.function_events if x.name == "aten::convolution"]
    assert [
        [strides[1] for strides in x.structured_input_strides[:2]] for x in events
    ] == [[1, 1]] * 2
    assert_as_eager(
        compiled,
        function,
        x.requires_grad_(),
        weight.requires_grad_(),
        rtol=1e-3,
        atol=1e-2,
    )


def test_images_of_changing_sizes():
    def function(x, weight):
        y = F.max_pool2d(F.conv2d(x, weight).relu(), 3, 2, 1)
        return F.conv2d(y, weight).flatten(1)

    compiled, _ = compile_with_report(function, dynamic=True)
    weight = random(4, 4, 3, 3).round().requires_grad_()
    for shape in ((2, 4, 11, 14), (3, 4, 12, 17), (5, 4, 15, 13)):
        x = random(*shape).round().requires_grad_()
        assert_as_eager(compiled, function, x, weight, rtol=1e-3, atol=0.1)


STEPS = [
    lambda x, y: x + y,
    lambda x, y: x.maximum(y.T) - 1,
    lambda x, y: x - y.amax(0),
    lambda x, y: (x @ y).clamp(-9, 9),
    lambda x, y: x.cumsum(0) % 7,
    lambda x, y: x.T,
    lambda x, y: x.add_(1),
    lambda x, y: x.copy_(y.flip(0)),
    lambda x, y: torch.cat([x[:2], y[2:]]),
]


@pytest.mark.parametrize("seed", range(12))
def test_random_graphs(seed):
    """Whole numbers, so that any difference is in the order of reads and writes."""
    choose = randomness.Random(seed).randrange
    program = [(choose(len(STEPS)), choose(n), choose(n)) for n in range(3, 19)]

    def function(*arguments):
        values = list(arguments)
        for step, x, y in program:
            values.append(STEPS[step](values[x], values[y]))
        return values[-4:]

    arguments = [random(4, 4, seed=i).round() for i in range(3)]
    assert_as_eager(compile_with_report(function)[0], function, *arguments, **EXACTLY)
