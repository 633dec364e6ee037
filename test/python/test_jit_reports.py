"""Choosing a backend, and what the JIT tells of its work."""

import numpy as np
import pytest

from support import capi
from support.caching import check_scale, scale_ir
from support.capi import Stage

TWO_KERNELS = """
!m = tensor<?x?xf32>
func.func @f(%x: !m) -> !m {
  %e = mgb.Elemwise exp %x : (!m) -> !m loc("f.py":2:1)
  %rows = mgb.Reduce sum %x axes [1] : !m -> tensor<?x1xf32> loc("f.py":3:1)
  %a = mgb.Elemwise sub %e, %rows : (!m, tensor<?x1xf32>) -> !m loc("f.py":4:1)
  %columns = mgb.Reduce max %a axes [0] : !m -> tensor<1x?xf32> loc("f.py":5:1)
  %b = mgb.Elemwise mul %x, %columns : (!m, tensor<1x?xf32>) -> !m loc("f.py":5:9)
  return %b : !m
}"""


@pytest.fixture(autouse=True)
def _empty_memory_cache():
    capi.clear_cache()


def test_a_backend_is_chosen_by_argument_then_by_environment(monkeypatch):
    monkeypatch.setenv("MGB_JIT_BACKEND", "MLIR")
    check_scale(2)
    monkeypatch.setenv("MGB_JIT_BACKEND", "TVM")
    check_scale(2, backend="mlir")
    with pytest.raises(capi.CompileError, match="'TVM', as MGB_JIT_BACKEND asks"):
        check_scale(2)


def test_a_missing_backend_lists_those_there_are():
    listed = r"no backend is named 'TVM': this build has MLIR \(any device\)"
    with pytest.raises(capi.CompileError, match=listed):
        check_scale(2, backend="TVM")


@pytest.mark.parametrize(
    ("stage", "present", "absent"),
    [
        (Stage.OPERATORS, "mgb.Elemwise mul", "mgb.fusion"),
        (Stage.FUSED, "mgb.fusion", "memref"),
        (Stage.LOOPS, "vector<", "mgb.fusion"),
        (Stage.LLVM, "fmul <", "llvm.func"),
        (Stage.ASSEMBLY, "mgb_function_scale:", "fmul <"),
    ],
)
def test_each_stage_prints(stage, present, absent):
    text = capi.print_stage(scale_ir(3), stage)
    assert present in text
    assert absent not in text


def test_an_unknown_stage_is_an_error():
    with pytest.raises(capi.CompileError, match="unknown stage 5"):
        capi.print_stage(scale_ir(3), 5)


def test_intermediates_are_kept_on_request(tmp_path, monkeypatch):
    work = tmp_path / "work"
    monkeypatch.setenv("MGB_JIT_WORKDIR", str(work))
    check_scale(3)
    assert not work.exists()

    capi.clear_cache()
    monkeypatch.setenv("MGB_JIT_KEEP_INTERM", "1")
    check_scale(3)
    [folder] = work.glob("mgb-scale-*")
    assert len(list(folder.iterdir())) == 8
    assembly = capi.print_stage(scale_ir(3), Stage.ASSEMBLY)
    assert (folder / "6-assembly.s").read_text() == assembly
    for file in folder / "0-operators.mlir", folder / "1-fused.mlir":
        assert capi.Executable(file.read_text())(np.float32([2]))[0] == 6


def test_a_work_folder_that_cannot_be_made_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MGB_JIT_WORKDIR", str(tmp_path / "file" / "work"))
    monkeypatch.setenv("MGB_JIT_KEEP_INTERM", "1")
    with pytest.raises(capi.CompileError, match=r"cannot keep .* in '.*/file/work'"):
        check_scale(3)


def lines(record):
    return [(place["file"], place["line"]) for place in record["locations"]]


def traffic(report):
    return [(k["bytes_read"], k["bytes_written"]) for k in report["kernels"]]


def test_explain_gives_kernels_bytes_and_cuts():
    x = np.ones((10, 7), np.float32)
    report = capi.explain(TWO_KERNELS, examples=[x], target="x86-64-v2")
    assert (report["backend"], report["target"]) == ("MLIR", "x86-64-v2")
    first, second = report["kernels"]
    assert capi.Executable(TWO_KERNELS).num_kernels == 2
    assert (first["operators"], lines(first)) == (["Reduce sum"], [("f.py", 3)])
    assert lines(second) == [("f.py", 2), ("f.py", 4), ("f.py", 5)]
    assert traffic(report) == [(x.nbytes, 40), (x.nbytes + 40, x.nbytes)]
    assert ("the kernel reduces along other axes", [("f.py", 3)]) in [
        (cut["reason"], lines(cut)) for cut in report["cuts"]
    ]


def test_explain_does_not_guess_unknown_extents():
    assert traffic(capi.explain(TWO_KERNELS)) == [(None, None)] * 2


def test_explain_counts_only_the_slice_that_is_read():
    source = """func.func @f(%x: tensor<?xf64>, %n: index) -> tensor<?xf16> {
      %0 = mgb.Subtensor %x[0] [%n] [1] : tensor<?xf64> -> tensor<?xf64>
      %1 = mgb.TypeCvt %0 : tensor<?xf64> -> tensor<?xf16>
      return %1 : tensor<?xf16>
    }"""
    report = capi.explain(source, examples=[np.ones(100), np.int64(3)])
    assert traffic(report) == [(24, 6)]
