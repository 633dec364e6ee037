import numpy as np

import mgb


@mgb.jit
def layer_norm(x, gain, bias, eps=1e-5):
    centred = x - x.mean(axis=-1, keepdims=True)
    variance = (centred**2).mean(axis=-1, keepdims=True)
    return centred / np.sqrt(variance + eps) * gain + bias


x, gain, bias = np.random.default_rng(0).random((3, 512, 1024), np.float32)
expected = layer_norm.__wrapped__(x, gain[0], bias[0])  # Plain NumPy.
np.testing.assert_allclose(layer_norm(x, gain[0], bias[0]), expected, atol=1e-5)
print(layer_norm.explain(x, gain[0], bias[0]))
