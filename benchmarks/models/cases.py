"""The models, and one step of each."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import timm
import torch
from transformers import GPT2LMHeadModel

Tensors = dict[str, torch.Tensor]

TOKENS = 2, 128
IMAGES = 8, 3, 224, 224


@dataclass
class Case:
    model: torch.nn.Module
    # Gives the logits, and in training the loss before them.
    forward: Callable[..., tuple[torch.Tensor, ...]]
    inputs: tuple[torch.Tensor, ...]

    def step(self, forward: Callable[..., Any]) -> Tensors:
        """Runs `forward`, in place of ours. Gives outputs and gradients by name."""
        self.model.zero_grad()
        with torch.set_grad_enabled(self.model.training):
            outputs = forward(*self.inputs)
        if not self.model.training:
            return {"logits": outputs[0]}
        loss, logits = outputs
        loss.backward()
        gradients = {name: x.grad for name, x in self.model.named_parameters()}
        return {"loss": loss.detach(), "logits": logits, **gradients}

    def widen(self) -> None:
        self.model.double()
        self.inputs = tuple(
            x.double() if x.is_floating_point() else x for x in self.inputs
        )


def language_case(model: Any, shape: tuple[int, ...], is_training: bool) -> Case:
    def forward(tokens: torch.Tensor) -> tuple[torch.Tensor, ...]:
        if not is_training:
            return (model(tokens, use_cache=False).logits,)
        result = model(tokens, labels=tokens, use_cache=False)
        return result.loss, result.logits.detach()

    model.loss_type = "ForCausalLM"  # Else it logs a warning, which breaks the graph.
    tokens = torch.randint(model.config.vocab_size, shape)
    return Case(model.train(is_training), forward, (tokens,))


def image_case(model: Any, shape: tuple[int, ...], is_training: bool) -> Case:
    def forward(images: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        logits = model(images)
        if not is_training:
            return (logits,)
        return torch.nn.functional.cross_entropy(logits, labels), logits.detach()

    inputs = torch.randn(shape), torch.randint(model.num_classes, shape[:1])
    return Case(model.train(is_training), forward, inputs)


# Inductor's random numbers are not eager PyTorch's, so dropout could not be compared.
NO_DROPOUT = {"attn_pdrop": 0.0, "embd_pdrop": 0.0, "resid_pdrop": 0.0}


def _gpt2(is_training: bool) -> Case:
    model = GPT2LMHeadModel.from_pretrained("openai-community/gpt2", **NO_DROPOUT)
    return language_case(model, TOKENS, is_training)


def _resnet18(is_training: bool) -> Case:
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True)
    return image_case(model, IMAGES, is_training)


_MODELS = {"gpt2": _gpt2, "resnet18": _resnet18}
NAMES = [f"{model}-{mode}" for model in _MODELS for mode in ("inference", "training")]


def load(name: str) -> Case:
    model, mode = name.split("-")
    torch.manual_seed(0)
    return _MODELS[model](mode == "training")


def worst_error(found: Tensors, expected: Tensors) -> tuple[float, str]:
    """The largest of the tensors' errors, each as a norm relative to the tensor's."""
    errors = (
        (float((found[name] - x).double().norm() / x.double().norm()), name)
        for name, x in expected.items()
    )
    return max(errors, key=lambda pair: math.inf if math.isnan(pair[0]) else pair[0])
