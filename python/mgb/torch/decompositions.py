"""Which of PyTorch's decompositions apply.

They are listed, rather than taken from a table such as core ATen's, because only those
pay that end in operators which mgb takes. Attention, in particular, stays whole.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table, get_decompositions
from torch.utils._pytree import tree_leaves

from ..layout import inverse
from .tensors import layout_of, order_of, why_unfit

aten = torch.ops.aten

_ACTIVATIONS = """
    _prelu_kernel _prelu_kernel_backward celu elu elu_backward gelu_backward glu
    glu_backward hardshrink hardsigmoid hardsigmoid_backward hardswish
    hardswish_backward hardtanh hardtanh_backward leaky_relu leaky_relu_backward
    log_sigmoid_backward logit logit_backward mish mish_backward
    native_dropout_backward sigmoid_backward silu_backward softplus softplus_backward
    softshrink tanh_backward threshold threshold_backward
"""
_ARITHMETIC = """
    addcdiv addcmul deg2rad frac heaviside isneginf isposinf lerp logaddexp2 nan_to_num
    rad2deg sinc special_entr special_log_ndtr special_xlog1py xlogy
"""
_NORMS = """
    _log_softmax _log_softmax_backward_data _safe_softmax _softmax
    _softmax_backward_data _native_batch_norm_legit _native_batch_norm_legit_functional
    native_batch_norm native_batch_norm_backward
    cudnn_batch_norm cudnn_batch_norm_backward native_group_norm
    native_group_norm_backward native_layer_norm native_layer_norm_backward
    _fused_rms_norm _fused_rms_norm_backward
"""
_REDUCTIONS = """
    binary_cross_entropy binary_cross_entropy_backward binary_cross_entropy_with_logits
    count_nonzero huber_loss huber_loss_backward linalg_vector_norm logsumexp mse_loss
    mse_loss_backward nansum nll_loss_backward nll_loss_forward smooth_l1_loss
    smooth_l1_loss_backward
"""
_ASSEMBLY = """
    detach fill new_full new_ones new_zeros ones ones_like select_backward
    slice_backward stack tril triu zero zeros zeros_like
"""
# PyTorch's kernels round the steps of these to f16 or bf16. Its decompositions do not.
_ROUNDED_WITHIN = ("logit", "logsumexp")


def _full_like(x: torch.Tensor, value: Any, **options: Any) -> Any:
    """PyTorch has none. With this, `x` need not be kept only for its shape."""
    if options.pop("memory_format", None) not in (None, torch.preserve_format):
        return NotImplemented
    # A stride of 0 does not say where PyTorch would put that axis.
    if 0 in layout_of(x).strides:
        return NotImplemented
    given = {name: option for name, option in options.items() if option is not None}
    order = order_of(x)
    shape = [x.shape[axis] for axis in order]
    full = torch.full(shape, value, **{"dtype": x.dtype, "device": x.device, **given})
    return full if order == sorted(order) else full.permute(inverse(order))


def _frozen_batch_norm(
    x: torch.Tensor,
    weight: torch.Tensor | None,
    bias: torch.Tensor | None,
    mean: torch.Tensor,
    variance: torch.Tensor,
    momentum: float,
    eps: float,
) -> Any:
    """One product and one sum for each element, as in PyTorch's kernel for the CPU."""
    target = aten._native_batch_norm_legit_no_training.default
    result, *unused = decomposition_table[target](
        x, weight, bias, mean, variance, momentum, eps
    )
    if x.is_cpu:
        dtype = torch.promote_types(x.dtype, torch.float32)
        scale = (variance.to(dtype) + eps).rsqrt()
        scale = scale if weight is None else scale * weight.flatten()
        shift = (0 if bias is None else bias.flatten()) - mean * scale
        channels = (-1, *[1] * (x.ndim - 2))
        result = (x * scale.view(channels) + shift.view(channels)).to(x.dtype)
    return result, *unused


def _where_it_suits(
    target: Any, decomposition: Callable[..., Any]
) -> Callable[..., Any]:
    """PyTorch's own kernel is faster than its pieces, if it must run those too."""
    name = target.overloadpacket.__name__
    narrow = (torch.float16, torch.bfloat16) if name in _ROUNDED_WITHIN else ()

    def decompose(*args: Any, **kwargs: Any) -> Any:
        for x in tree_leaves((args, kwargs)):
            if isinstance(x, torch.Tensor) and (why_unfit(x) or x.dtype in narrow):
                return NotImplemented
        return decomposition(*args, **kwargs)

    return decompose


@functools.cache
def decompositions() -> dict[Any, Callable[..., Any]]:
    groups = _ACTIVATIONS, _ARITHMETIC, _NORMS, _REDUCTIONS, _ASSEMBLY
    names = " ".join(groups).split()
    table = get_decompositions([getattr(aten, name) for name in names])
    table[aten.full_like.default] = _full_like
    table[aten._native_batch_norm_legit_no_training.default] = _frozen_batch_norm
    return {target: _where_it_suits(target, f) for target, f in table.items()}
