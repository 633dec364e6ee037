"""What tests use in place of a GPU."""

import ctypes
import os
import sysconfig
from pathlib import Path

import pytest

from .build import BUILD_DIR, SOURCE_DIR

# NVIDIA's wheels, which are laid out as the CUDA Toolkit is.
CUDA = Path(sysconfig.get_path("purelib")) / "nvidia/cu13"
_POCL = SOURCE_DIR / ".venv/opt/pocl/etc/OpenCL/vendors"

# OpenCL's loader reads these once, so they are set before any test runs.
if _POCL.exists():
    os.environ["OCL_ICD_VENDORS"] = str(_POCL)
    os.environ["POCL_CACHE_DIR"] = str(BUILD_DIR / "pocl-cache")


def require(path, reason):
    """Skips the test unless `path` exists. CI allows no such skip."""
    if not path.exists():
        (pytest.fail if os.getenv("MGB_REQUIRE_DEVICES") else pytest.skip)(reason)
    return path


def require_opencl():
    require(_POCL, "PoCL is not installed: `make devices` does so, with micromamba")
    return "opencl"


def require_cuda_wheels():
    for part in "bin/ptxas", "lib/libnvrtc.so.13":
        require(CUDA / part, "NVIDIA's wheels are not installed: see `make devices`")
    return CUDA


class StandIn:
    """CUDA's driver, recording what it is asked: see test/unit/Runtime/StandIn."""

    def __init__(self):
        path = BUILD_DIR / "test/stand-ins/libcuda.so.1"
        reason = "CUDA's stand-in needs the vendors' headers: see `make devices`"
        self.library = ctypes.CDLL(require(path, reason))
        self.library.standInTakeLog.restype = ctypes.c_char_p
        self.take_log()

    def take_log(self):
        """Each piece of work but the loading of modules, as a list of words."""
        lines = self.library.standInTakeLog().decode().splitlines()
        return [line.split() for line in lines if not line.endswith(" load")]
