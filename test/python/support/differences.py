"""Central finite differences, in f64."""

import numpy as np

_STEP = 1e-4


def slope(function, step=_STEP):
    """The derivative at 0 of a function of one number, to fourth order."""
    near, far = (function(h) - function(-h) for h in (step, 2 * step))
    return (8 * near - far) / (12 * step)


def is_smooth(function):
    """Whether there is no kink, step or pole near 0, and rounding hides no change."""
    middle = function(0.0)
    left, right = middle - function(-2 * _STEP), function(2 * _STEP) - middle
    coarse, fine = slope(function), slope(function, _STEP / 2)
    scale = 1 + np.abs(fine)
    return (
        (np.abs(coarse - fine) < 1e-8 * scale)
        & (np.abs(left - right) < 0.01 * _STEP * scale)
        & (np.abs(middle) < 1e3 * scale)
    )


def gradient(function, x):
    """That of a function from an array to a number, element by element."""
    x, found = np.asarray(x, np.float64), np.empty(np.shape(x))
    for index in np.ndindex(x.shape):
        unit = np.zeros(x.shape)
        unit[index] = 1
        found[index] = slope(lambda h, unit=unit: function(x + h * unit))
    return found


def assert_agrees(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=1e-7, atol=1e-8, equal_nan=False)
