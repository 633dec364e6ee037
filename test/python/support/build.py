"""Where the sources and the built binaries are."""

import os
import re
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[3]
BUILD_DIR = Path(os.environ.get("MGB_BUILD_DIR", SOURCE_DIR / "build")).resolve()
IS_SANITIZED = "libclang_rt" in os.environ.get("LD_PRELOAD", "")


def configured_path(name):
    """A path from CMake's cache, such as that of a compiler."""
    cache = (BUILD_DIR / "CMakeCache.txt").read_text()
    return Path(re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)[1])
