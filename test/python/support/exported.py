"""Exports functions, and links them with the runtime alone."""

import ctypes
import subprocess

from . import capi
from .build import BUILD_DIR, SOURCE_DIR


def run(*command, input=b""):
    """The command's output. If it fails, the error holds all that it printed."""
    result = subprocess.run(command, input=input, capture_output=True)
    if result.returncode != 0:
        printed = (result.stdout + result.stderr).decode(errors="replace")
        raise RuntimeError(f"status {result.returncode}: {printed}")
    return result.stdout


def translate(*arguments):
    return run(BUILD_DIR / "bin/mgb-translate", *arguments)


def link(output, *arguments):
    folder = BUILD_DIR / "lib"
    runtime = f"-L{folder}", "-lMgbRuntime", f"-Wl,-rpath,{folder}"
    run("clang-22", f"-I{SOURCE_DIR}/include", *arguments, *runtime, "-o", output)
    return output


class Library(capi.Exported):
    """What `mgb.export` made, called through its C entry points."""

    def __init__(self, exported, folder):
        exported.save(folder)
        name = exported.name
        path = link(folder / f"{name}.so", "-shared", folder / f"{name}.o")
        super().__init__(ctypes.CDLL(path), name)
