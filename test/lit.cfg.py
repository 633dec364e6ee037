"""Settings for the lit tests. lit supplies `config`."""

# ruff: noqa: F821

import os
import sys
from pathlib import Path

import lit.formats

source = Path(config.mgb_source_dir)
build = Path(config.mgb_build_dir)

config.name = "mgb"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "python", "unit"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [
        str(build / "bin"),
        config.llvm_tools_dir,
        f"{config.llvm_tools_dir}/../libexec/llvm",  # conda-forge's FileCheck.
        config.environment["PATH"],
    ]
)
config.environment["MGB_CACHE_DIR"] = ""
compiler = [config.mgb_c_compiler]
if library := config.mgb_sanitizer_library:
    compiler += "-Qunused-arguments", *config.mgb_sanitizer_flags
    # The plugin is instrumented, and the tool that loads it is not.
    config.substitutions += [(r"\bmlir-opt ", f"env LD_PRELOAD={library} mlir-opt ")]
config.substitutions += [
    ("%mgb_source", str(source)),
    ("%mgb_build", str(build)),
    ("%mgb_plugin", str(build / "lib" / "MgbPlugin.so")),
    ("%python", sys.executable),
    ("%cc", " ".join(compiler)),
    ("%runner_utils", f"{config.llvm_library_dir}/libmlir_runner_utils.so"),
]
if config.mgb_has_plugin:
    config.available_features.add("plugin")

pocl = source / ".venv/opt/pocl/etc/OpenCL/vendors"
if pocl.is_dir():
    config.available_features.add("opencl")
    config.environment["OCL_ICD_VENDORS"] = str(pocl)
    config.environment["POCL_CACHE_DIR"] = str(build / "pocl-cache")
else:
    report = lit_config.fatal if os.getenv("MGB_REQUIRE_DEVICES") else lit_config.note
    report("PoCL is not installed, so no GPU kernel runs: see `make devices`")
