"""Each GPU schedule on PoCL, at the edges of its tiles and buckets."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import checks, dtypes, models, samples
from support.capi import Stage, print_stage
from support.devices import require_opencl
from support.dtypes import f16, f32, f64, i8, i32, ui8
from support.extents import Symbol
from support.graph import Cut, Graph, concat, elemwise
from support.layouts import Layout
from support.modes import reduce_modes
from support.printer import to_ir
from support.running import Gpu, check, compile_graph, compile_ir
from support.tools import mgb_opt

M, N, K = Symbol("m"), Symbol("n"), Symbol("k")
GPUS = {
    "two_kernels": Gpu(),
    "cooperative": Gpu(warp_size=64, max_threads=1024, grid_barrier=True),
}


def on_gpu(graph, gpu=GPUS["two_kernels"]):
    return compile_graph(graph, gpu)


def schedules(graph, gpu=GPUS["two_kernels"]):
    """The text of each schedule that the graph's fusions get."""
    flags = "--mgb-fuse", "--mgb-bufferize", "--mgb-choose-gpu-schedules"
    ir = mgb_opt(gpu.attach(to_ir(graph)), *flags)
    return re.findall(r"#mgb\.gpu_schedule<([^>]*)>", ir)


def at_offset(array, offset):
    """A copy that starts `offset` elements after an aligned address."""
    layout = Layout.row_major(array.ndim, offset)
    memory = np.zeros(layout.span(array.dtype, array.shape) + 16, np.uint8)
    copy = layout.view(memory[-memory.ctypes.data % 16 :], array.dtype, array.shape)
    copy[...] = array
    return copy


def check_both_alignments(graph, executable, *arrays):
    """An address changes the kernel, but no bit of the result."""
    aligned, unaligned = (
        check(graph, executable, *(at_offset(array, offset) for array in arrays))
        for offset in (0, 1)
    )
    for actual, expected in zip(unaligned, aligned, strict=True):
        checks.assert_identical(actual, expected)


def whole_numbers(rng, dtype, shape):
    """Their sums are exact in any order, so a term that is missed shows."""
    return rng.integers(1, 4, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [i8, f16, f64])
def test_loops_with_broadcasts(dtype, rng):
    graph = Graph()
    shapes = (M, N, K), (K,), (M, 1, K), (N, 1)
    x, a, b, c = (graph.argument(dtype, *shape) for shape in shapes)
    graph.returns((x + a) * b - c)
    executable = on_gpu(graph)
    for m, n, k in (1, 1, 1), (3, 5, 7), (2, 33, 16), (5, 3, 1040), (0, 3, 16):
        shapes = (m, n, k), (k,), (m, 1, k), (n, 1)
        arrays = [samples.ordinary(rng, dtype, shape) for shape in shapes]
        check_both_alignments(graph, executable, *arrays)


@pytest.mark.parametrize("length", [N, 9001], ids=["dynamic", "static"])
@pytest.mark.parametrize("dtype", [i8, f16, f32])
def test_flat_loops_of_any_length(dtype, length, rng):
    graph = Graph()
    x, y = graph.argument(dtype, length), graph.argument(dtype, length)
    graph.returns(x * y + x)
    assert "aligned = true" in schedules(graph)[0]
    executable = on_gpu(graph)
    for n in (0, 1, 17, 4095, 4096, 4097, 8200) if length is N else [length]:
        arrays = samples.ordinary(rng, dtype, (2, n))
        check_both_alignments(graph, executable, *arrays)


def test_views_that_divide(rng):
    graph = Graph()
    x, y = graph.argument(f32, M, N), graph.argument(f32, N, M)
    both = concat([x.dimshuffle(1, 0).reshape(M, N), y.reshape(M, N)], 0)
    graph.returns(-both.slice(Cut(1), Cut(step=-1)))
    executable = on_gpu(graph)
    for m, n in (1, 1), (7, 3), (12, 8), (33, 130), (4, 0):
        arrays = [samples.ordinary(rng, f32, shape) for shape in ((m, n), (n, m))]
        check(graph, executable, *arrays)


