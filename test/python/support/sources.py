"""Lowerings that go through source: each stands for a `Path`."""

import ctypes
import functools
import re
import tempfile
from ctypes import c_char_p, c_int32, c_uint32, c_void_p
from dataclasses import dataclass
from pathlib import Path

from . import capi
from .build import BUILD_DIR, SOURCE_DIR
from .devices import require_cuda_wheels
from .exported import run

SIMULATOR = BUILD_DIR / "lib/libMgbSimulator.so"

# Undefined behaviour ends the process.
SANITIZE = "-fsanitize=undefined", "-fsanitize-trap=undefined"


def translate(ir, *flags):
    return run(BUILD_DIR / "bin/mgb-translate", *flags, input=ir.encode()).decode()


def build_library(source, *command):
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "library.so"
        flags = "-shared", "-fPIC", "-Wl,--no-undefined", f"-Wl,-rpath,{BUILD_DIR}/lib"
        run(*command, *flags, "-lm", "-o", library, input=source.encode())
        return ctypes.CDLL(library)


def specialise(ir, examples):
    return capi.print_stage(ir, capi.Stage.OPERATORS, examples=examples)


@dataclass(frozen=True)
class CSource:
    """`--mgb-to-c`, linked with the runtime and libm alone."""

    compiler: str
    flags: tuple[str, ...] = ("-O2", "-march=native")

    def __call__(self, ir, examples=None):
        library = build_library(
            translate(specialise(ir, examples), "--mgb-to-c"),
            *(self.compiler, *self.flags, "-pedantic-errors"),
            *(f"-I{SOURCE_DIR}/include", "-xc", "-"),
            *(f"-L{BUILD_DIR}/lib", "-lMgbRuntime"),
        )
        return capi.Exported(library, "main")


_LoadModule = ctypes.CFUNCTYPE(
    c_int32, *[c_void_p] * 4, ctypes.POINTER(c_void_p), c_void_p
)


class _Driver(ctypes.Structure):
    _fields_ = (
        *((name, c_uint32) for name in ("size", "version")),
        ("self", c_void_p),
        ("name", c_char_p),
        ("device_type", c_int32),
        ("before", c_void_p * 4),
        ("load_module", _LoadModule),
        ("unload_module", c_void_p),
        ("after", c_void_p * 32),
    )


@functools.cache
class _CudaSimulator:
    """The example plug-in, loading `library` in place of the image it is given."""

    def __init__(self):
        plugin = ctypes.CDLL(SIMULATOR)
        plugin.mgbGetPluginDriver.restype = ctypes.POINTER(_Driver)
        original, self.driver = plugin.mgbGetPluginDriver(), _Driver()
        ctypes.memmove(ctypes.byref(self.driver), original, original.contents.size)
        self.driver.name = b"cuda-on-cpu"
        self.driver.load_module = _LoadModule(self.load)
        self.driver.unload_module = None
        assert capi.library().mgbRegisterDriver(ctypes.byref(self.driver), None) == 0

    def load(self, driver, queue, image, size, module, status):
        module[0] = self.library._handle
        return 0


class _CudaExecutable(capi.Executable):
    def __init__(self, ir, kernels):
        self._simulator, self._kernels = _CudaSimulator(), kernels
        super().__init__(ir, device="cuda-on-cpu", toolkit=require_cuda_wheels())

    def __call__(self, *arguments, out=None):
        self._simulator.library = self._kernels
        return super().__call__(*arguments, out=out)


@dataclass(frozen=True)
class CudaSource:
    """`--mgb-to-cuda`, compiled for the CPU and launched by the usual host code."""

    grid_barrier: bool = True

    def __call__(self, ir, examples=None):
        ir = f"""module attributes {{mgb.device = #mgb.target<
            triple = "nvptx64-nvidia-cuda", cpu = "sm_90", features = "",
            vector_bits = 128, cache_bytes = 49152, warp_size = 32, max_threads = 128,
            grid_barrier = {str(self.grid_barrier).lower()}>}} {{\n{ir}}}"""
        ir = specialise(ir, examples)
        source = re.sub(
            r'asm\("(\S+) .*',
            lambda match: f"y = {match[1].replace('.', '_')}(x);",
            translate(ir, "--mgb-to-cuda"),
        )
        for name in re.findall(r"__global__ \S+ void (\w+)", source):
            source += f"""extern "C" void simulator_{name}(const uint64_t *slots) {{
                callWithSlots({name}, slots);\n}}\n"""
        kernels = build_library(
            source,
            *("clang++-22", "-O0", "-ffp-contract=off", *SANITIZE, SIMULATOR),
            *("-include", Path(__file__).with_name("CudaOnCpu.h"), "-xc++", "-"),
        )
        return _CudaExecutable(ir, kernels)
