"""Every way to compile a graph, by path and variant, for `Trial.run`."""

import tempfile
from functools import partial
from pathlib import Path as Folder

from . import upstream
from .capi import Executable, Path
from .printer import to_ir
from .running import CPU_TARGETS, GPUS, compile_graph
from .schedules import as_if_large, scheduled, with_split_rows
from .sources import SANITIZE, CSource, CudaSource, specialise


def _through(path, target=None):
    return lambda graph, examples: compile_graph(graph, path, target, examples)


def _with_edited_schedules(edit, target, graph, examples):
    return Executable(edit(scheduled(specialise(to_ir(graph), examples), target)))


def _through_linalg(form, passes, graph, examples):
    """Takes dense arrays alone, and allocates its own results."""
    linalg = upstream.transform(upstream.graph_with_entry(graph, "graph"), *form)
    with tempfile.TemporaryDirectory() as folder:
        return upstream.Library(linalg, passes, Folder(folder)).entry(graph, "graph")


_FROM_LINALG = {
    "in loops": upstream.UPSTREAM_WITH_MGB_MATHS,
    "and back": (upstream.FROM_LINALG, *upstream.MGB),
}

COMPILERS = {
    "affine": {
        "fused": _through(Path.FUSED_AFFINE),
        "unfused": _through(Path.UNFUSED_AFFINE),
    },
    "vector": {target: _through(Path.FUSED_VECTOR, target) for target in CPU_TARGETS},
    "schedules": {
        f"{target} {edit.__name__}": partial(_with_edited_schedules, edit, target)
        for target in CPU_TARGETS
        for edit in (as_if_large, with_split_rows)
    },
    "linalg": {
        f"{name} {way}": partial(_through_linalg, form, passes)
        for name, form in upstream.TO_LINALG.items()
        for way, passes in _FROM_LINALG.items()
    },
    "c": {
        "gcc": _through(CSource("gcc")),
        "clang": _through(CSource("clang-22")),
        "checked": _through(CSource("clang-22", ("-std=c11", *SANITIZE))),
    },
    "cuda-source": {"on the CPU": _through(CudaSource())},
    "pocl": {f"warps of {gpu.warp_size}": _through(gpu) for gpu in GPUS},
}
