"""`mgb.onnx.Backend` against ONNX Runtime, on a small and a large input."""

import os
import statistics
import tempfile
import time
from functools import partial
from timeit import Timer

import numpy as np
import onnx
import onnxruntime

from mgb.onnx import Backend

from .harness.timing import take_samples, wait_for_idle_threads

WIDTH = 1024
ROWS = (1, 4096)
SECONDS = 0.2

# Each has x and r of [rows, WIDTH], and the constants below.
MODELS = {
    "Relu": "y = Relu(x)",
    "Softmax": "y = Softmax(x)",
    "ReduceSum over rows": "y = ReduceSum(x, first)",
    "ArgMax": "i = ArgMax<axis = 1>(x) y = Cast<to = 1>(i)",
    "Transpose": "y = Transpose(x)",
    "Bias and Gelu": "a = Add(x, bias) y = Gelu(a)",
    "SwiGLU": "a = Sigmoid(x) b = Mul(a, x) y = Mul(b, r)",
    "Add and LayerNormalization": "a = Add(x, r) y = LayerNormalization(a, gain, bias)",
    "GroupNormalization": """a = Reshape(x, images)
        b = GroupNormalization<num_groups = 4>(a, channels, channels)
        y = Flatten(b)""",
    "LogSoftmax": "y = LogSoftmax(x)",
    "Mish": "y = Mish(x)",
    "Pad, reflecting": 'y = Pad<mode = "reflect">(x, pads)',
    "MatMul, bias and Relu": "a = MatMul(x, weights) b = Add(a, bias) y = Relu(b)",
}


def build(nodes: str) -> onnx.ModelProto:
    matrix = f"float[rows, {WIDTH}]"
    model = onnx.parser.parse_model(
        f"""<ir_version: 10, opset_import: ["" : 22]>
        main ({matrix} x, {matrix} r) => (float[m, n] y) {{ {nodes} }}"""
    )
    gain, bias = np.random.default_rng(1).random((2, WIDTH), np.float32)
    constants = {"gain": gain, "bias": bias, "channels": gain[:16]}
    constants |= {"first": np.array([0]), "images": np.array([0, 16, -1])}
    constants |= {"pads": np.array([0, 2, 0, 2]), "weights": np.outer(gain, bias)}
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(array, name)
        for name, array in constants.items()
        if name in nodes
    )
    return model


def compare(model: onnx.ModelProto, rows: int) -> list[float]:
    """Seconds from the model to its first result, then for a call. Ours come first."""
    x, r = np.random.default_rng(0).standard_normal((2, rows, WIDTH), np.float32)
    inputs = {"x": x, "r": r}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))

    start = time.perf_counter()
    ours = partial(Backend.prepare(model).run, inputs)
    (found,) = ours()
    middle = time.perf_counter()
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    theirs = partial(session.run, None, inputs)
    (expected,) = theirs()
    seconds = [middle - start, time.perf_counter() - middle]
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)

    for call in (theirs, ours):
        wait_for_idle_threads()
        seconds.insert(2, statistics.median(take_samples(call, SECONDS)))
    return seconds


def time_new_shapes(model: onnx.ModelProto) -> float:
    """The median seconds for a small call on a shape not seen before."""
    prepared, seconds = Backend.prepare(model), []
    for rows in range(2, 13):
        x = np.ones((rows, WIDTH), np.float32)
        seconds.append(Timer(partial(prepared.run, [x, x])).timeit(1))
    return statistics.median(seconds)


def main() -> None:
    sizes = " | ".join(f"{rows} x {WIDTH}, µs" for rows in ROWS)
    print(f"| Model | {sizes} | First result, ms | New shape, µs |")
    print("|---" * (len(ROWS) + 3) + "|")
    for name, nodes in MODELS.items():
        timings = [compare(build(nodes), rows) for rows in ROWS]
        cells = [f"{1e6 * a:,.1f} / {1e6 * b:,.1f}" for *_, a, b in timings]
        cells.append("{:.0f} / {:.0f}".format(*(1e3 * x for x in timings[0][:2])))
        cells.append(f"{1e6 * time_new_shapes(build(nodes)):,.0f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MGB_CACHE_DIR"] = cache
        main()
