"""Compares `torch.compile(backend="mgb")` with eager PyTorch."""

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

import mgb.torch

EXACTLY = {"rtol": 0, "atol": 0}


def compile_with_report(function, *, fullgraph=True, dynamic=False, **options):
    torch.compiler.reset()
    report = mgb.torch.Report()
    compiled = torch.compile(
        function,
        backend=mgb.torch.backend,
        fullgraph=fullgraph,
        dynamic=dynamic,
        options={"report": report, **options},
    )
    return compiled, report


def random(*shape, dtype=torch.float32, seed=0):
    generator = torch.Generator().manual_seed(seed + sum(shape))
    return (3 * torch.randn(shape, generator=generator)).to(dtype)


def left_operators(report):
    return {left.operator.removeprefix("aten.") for left in report.left}


def _copy(tensor):
    copy = torch.empty_strided(tensor.shape, tensor.stride(), dtype=tensor.dtype)
    return copy.copy_(tensor.detach()).requires_grad_(tensor.requires_grad)


def _observe(function, arguments):
    """The results, the arguments afterwards, and their gradients."""
    arguments = tree_map_only(torch.Tensor, _copy, arguments)
    torch.manual_seed(0)
    results = function(*arguments)
    tensors = [x for x in tree_leaves(results) if isinstance(x, torch.Tensor)]
    if outputs := [x for x in tensors if x.requires_grad]:
        torch.autograd.backward(
            outputs, [random(*x.shape, dtype=x.dtype) for x in outputs]
        )
    gradients = [getattr(x, "grad", None) for x in tree_leaves(arguments)]
    return results, arguments, gradients


def assert_as_eager(compiled, function, *arguments, **tolerances):
    found, expected = (_observe(f, arguments) for f in (compiled, function))
    torch.testing.assert_close(found, expected, equal_nan=True, **tolerances)


def check(function, *arguments, left=(), **tolerances):
    """`left` names all of the operators that PyTorch may keep."""
    compiled, report = compile_with_report(function)
    assert_as_eager(compiled, function, *arguments, **tolerances)
    assert left_operators(report) == set(left), report
    return report
