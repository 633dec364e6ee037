"""Each function here checks a feature through an interface, and gives microseconds."""

import ctypes
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

import mgb
from mgb.onnx import Backend
from mgb.torch import backend

from ..harness.timing import take_samples, wait_for_idle_threads
from .features import Feature

BUILD = Path(__file__).parents[2] / "build"
SECONDS = 0.1
MESSAGE_BYTES = 1024


class Case:
    def __init__(self, feature: Feature, arguments: list[Any], folder: Path) -> None:
        self.feature, self.arguments, self.folder = feature, arguments, folder
        self.expected = feature.numpy(*arguments)
        self.exported = mgb.export(feature.numpy, arguments, name="f")
        self.ir = folder / "f.mlir"
        self.ir.write_text(self.exported.ir)

    def check(self, result: Any) -> None:
        np.testing.assert_allclose(result, self.expected, 1e-5, 1e-6, strict=True)

    def time(self, call: Callable[[], Any], unwrap: Any = np.asarray) -> float:
        self.check(unwrap(call()))
        wait_for_idle_threads()
        return 1e6 * statistics.median(take_samples(call, SECONDS))


def _run(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def time_numpy(case: Case) -> dict[str, float]:
    source = case.feature.numpy
    return {
        "NumPy alone": case.time(partial(source, *case.arguments)),
        "jit": case.time(partial(mgb.jit(source), *case.arguments)),
    }


def time_torch(case: Case) -> dict[str, float]:
    compiled = torch.compile(case.feature.torch, backend=backend, dynamic=False)
    tensors = map(torch.from_numpy, case.arguments)
    return {"PyTorch": case.time(partial(compiled, *tensors))}


def time_onnx(case: Case) -> dict[str, float]:
    model = onnx.parser.parse_model(
        f"""<ir_version: 10, opset_import: ["" : 22]>
        main (float[m, n] x, float[n] v, int64[m] i) => () {{ {case.feature.onnx} }}"""
    )
    kind = onnx.helper.np_dtype_to_tensor_dtype(case.expected.dtype)
    extents = [None] * case.expected.ndim
    model.graph.output.append(onnx.helper.make_tensor_value_info("y", kind, extents))
    run = partial(Backend.prepare(model).run, case.arguments)
    return {"ONNX": case.time(run, unwrap=lambda results: results[0])}


def time_c(case: Case) -> dict[str, float]:
    case.exported.save(case.folder)
    library = f"{case.folder}/f.so"
    links = f"-L{BUILD}/lib", "-lMgbRuntime", "-lsleef"
    _run("gcc", "-shared", case.folder / "f.o", *links, "-o", library)

    results = [np.zeros_like(case.expected) for _ in range(2)]
    capsules = [array.__dlpack__() for array in (*case.arguments, *results)]
    get_tensor = ctypes.pythonapi.PyCapsule_GetPointer
    get_tensor.restype = ctypes.c_void_p
    tensors = [get_tensor(ctypes.py_object(x), b"dltensor") for x in capsules]
    times, status = (ctypes.c_double * 2)(), ctypes.create_string_buffer(MESSAGE_BYTES)
    wait_for_idle_threads()
    if ctypes.CDLL(f"{BUILD}/lib/libMgbCallers.so").mgbTimeCallers(
        case.exported.ir.encode(),
        ctypes.CDLL(library).mgb_run_f,
        (ctypes.c_void_p * len(tensors))(*tensors),
        ctypes.c_size_t(len(case.arguments)),
        times,
        status,
    ):
        raise RuntimeError(status.value.decode())
    for result in results:
        case.check(result)
    return {"C API": times[0], "Exported": times[1]}


def time_tools(case: Case) -> dict[str, float]:
    """The kernel as mgb-run reports it, and two whole commands."""
    command = [BUILD / "bin/mgb-run", case.ir, f"--output={case.folder}/y.npy"]
    for number, array in enumerate(case.arguments):
        np.save(case.folder / f"{number}.npy", array)
        command.append(f"--input={case.folder}/{number}.npy")

    def time_command(*words: object) -> float:
        wait_for_idle_threads()
        start = time.perf_counter()
        _run(*words)
        return 1e6 * (time.perf_counter() - start)

    times = {
        "mgb-run's process": time_command(*command),
        "mgb-opt's process": time_command(
            BUILD / "bin/mgb-opt", case.ir, "--mgb-cpu-pipeline"
        ),
    }
    case.check(np.load(case.folder / "y.npy"))
    report = _run(*command, "--benchmark")
    ((number, unit),) = re.findall(r"time per call: (\S+) (\w+)", report)
    scale = {"ns": 1e-3, "us": 1, "ms": 1e3, "s": 1e6}[unit]
    return {"mgb-run": float(number) * scale} | times


INTERFACES = [time_numpy, time_torch, time_onnx, time_c, time_tools]
