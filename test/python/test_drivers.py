"""Finding drivers, and the example of a plug-in."""

import os
import subprocess

import numpy as np
import pytest

from support import capi
from support.build import BUILD_DIR, IS_SANITIZED, SOURCE_DIR
from support.cases import Case
from support.devices import StandIn
from support.dtypes import f32, i32
from support.extents import Symbol
from support.graph import Graph
from support.printer import to_ir
from support.running import check

SIMULATOR = BUILD_DIR / "lib/libMgbSimulator.so"

with_opencl = pytest.mark.skipif(IS_SANITIZED, reason="mgb-run cannot load OpenCL")


def run_softmax(device, *flags, **variables):
    command = [BUILD_DIR / "bin/mgb-run", SOURCE_DIR / "examples/softmax.mlir"]
    return subprocess.run(
        [*command, f"--device={device}", *flags],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )


def assert_refused(message, device, **variables):
    outcome = run_softmax(device, **variables)
    assert outcome.returncode == 1
    assert message in outcome.stderr


@with_opencl
def test_mgb_run_checks_a_device_against_the_cpu(opencl):
    assert "check: passed" in run_softmax(opencl, "--check").stdout


@with_opencl
def test_mgb_run_times_a_device_on_arrays_that_stay_there(opencl):
    assert "time per call: " in run_softmax(opencl, "--benchmark").stdout


@with_opencl
def test_a_missing_driver_or_device_is_named(opencl, tmp_path):
    assert_refused("no OpenCL platform is installed", opencl, OCL_ICD_VENDORS=tmp_path)
    assert_refused("choose from cpu, cuda, hip, opencl, or add a plug-in", "tpu")

    (tmp_path / "libcuda.so.1").write_text("not a library")
    assert_refused(
        f"there is no cuda device: {tmp_path}/libcuda.so.1: ",
        "cuda",
        LD_LIBRARY_PATH=tmp_path,
    )
    (tmp_path / "libamdhip64.so.7").symlink_to(SIMULATOR)
    assert_refused("the driver is too old to have hip", "hip", LD_LIBRARY_PATH=tmp_path)


def test_a_faulty_plugin_is_named(tmp_path):
    absent, unrelated = tmp_path / "absent.so", BUILD_DIR / "lib/libMgbRuntime.so"
    assert_refused(f"cannot use '{absent}' of MGB_", "x", MGB_DRIVER_PLUGINS=absent)
    assert_refused("symbol: mgbGetPluginDriver", "x", MGB_DRIVER_PLUGINS=unrelated)
    assert_refused("opencl, simulator, or add", "x", MGB_DRIVER_PLUGINS=f":{SIMULATOR}")


@pytest.fixture
def simulator(monkeypatch):
    monkeypatch.setenv("MGB_DRIVER_PLUGINS", str(SIMULATOR))
    return "simulator"


def total():
    graph = Graph()
    x = graph.argument(f32, Symbol("n"))
    return graph.returns(x.reduce("sum", 0))


def test_code_is_kept_for_each_kind_of_device(simulator):
    StandIn()
    capi.clear_cache()
    names = ["cpu", "cuda", "cuda:1", simulator]
    executables = [capi.Executable(to_ir(total()), device=x) for x in names * 2]
    addresses = [executable.code_address for executable in executables]
    assert addresses[:4] == addresses[4:]
    assert len(set(addresses)) == 4


def test_host_arrays_go_to_the_device_that_was_named():
    cuda = StandIn()
    capi.Executable(to_ir(total()), device="cuda:1")(np.ones(9, f32))
    assert {words[0] for words in cuda.take_log()} == {"1/0"}


def test_the_example_plugin_runs_blocks_that_wait_for_each_other(simulator, rng):
    graph = total()
    executable = capi.Executable(to_ir(graph), device=simulator)
    for size in (1, 1000, 300_001):
        check(graph, executable, rng.integers(-3, 4, size).astype(f32))


@pytest.mark.parametrize(("shape", "axis"), [((2, 90_000), 1), ((9000, 36), 0)])
def test_blocks_meet_at_several_barriers(simulator, shape, axis, rng):
    graph = Graph()
    x = graph.argument(i32, *shape)
    shifted = x - x.reduce("max", axis)
    total = shifted.reduce("sum", axis)
    graph.returns(shifted * total, total)
    executable = capi.Executable(to_ir(graph), device=simulator)
    check(graph, executable, rng.integers(-99, 99, shape, i32))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "bounded"])
def test_the_example_plugin_runs_random_graphs(simulator, exact, seed):
    case = Case(seed, exact)
    call = case.call()
    executable = capi.Executable(to_ir(case.graph), device=simulator)
    check(case.graph, executable, *call.arguments, out=call.out)
