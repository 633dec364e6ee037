"""Settings for the lit tests. lit supplies `config`."""

# ruff: noqa: F821

import os

import lit.formats

config.name = "mgb"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "python", "unit"]
config.test_source_root = os.path.join(config.mgb_source_dir, "test")
config.test_exec_root = os.path.join(config.mgb_build_dir, "test")
config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.mgb_build_dir, "bin"),
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)
config.substitutions += [
    ("%mgb_source", config.mgb_source_dir),
    ("%mgb_build", config.mgb_build_dir),
]