@pytest.mark.parametrize("dtype", [ui8, f32, f64])
def test_transposes(dtype, rng):
    graph = Graph()
    x, y = graph.argument(dtype, K, M, N), graph.argument(dtype, K, N, M)
    graph.returns(x.dimshuffle(0, 2, 1) + y)
    assert all(each.startswith("transpose") for each in schedules(graph))
    executable = on_gpu(graph)
    for k, m, n in (1, 1, 1), (1, 64, 128), (3, 40, 72), (2, 33, 31), (2, 0, 8):
        arrays = [samples.ordinary(rng, dtype, s) for s in ((k, m, n), (k, n, m))]
        check_both_alignments(graph, executable, *arrays)


@pytest.mark.parametrize("channels", [3, 6, 64])
def test_image_to_planes(channels, rng):
    graph = Graph()
    x, mean = graph.argument(ui8, 2, 9, 28, channels), graph.argument(f32, channels)
    graph.returns((x.astype(f32) - mean).dimshuffle(0, 3, 1, 2))
    assert all(each.startswith("transpose") for each in schedules(graph))
    arrays = [samples.ordinary(rng, a.dtype, a.shape) for a in graph.arguments]
    check_both_alignments(graph, on_gpu(graph), *arrays)


def centred(x, axis):
    """Three sweeps, with results for each element and for each row."""
    shifted = x - x.reduce("max", axis)
    total = shifted.reduce("sum", axis)
    return shifted * total, total, shifted.reduce("argmin", axis)


# Around a sub-warp, a warp, a block's registers, and the least row that is split.
ROWS = [
    *((37, n) for n in (1, 3, 4, 20, 128, 129, 256, 260, 1001)),
    *((3, n) for n in (4096, 4100, 8192, 16384, 16388, 32769, 70000)),
    (0, 5),
]
# Around a block's rows, and the least column that is split.
COLUMNS = [
    *((n, 37) for n in (1, 3, 127, 129, 300, 2049)),
    *((n, 68) for n in (2, 64, 128, 132, 1000, 9001)),
    (70001, 1),
    (5, 0),
]


@pytest.mark.parametrize("gpu", GPUS)
@pytest.mark.parametrize("axis", [0, 1], ids=["columns", "rows"])
def test_every_bucket(axis, gpu, rng):
    graph = Graph()
    graph.returns(*centred(graph.argument(i32, M, N), axis))
    chosen = schedules(graph, GPUS[gpu])
    assert all(each.startswith("row" if axis else "column") for each in chosen)
    assert any("max_row" in each for each in chosen)
    assert any("blocks" in each for each in chosen)
    executable = on_gpu(graph, GPUS[gpu])
    for shape in ROWS if axis else COLUMNS:
        check_both_alignments(graph, executable, samples.ordinary(rng, i32, shape))


@pytest.mark.parametrize("axis", [0, 1], ids=["columns", "rows"])
def test_order_of_sums_is_fixed(axis, rng):
    """Neither addresses, nor how many blocks run at once, change a bit."""
    graph = Graph()
    graph.returns(graph.argument(f32, M, N).reduce("sum", axis))
    executables = on_gpu(graph), on_gpu(graph, Gpu(grid_barrier=True))
    for terms, others in (0, 4), (100, 8), (3000, 12), (200_000, 4):
        shape = (others, terms) if axis else (terms, others)
        array = samples.ordinary(rng, f32, shape)
        check_both_alignments(graph, executables[0], array)
        checks.assert_identical(*(each(array)[0] for each in executables))

        ones = whole_numbers(rng, f32, shape)
        total = ones.sum(axis, f64, keepdims=True).astype(f32)
        checks.assert_identical(executables[0](ones)[0], total)


def test_long_sums_do_not_drift():
    graph = Graph()
    graph.returns(graph.argument(f32, 1_000_000).reduce("sum", 0))
    (total,) = on_gpu(graph)(np.full(1_000_000, 1 / 255, f32))
    assert total.item() == pytest.approx(3921.569, rel=3e-7)


