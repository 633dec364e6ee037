"""Small GPT-2 and ResNet, with random weights. `make bench-models` has real ones."""

import pytest
import torch
from timm.models.resnet import BasicBlock, ResNet
from transformers import GPT2Config, GPT2LMHeadModel

from benchmarks.models import cases
from support.pytorch import compile_with_report, left_operators

pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.parametrize(
        "is_training", [False, True], ids=["inference", "training"]
    ),
]


def check_step(make_case):
    """Gives the operators that PyTorch kept, without their gradients'."""
    results = []
    for is_compiled in (False, True):
        torch.manual_seed(0)
        case = make_case()
        compiled, report = compile_with_report(case.forward)
        step = case.step(compiled if is_compiled else case.forward)
        results.append((step, dict(case.model.named_buffers())))
    (expected, expected_buffers), (found, found_buffers) = results
    error, name = cases.worst_error(found, expected)
    assert error < 1e-4, name
    torch.testing.assert_close(found_buffers, expected_buffers)
    return {name.removesuffix("_backward") for name in left_operators(report)}


def test_gpt2(is_training):
    sizes = {"n_layer": 2, "n_embd": 32, "n_head": 2, "vocab_size": 101}
    config = GPT2Config(**sizes, **cases.NO_DROPOUT)
    left = check_step(
        lambda: cases.language_case(GPT2LMHeadModel(config), (2, 12), is_training)
    )
    assert left <= {
        "mm",
        "addmm",
        "_scaled_dot_product_flash_attention_for_cpu",
        "cumsum",
        "embedding_dense",
        "add_embedding_gradient",
    }


def test_resnet(is_training):
    def make_case():
        model = ResNet(
            BasicBlock, (1,) * 4, 10, channels=(8, 8, 16, 16), zero_init_last=False
        )
        return cases.image_case(model, (4, 3, 64, 64), is_training)

    assert check_step(make_case) <= {
        "mm",
        "addmm",
        "convolution",
    }
