"""Where the sources and the built binaries are."""

import os
from pathlib import Path

SOURCE_DIR = Path(__file__).resolve().parents[3]
BUILD_DIR = Path(os.environ.get("MGB_BUILD_DIR", SOURCE_DIR / "build")).resolve()
IS_SANITIZED = "libclang_rt" in os.environ.get("LD_PRELOAD", "")
