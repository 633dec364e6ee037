"""Checks an installed mgb on a real GPU, and times it. See docs/devices.md.

It needs PyTorch, SciPy, ml_dtypes, mpmath and pytest, and nothing that was built
here. With --device=opencl it rehearses all but the parts that need CUDA itself.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from pool import run_checks

ROOT = Path(__file__).resolve().parents[2]
# Ahead of any installed package that is also named `benchmarks` or `support`.
sys.path[:0] = [str(ROOT), str(ROOT / "test/python")]

PARTS = ("correctness", "libraries", "sanitizer", "speed")


def parse_options():
    parser = argparse.ArgumentParser(prog="gpu_check", description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--backends", nargs="+", help="by default, all of the device's")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", type=int, default=100, help="of random graphs")
    parser.add_argument("--size", type=int, default=26, help="log2 of a large input")
    parser.add_argument("--suite", default="core", help="of workloads to time")
    parser.add_argument("--workloads", nargs="+", help="by default, all")
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count(), 12))
    parser.add_argument("--seconds", type=int, default=200, help="for the checks")
    options = parser.parse_args()
    options.is_cuda = options.device.startswith("cuda")
    options.backends = options.backends or ["MLIR", "NVRTC"][: 1 + options.is_cuda]
    return options


def sanitize(options):
    program = shutil.which("compute-sanitizer")
    if not options.is_cuda or not program:
        print("skipped the sanitizer: it needs CUDA, and compute-sanitizer on PATH")
        return 0
    sample = (
        "import correctness, sys\n"
        "for backend in sys.argv[2:]: correctness.sample(sys.argv[1], backend)"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    running = {
        tool: subprocess.Popen(
            [
                *("timeout", "120", program, f"--tool={tool}", "--error-exitcode=1"),
                *(sys.executable, "-c", sample, options.device, *options.backends),
            ],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for tool in ("memcheck", "racecheck", "synccheck", "initcheck")
    }
    failures = 0
    for tool, process in running.items():
        output, _ = process.communicate()
        failures += process.returncode != 0
        print(
            f"FAILED {tool}\n{output[:3000]}"
            if process.returncode
            else f"{tool} passed"
        )
    return failures


def main():
    options = parse_options()
    sys.stdout.reconfigure(line_buffering=True)
    os.environ["MGB_CACHE_DIR"] = ""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import correctness
    import libraries

    import mgb

    if "speed" in options.parts:
        import speed

    start = time.monotonic()
    try:
        correctness.say_hello(options.device)
    except mgb.DeviceError as error:
        sys.exit(f"error: {error}")

    checks = []
    for backend in options.backends:
        if "libraries" in options.parts and options.is_cuda:
            checks += libraries.list_checks(backend)
    if "libraries" in options.parts and not options.is_cuda:
        print("skipped the libraries' own arrays: they need CUDA")
    for backend in options.backends:
        if "correctness" in options.parts:
            checks += correctness.list_checks(options.device, backend, options.seeds)
    failures = run_checks(checks, options) if checks else 0
    if "sanitizer" in options.parts:
        failures += sanitize(options)
    if "speed" in options.parts:
        failures += speed.report(options)
    print(f"{failures} failures, in {time.monotonic() - start:.0f} s")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
