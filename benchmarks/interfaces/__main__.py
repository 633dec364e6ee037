import os
import tempfile
from pathlib import Path

from .callers import INTERFACES, Case
from .features import FEATURES, make_arguments

SHAPES = [(7, 77), (2501, 1777)]


def report(shape: tuple[int, int], scratch: Path) -> None:
    print(f"\nMicroseconds on {shape[0]:,} x {shape[1]:,}\n")
    for number, (name, feature) in enumerate(FEATURES.items()):
        # The loader reuses a library whose path it has seen.
        folder = Path(tempfile.mkdtemp(dir=scratch))
        case = Case(feature, make_arguments(*shape), folder)
        times = {k: v for interface in INTERFACES for k, v in interface(case).items()}
        if number == 0:
            print("| Feature |", " | ".join(times), "|")
            print("|---|" + "--:|" * len(times))
        cells = (f"{x:,.{2 if x < 10 else 0}f}" for x in times.values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


with tempfile.TemporaryDirectory() as scratch:
    os.environ["MGB_CACHE_DIR"] = ""
    for shape in SHAPES:
        report(shape, Path(scratch))
