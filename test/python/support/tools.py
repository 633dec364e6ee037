"""Runs mgb-opt on IR text."""

import subprocess

from .build import BUILD_DIR


def mgb_opt(ir, *flags):
    command = [BUILD_DIR / "bin" / "mgb-opt", *flags]
    result = subprocess.run(command, input=ir, capture_output=True, text=True)
    assert result.returncode == 0, f"{result.stderr}\n{ir}"
    return result.stdout
