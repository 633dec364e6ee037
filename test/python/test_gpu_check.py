"""`make gpu-check` runs so rarely that its cases are watched here."""

import re
import runpy

import mgb
from support.build import SOURCE_DIR
from support.jitting import numbers
from support.tools import mgb_opt

CORRECTNESS = runpy.run_path(SOURCE_DIR / "test/gpu_check/correctness.py")


def test_the_sanitizer_sees_every_kind_of_schedule():
    flags = "--mgb-fuse", "--mgb-bufferize", "--mgb-choose-gpu-schedules"
    x, y = numbers(2, *CORRECTNESS["SAMPLE_SHAPES"][0])
    kinds = set()
    for function in CORRECTNESS["SCHEDULED"]:
        ir = mgb_opt(mgb.jit(function).ir(x, y), *flags)
        kinds.update(re.findall(r"#mgb\.gpu_schedule<(\w+)", ir))
    assert kinds == {"loop", "row", "column", "transpose"}


def test_its_schedules_pass_on_pocl(opencl):
    CORRECTNESS["check_schedules"](opencl, "MLIR", [(68, 132)])
