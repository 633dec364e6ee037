"""Runs the fuzzers of test/fuzz, on corpora that it first makes from the tests."""

import argparse
import io
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from support import dtypes
from support.build import BUILD_DIR, SOURCE_DIR
from support.cases import Case
from support.printer import to_ir

MAX_BYTES = 4096
CHECKSUM_BYTES = 48


def ir_seeds():
    """Each function of the lit tests and examples, and some random graphs."""
    folders = SOURCE_DIR / "test", SOURCE_DIR / "examples"
    for path in sorted(path for x in folders for path in x.rglob("*.mlir")):
        for part in path.read_text(errors="replace").split("// -----"):
            part = re.sub(r"^\s*(//.*)?\n", "", part, flags=re.MULTILINE)
            aliases, *functions = re.split(
                r"^(?=func\.func @)", part, flags=re.MULTILINE
            )
            for function in functions or [""]:
                yield (aliases + function).encode()
    for seed in range(60):
        yield to_ir(Case(seed, exact=seed % 2 == 0).graph).encode()


def npy_seeds():
    def saved(array, version=None):
        stream = io.BytesIO()
        np.lib.format.write_array(stream, array, version)
        return stream.getvalue()

    matrix = np.arange(6).reshape(2, 3)
    yield from (saved(matrix.astype(dtype)) for dtype in dtypes.ALL)
    yield from (saved(matrix, (major, 0)) for major in (2, 3))
    yield from map(saved, (matrix.T, matrix[:0], matrix.astype(">f4"), np.array(1.0)))


def cache_seeds():
    """What a run of each example leaves in the cache."""
    with tempfile.TemporaryDirectory() as folder:
        for example in "softmax", "layer_norm":
            subprocess.run(
                [BUILD_DIR / "bin/mgb-run", SOURCE_DIR / f"examples/{example}.mlir"],
                env=os.environ | {"MGB_CACHE_DIR": folder},
                stdout=subprocess.DEVNULL,
                check=True,
            )
        for path in Path(folder).glob("llvmcache-*"):
            yield path.read_bytes()
            yield path.read_bytes()[CHECKSUM_BYTES:]


def plugin_seeds():
    """Attributes for the plugins of test/unit/TensorRT/plugins.mlir."""

    def stored(fields):
        data = b"MGBT" + struct.pack("<II", 1, len(fields))
        for name, values in fields.items():
            code = {"i": 0, "f": 2}[values.dtype.kind]
            data += struct.pack("<I", len(name)) + name.encode()
            data += struct.pack("<BBI", code, 8 * values.itemsize, values.size)
            data += values.tobytes()
        return data

    yield stored({})
    yield stored({"scale": np.float64(0.5), "offsets": np.float32([1, -2, 3])})
    yield stored({"offsets": np.int32([1, 2])})
    yield stored({"copies": np.int64(2)})
    yield stored({'a", 0}; // b': np.int8([1, 2, 3])})


SEEDS = {"ir": ir_seeds, "npy": npy_seeds, "cache": cache_seeds, "plugin": plugin_seeds}


def fuzz(name, seconds, flags):
    """Returns whether it found nothing. The corpus grows from run to run."""
    folder = BUILD_DIR / "fuzz" / name
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for i, seed in enumerate(SEEDS[name]()):
        if len(seed) <= MAX_BYTES:
            (corpus / f"seed-{i}").write_bytes(seed)

    command = [
        BUILD_DIR / f"bin/mgb-fuzz-{name}",
        corpus,
        f"-artifact_prefix={folder}/",
    ]
    command += f"-max_total_time={seconds}", f"-max_len={MAX_BYTES}", "-timeout=30"
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"MGB_CACHE_DIR": cache}
        return subprocess.run([*command, *flags], env=environment).returncode == 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other flags go to libFuzzer.", allow_abbrev=False
    )
    parser.add_argument("--fuzzers", nargs="+", choices=SEEDS, default=SEEDS)
    parser.add_argument("--seconds", type=int, default=300, help="for each fuzzer")
    options, flags = parser.parse_known_args()
    failed = [x for x in options.fuzzers if not fuzz(x, options.seconds, flags)]
    return f"These found a fault: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())
