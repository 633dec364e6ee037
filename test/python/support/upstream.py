"""Runs functions that mgb-opt lowers with upstream's passes and memref ABI.

Many functions go into one library, since starting the tools takes most of the time.
"""

import ctypes
import subprocess

import numpy as np

from .build import BUILD_DIR, configured_path
from .printer import to_ir, type_of

TO_LINALG = {
    "operators": ("--mgb-convert-to-linalg",),
    "fusions": ("--mgb-fuse", "--mgb-convert-to-linalg"),
}
FROM_LINALG = "--mgb-convert-from-linalg=assume-nonempty"

_BUFFERIZE = (
    "--one-shot-bufferize=bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map"
)
_TO_LOOPS = (_BUFFERIZE, "--convert-linalg-to-loops")
_TO_LLVM = (
    "--memref-expand",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)

# Three ways from linalg to LLVM. The last also takes mgb's operators beside it.
UPSTREAM = (
    *_TO_LOOPS,
    "--arith-expand",
    "--convert-math-to-llvm=approximate-log1p=false",
    "--convert-math-to-libm",
    *_TO_LLVM,
)
UPSTREAM_WITH_MGB_MATHS = (*_TO_LOOPS, "--mgb-lower-math", *_TO_LLVM)
MGB = (
    "--mgb-fuse",
    "--mgb-convert-to-vector",
    "--convert-linalg-to-loops",
    "--mgb-lower-math",
    "--convert-scf-to-cf",
    "--mgb-lower-to-llvm",
)


def _run(*command, source=b""):
    done = subprocess.run(command, input=source, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()[:4000]
    return done.stdout


def transform(ir, *passes):
    return _run(BUILD_DIR / "bin" / "mgb-opt", *passes, source=ir.encode()).decode()


def graph_with_entry(graph, name):
    arguments = [type_of(graph, x) for x in graph.arguments]
    results = [type_of(graph, x) for x in graph.results]
    return with_entry(to_ir(graph), name, arguments, results)


def with_entry(ir, name, arguments, results):
    """`ir`, with `@main` behind a C entry point `name` that has no scalars.

    `arguments` and `results` are the types of `@main`.
    """

    def boxed(types):
        return [type if "<" in type else f"tensor<{type}>" for type in types]

    def listed(prefix, types, separator=""):
        return ", ".join(
            f"%{prefix}{i}" + (separator and separator + type)
            for i, type in enumerate(types)
        )

    lines, operands, returned = [], [], []
    for i, type in enumerate(arguments):
        operands.append(f"%a{i}" if "<" in type else f"%s{i}")
        if "<" not in type:
            lines.append(f"%s{i} = tensor.extract %a{i}[] : tensor<{type}>")
    signature = f"({', '.join(arguments)}) -> ({', '.join(results)})"
    call = f"call @{name}_body({', '.join(operands)}) : {signature}"
    lines.append(f"{listed('r', results)} = {call}" if results else call)
    for i, type in enumerate(results):
        returned.append(f"%r{i}" if "<" in type else f"%t{i}")
        if "<" not in type:
            lines.append(f"%t{i} = tensor.from_elements %r{i} : tensor<{type}>")

    types = ", ".join(boxed(results))
    lines.append(f"return {', '.join(returned)} : {types}" if results else "return")
    header = f"@{name}({listed('a', boxed(arguments), ': ')}) -> ({types})"
    return "\n".join(
        [
            ir.replace("func.func @main", f"func.func private @{name}_body"),
            f"func.func {header} attributes {{llvm.emit_c_interface}} {{",
            *lines,
            "}\n",
        ]
    )


def _describe(array):
    """A memref descriptor: two pointers, an offset, the sizes and the strides."""
    strides = [stride // array.itemsize for stride in array.strides]
    address = array.ctypes.data
    return np.array([address, address, 0, *array.shape, *strides], np.int64)


def _read(descriptor, dtype):
    address, offset = map(int, descriptor[1:3])
    shape, strides = np.split(descriptor[3:], 2)
    if not shape.all():
        return np.empty(shape, dtype)
    span = int((shape - 1) @ strides + 1) * dtype.itemsize
    memory = ctypes.string_at(address + offset * dtype.itemsize, span)
    return np.ndarray(shape, dtype, memory, strides=strides * dtype.itemsize)


class Library:
    """The entry points in `ir`, lowered by `passes` and linked in `folder`."""

    def __init__(self, ir, passes, folder):
        prefix = configured_path("MLIR_DIR").parents[2]
        lowered = transform(ir, *passes).encode()
        flags = "--mlir-to-llvmir", "--allow-unregistered-dialect"  # For mgb.target.
        llvm = _run(prefix / "bin/mlir-translate", *flags, source=lowered)
        folder.mkdir(exist_ok=True)
        objects, library = folder / "functions.o", folder / "functions.so"
        flags = "-O1", "--filetype=obj", "--relocation-model=pic"
        _run(prefix / "bin/llc", *flags, "-o", objects, source=llvm)
        # Upstream's runtime has memrefCopy, and the conversions to bf16.
        runtime = prefix / "lib/libmlir_c_runner_utils.so"
        needs = runtime, f"-Wl,-rpath,{runtime.parent}", "-lsleef", "-lm"
        _run(
            configured_path("CMAKE_C_COMPILER"),
            "-shared",
            objects,
            *needs,
            "-o",
            library,
        )
        self._library = ctypes.CDLL(library)

    def entry(self, graph, name):
        """What `graph_with_entry` made, to be called as an executable is."""
        results = [(x.dtype, x.rank) for x in graph.results]
        return lambda *arguments, out: self.call(name, arguments, results)

    def call(self, name, arguments, results):
        """Runs an entry point. `results` has the dtype and rank of each."""
        descriptors = list(map(_describe, arguments))
        lengths = [3 + 2 * rank for _, rank in results]
        returned = np.zeros(sum(lengths), np.int64)
        pointers = [returned, *descriptors] if results else descriptors
        function = self._library[f"_mlir_ciface_{name}"]
        function(*(ctypes.c_void_p(array.ctypes.data) for array in pointers))
        parts = np.split(returned, np.cumsum(lengths))
        return [
            _read(part, dtype) for part, (dtype, _) in zip(parts, results, strict=False)
        ]
