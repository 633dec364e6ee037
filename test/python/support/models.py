"""Small pieces of neural networks, as graphs."""

from .graph import elemwise


def softmax(x, axis=1):
    exp = elemwise("exp", x - x.reduce("max", axis))
    return exp / exp.reduce("sum", axis)


def layer_norm(x, axis=1, epsilon=1e-5):
    centered = x - x.reduce("mean", axis)
    variance = (centered * centered).reduce("mean", axis)
    return centered * elemwise("rsqrt", variance + epsilon)


def adam(parameter, gradient, mean, variance, rate):
    """The new parameter, mean and variance."""
    mean = mean * 0.9 + gradient * 0.1
    variance = variance * 0.999 + gradient * gradient * 0.001
    step = rate * mean / (elemwise("sqrt", variance) + 1e-8)
    return parameter - step, mean, variance
