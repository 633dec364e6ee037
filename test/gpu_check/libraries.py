"""PyTorch's, CuPy's and JAX's own CUDA arrays: streams, memory and captured graphs."""

import functools
import importlib.util
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import mgb
from support.jitting import numbers

GAIN = numbers(96)
# Of the GPU's clock: about half a second.
LONG_WAIT = 10**9
# Just over 2^31 elements.
LARGE_SHAPE = 65_552, 32_784


def model(x):
    """It needs a captured array, a workspace, and more than one kernel."""
    y = x * GAIN
    return y - y.max(axis=0) - y.sum(axis=1, keepdims=True), y.sum()


def assert_right(results, x, to_numpy=lambda y: y.cpu().numpy()):
    for result, expected in zip(results, model(x), strict=True):
        np.testing.assert_array_equal(to_numpy(result), expected, strict=True)


def torch_layouts(jit):
    import torch

    compiled, host = jit(model), numbers(192, 192)
    device = torch.tensor(host, device="cuda")
    views = (lambda x: x[:, :96], lambda x: x[1:, 1::2], lambda x: x[:96].T)
    for view in views * 2:
        assert_right(compiled(view(device)), view(host))
    with ThreadPoolExecutor(1) as fresh_thread:
        assert_right(
            fresh_thread.submit(compiled, device[:, :96]).result(), host[:, :96]
        )


def torch_writes(jit):
    import torch

    x = torch.arange(100.0, device="cuda")
    negate = jit(np.negative)
    for _ in range(3):
        expected, version = -x[:-1], x._version
        negate(x[:-1], out=x[1:])
        assert x[1:].equal(expected)
        assert x._version > version


def torch_streams(jit):
    import torch

    compiled, host = jit(model), numbers(3000, 96)
    source = torch.tensor(host, device="cuda")
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        x = torch.zeros_like(source)
        compiled(x)
        before = torch.cuda.memory_allocated()
        torch.cuda._sleep(LONG_WAIT)
        x.copy_(source)
        results = compiled(x)
        assert not stream.query(), "the call waited for the device"
        assert torch.cuda.memory_allocated() >= before + host.nbytes
        assert_right(results, host)


def torch_graph_capture(jit):
    import torch

    compiled, x = jit(model), torch.zeros(3000, 96, device="cuda")
    compiled(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = compiled(x)
    mgb.clear_cache()
    for seed in range(3):
        host = numbers(3000, 96, seed=seed)
        x.copy_(torch.tensor(host))
        graph.replay()
        assert_right(results, host)


def each_kind_of_kernel(x):
    return x.max(axis=0), x.max(axis=1), x.argmax(), x.T.copy()


def torch_beyond_32_bits(jit):
    import torch

    if torch.cuda.mem_get_info()[0] < 32 << 30:
        print("skipped torch_beyond_32_bits: it needs 32 GiB of free GPU memory")
        return
    rows, columns = (torch.arange(n, device="cuda") % 101 for n in LARGE_SHAPE)
    rows, columns = rows.byte()[:, None], columns.byte()
    x = jit(np.add)(rows, columns)
    assert x.equal(rows + columns)
    x[-1, -1] = 255
    down, along, position, transposed = jit(each_kind_of_kernel)(x)
    assert down.equal(x.amax(0))
    assert along.equal(x.amax(1))
    assert position.item() == x.numel() - 1
    assert transposed.equal(x.T)


def torch_compile(jit):
    """A training step, at three batch sizes. The wheel's entry point names mgb."""
    import torch
    from torch import nn

    from mgb.torch import Report

    def make_model():
        torch.manual_seed(0)
        images = nn.Conv2d(3, 8, 3, bias=False), nn.BatchNorm2d(8), nn.ReLU()
        rows = nn.Flatten(), nn.Linear(8 * 5 * 5, 32), nn.LayerNorm(32), nn.GELU()
        pool = nn.MaxPool2d(3, 2, 1)
        return nn.Sequential(*images, pool, *rows, nn.Linear(32, 10)).cuda()

    def step(model, x, labels):
        return nn.functional.cross_entropy(model(x), labels)

    torch.compiler.reset()
    torch.backends.cudnn.allow_tf32 = False
    report, models = Report(), (make_model(), make_model())
    steps = step, torch.compile(step, backend="mgb", options={"report": report})
    for size in (16, 9, 12):
        x = torch.randn(size, 3, 12, 12, device="cuda")
        labels = torch.randint(10, (size,), device="cuda")
        outcomes = []
        for model, run_step in zip(models, steps, strict=True):
            loss = run_step(model, x, labels)
            gradients = torch.autograd.grad(loss, list(model.parameters()))
            outcomes.append((loss, gradients, list(model.buffers())))
        torch.testing.assert_close(*outcomes, rtol=1e-3, atol=1e-4)
    left = {name.removesuffix("_backward") for name, _ in report.left}
    libraries = "mm", "addmm", "convolution"
    assert left <= {f"aten.{name}" for name in libraries}, report


def cupy_streams(jit):
    import cupy

    compiled, host = jit(model), numbers(3000, 96)
    with cupy.cuda.Stream(non_blocking=True):
        for _ in range(2):
            assert_right(compiled(cupy.asarray(host)[::-1]), host[::-1], cupy.asnumpy)


def jax_arrays(jit):
    import jax

    compiled, host = jit(model), numbers(3000, 96)
    for _ in range(2):
        results = compiled(jax.device_put(host, jax.devices("gpu")[0]) + 0)
        assert_right([y + 0 for y in results], host, np.asarray)


def run(function, backend):
    function(functools.partial(mgb.jit, backend=backend))


def list_checks(backend):
    checks = []
    for function in (
        *(torch_layouts, torch_writes, torch_streams, torch_graph_capture),
        *(torch_beyond_32_bits, torch_compile, cupy_streams, jax_arrays),
    ):
        library = function.__name__.partition("_")[0]
        if library == "torch" or importlib.util.find_spec(library):
            checks.append((f"{backend} {function.__name__}", run, function, backend))
        else:
            print(f"skipped {function.__name__}: {library} is not installed")
    return checks
