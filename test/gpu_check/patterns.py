"""Each way of meeting memory, at round and awkward extents, for timing."""

import math

import numpy as np


def add(x, y):
    return x + y


def add_row(x):
    return x + x[0]


def softmax(axis):
    def compute(x):
        wide = x.astype(np.float32)
        e = np.exp(wide - wide.max(axis=axis, keepdims=True))
        return (e / e.sum(axis=axis, keepdims=True)).astype(x.dtype)

    return compute


def rms_norm(x):
    wide = x.astype(np.float32)
    scale = 1 / np.sqrt((wide * wide).mean(axis=1, keepdims=True) + 1e-5)
    return (wide * scale).astype(x.dtype) * x[0]


def reduction(name, axis):
    return lambda x: getattr(x, name)(axis=axis)


def transpose(x):
    return x.T.copy()


def list_patterns(size):
    """(title, function, element type, shape) for arguments of about `size` elements."""
    side = math.isqrt(size)

    def each(title, function, dtype, *widths):
        for width in widths:
            yield f"{title}, {dtype}", function, dtype, (max(size // width, 1), width)

    return [
        *each("add", add, "float32", side - 1),
        *each("add", add, "float16", side, side - 1),
        *each("add", add, "uint8", side),
        *each("add a row", add_row, "float32", 3, 1001),
        *each("softmax", softmax(1), "float32", 10, 64, 197, 1000, 4096, 16384),
        *each("softmax", softmax(1), "float32", 32768, 50257, 131072, 1 << 20),
        *each("softmax", softmax(1), "float16", 1024, 32768),
        *each("RMS norm", rms_norm, "float16", 768, 4096, 14336),
        *each("column softmax", softmax(0), "float32", size // 16, size // 512),
        *each("row sums", reduction("sum", 1), "float32", 3, 100, 4096, size),
        *each("row argmax", reduction("argmax", 1), "float32", 1000, 50257),
        *each("column sums", reduction("sum", 0), "float32", 3, 1001, 65536),
        *each("transpose", transpose, "float32", side, side - 1, 3, size // 3),
        *each("transpose", transpose, "float16", side),
        *each("transpose", transpose, "uint8", side),
    ]
