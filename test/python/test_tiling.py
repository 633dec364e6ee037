"""Fusions that the transform dialect has tiled compute what NumPy does."""

import itertools
import re

import numpy as np
import pytest
import scipy.special

from support import samples
from support.build import SOURCE_DIR
from support.capi import Executable
from support.cases import Case
from support.checks import assert_identical
from support.dtypes import f32, f64
from support.printer import to_ir
from support.running import check
from support.tools import mgb_opt

ANY = "!transform.any_op"


@pytest.fixture
def transform(tmp_path):
    """Applies transform ops, which see the module as %root, to fused IR."""

    def apply(fused, *steps):
        script = tmp_path / "script.mlir"
        script.write_text(f"""
            module attributes {{transform.with_named_sequence}} {{
              transform.named_sequence @__transform_main(%root: {ANY}) {{
                {" ".join(steps)}
                transform.yield
              }}
            }}""")
        preload = f"--transform-preload-library=transform-library-paths={script}"
        return mgb_opt(fused, preload, "--transform-interpreter")

    return apply


def match(name, op, attributes=""):
    return f"""%{name} = transform.structured.match ops{{["{op}"]}} {attributes}
               in %root : ({ANY}) -> {ANY}"""


def tile(name, sizes, op="tile_using_for"):
    """The tiled op is then %NAME_tiled#0, and its loops follow."""
    count = 2 if op == "tile_using_forall" else 1 + np.count_nonzero(sizes)
    return f"""%{name}_tiled:{count} = transform.structured.{op} %{name} tile_sizes
               {sizes} : ({ANY}) -> ({", ".join([ANY] * count)})"""


@pytest.mark.parametrize("loop", ["for", "forall"])
@pytest.mark.parametrize("rows", [1, 8])
def test_softmax(transform, loop, rows, path, rng):
    fused = mgb_opt((SOURCE_DIR / "examples/softmax.mlir").read_text(), "--mgb-fuse")
    tiled = transform(
        fused, match("f", "mgb.fusion"), tile("f", [rows], f"tile_using_{loop}")
    )
    assert f"scf.{loop} " in tiled
    softmax = Executable(tiled, path)
    for shape in (37, 100), (8, 1), (0, 5):
        x = samples.ordinary(rng, f32, shape)
        expected = scipy.special.softmax(x.astype(f64), axis=1)
        np.testing.assert_allclose(softmax(x)[0], expected, rtol=2e-6)
        assert softmax.workspace_bytes(x) == 0


DENSE = """
!m = tensor<?x?xf32>
func.func @dense(%x: !m, %w: !m, %bias: tensor<?xf32>) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %max = mgb.Reduce max %x axes [1] : !m -> tensor<?x1xf32>
  %a = mgb.Elemwise sub %x, %max : (!m, tensor<?x1xf32>) -> !m
  %rows = tensor.dim %x, %c0 : !m
  %columns = tensor.dim %w, %c1 : !m
  %empty = tensor.empty(%rows, %columns) : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %product = linalg.matmul ins(%a, %w : !m, !m) outs(%zeros : !m) -> !m
  %y = mgb.Elemwise fuse_add_relu %product, %bias : (!m, tensor<?xf32>) -> !m
  return %y : !m
}"""


def check_dense(dense, rng):
    shapes = (10, 7), (7, 8), 8
    x, w, bias = (rng.integers(-9, 9, shape).astype(f32) for shape in shapes)
    expected = np.maximum((x - x.max(1, keepdims=True)) @ w + bias, 0)
    assert_identical(dense(x, w, bias)[0], expected)


def test_producers_join_a_tiled_consumer(transform, path, rng):
    """A fusion feeds a matrix product, which feeds the fusion that is tiled."""
    fused = mgb_opt(DENSE, "--mgb-fuse", "--resolve-ranked-shaped-type-result-dims")
    tiled = transform(
        fused,
        match("all", "mgb.fusion"),
        f"%first, %last = transform.split_handle %all : ({ANY}) -> ({ANY}, {ANY})",
        tile("last", [4, 3], "fuse"),
    )
    loop = tiled[tiled.index("scf.for") :]
    ops = re.findall(r"mgb.fusion|linalg.matmul", loop)
    assert ops == ["mgb.fusion", "linalg.matmul", "mgb.fusion"]
    check_dense(Executable(tiled, path), rng)


def test_producer_joins_a_forall(transform, path, rng):
    tiled = transform(
        mgb_opt(DENSE, "--mgb-fuse"),
        match("all", "mgb.fusion"),
        f"%first, %last = transform.split_handle %all : ({ANY}) -> ({ANY}, {ANY})",
        match("product", "linalg.matmul"),
        tile("product", [4, 3], "tile_using_forall"),
        f"""%fused:2 = transform.structured.fuse_into_containing_op %first
            into %product_tiled#1 : ({ANY}, {ANY}) -> ({ANY}, {ANY})""",
    )
    assert re.search(r"scf.forall .*mgb.fusion.*linalg.matmul", tiled, re.DOTALL)
    check_dense(Executable(tiled, path), rng)


FUSION = re.compile(
    r"(mgb\.fusion .* maps \[(#\w+).*?\](?: row_dims (\[.*\]))?) \{$", re.MULTILINE
)


def tile_every_fusion(transform, fused, rng):
    """Cuts each dimension outside a row, with sizes that divide few extents."""
    steps, numbers = [], itertools.count()

    def mark(fusion):
        name = f"f{next(numbers)}"
        dims = re.search(rf"{fusion[2]} = affine_map<\((.*?)\)", fused)[1].count("d")
        row = re.findall(r"\d+", fusion[3] or "")
        sizes = [
            0 if str(dim) in row else int(rng.choice([0, 1, 2, 3, 7, 32]))
            for dim in range(dims)
        ]
        is_empty = re.search(r"[<x]0x", fusion[1])  # Such a fusion is refused.
        if any(sizes) and not is_empty:
            op = rng.choice(["tile_using_for", "tile_using_forall"])
            steps.append(match(name, "mgb.fusion", f"attributes {{{name}}}"))
            steps.append(tile(name, sizes, op))
        return f"{fusion[1]} attributes {{{name}}} {{"

    marked = FUSION.sub(mark, fused)
    assert next(numbers) == fused.count("mgb.fusion")
    return transform(marked, *steps)


@pytest.mark.parametrize("seed", range(40))
def test_random_graph(transform, seed, path):
    case = Case(seed, exact=True)
    fused = mgb_opt(to_ir(case.graph), "--mgb-fuse")
    tiled = tile_every_fusion(transform, fused, np.random.default_rng(seed))
    check(case.graph, Executable(tiled, path), *case.call().arguments)