@pytest.mark.parametrize("dtype", dtypes.ALL)
def test_each_reduction_of_each_type(dtype, rng):
    """The partial results go through shuffles, shared memory and scratch."""
    shape, axis = ((2, 33001), 1) if dtype.itemsize % 4 else ((4201, 3), 0)
    graph = Graph()
    x = graph.argument(dtype, *shape)
    graph.returns(*(x.reduce(mode, axis) for mode in reduce_modes(dtype)))
    assert "blocks" in schedules(graph)[0]
    check(graph, on_gpu(graph), samples.without_zeros(rng, dtype, shape))


@pytest.mark.parametrize("axes", [(0, 2), (1,), (0, 1), (0, 1, 2)], ids=str)
def test_rows_of_several_loops(axes, rng):
    graph = Graph()
    x = graph.argument(i32, M, N, K).slice(Cut(), Cut(1), Cut(back=4))
    graph.returns(x.reduce("sum", *axes), x.reduce("argmax", *axes))
    executable = on_gpu(graph)
    for shape in (1, 2, 5), (5, 7, 9), (40, 4, 68), (3, 150, 304):
        check(graph, executable, samples.ordinary(rng, i32, shape))


@pytest.mark.parametrize("shape", [(333, 3), (33, 13), (9, 768), (2, 5000), (300, 133)])
@pytest.mark.parametrize("model", [models.softmax, models.layer_norm])
def test_known_rows_stay_in_registers(model, shape, rng):
    graph = Graph()
    graph.returns(model(graph.argument(f32, *shape)))
    ir = mgb_opt(to_ir(graph), "--mgb-fuse", "--mgb-convert-to-gpu=target=spirv")
    assert "scf.for" not in ir
    check(graph, on_gpu(graph), samples.ordinary(rng, f32, shape))


@pytest.mark.parametrize("shape", [(7, 300), (2, 40000)], ids=["whole", "split"])
def test_rows_update_in_place(shape, rng):
    graph = Graph(buffer_form=True)
    x, scale = graph.argument(i32, *shape), graph.argument(i32, shape[0], 1)
    total = (x * scale).reduce("sum", 1)
    graph.assign(x * scale - total, x)
    graph.assign(total + scale, scale)
    arrays = [samples.ordinary(rng, i32, a.shape) for a in graph.arguments]
    check(graph, on_gpu(graph), *arrays)


def test_a_row_agrees_on_its_zero():
    graph = Graph()
    x = graph.argument(f32, 1, 1000)
    graph.returns(elemwise("copysign", x + 1, x.reduce("max", 1)))
    zeros = np.zeros((1, 1000), f32)
    zeros[:, ::3] = -0.0
    assert np.unique(on_gpu(graph)(zeros)[0]).size == 1


@pytest.mark.parametrize("fuse", [True, False])
def test_scalars_stay_on_the_device(fuse):
    ir = """
    func.func @main(%x: tensor<5xf32>, %s: f32, %flag: i1)
        -> (tensor<5xf32>, f32, f32, i1) {
      %twice = mgb.Elemwise add %s, %s : (f32, f32) -> f32
      %y = mgb.Elemwise mul %x, %twice : (tensor<5xf32>, f32) -> tensor<5xf32>
      %not = mgb.Elemwise not %flag : (i1) -> i1
      return %y, %twice, %s, %not : tensor<5xf32>, f32, f32, i1
    }
    """
    x = np.arange(5, dtype=f32)
    results = compile_ir(ir, Gpu(fuse=fuse))(x, np.float32(1.5), np.False_)
    assert [each.tolist() for each in results] == [(3 * x).tolist(), 3, 1.5, True]


def test_one_module_leaves_no_trace_in_the_next():
    """LLVM's SPIR-V backend has state of its own, which no lock guards."""
    device = require_opencl()

    def assemble(length):
        graph = Graph()
        graph.returns(graph.argument(f32, 3, length).reduce("sum", 1))
        return print_stage(to_ir(graph), Stage.ASSEMBLY, device=device)

    with ThreadPoolExecutor(2) as pool:
        assert len(set(pool.map(assemble, [5, 100] * 30))) == 2
