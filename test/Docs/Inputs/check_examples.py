"""Runs mgb-opt on the ```mlir blocks of the pages in the given folders."""

import re
import subprocess
import sys
from pathlib import Path


def keep_examples(page):
    """Blanks all else, so that each example keeps its line numbers."""
    in_example = False
    for line in page.splitlines():
        if re.match(r"\s*```", line):
            in_example = line.strip() == "```mlir"
            yield "// -----" if in_example else ""
        else:
            yield line if in_example else ""


def check(path):
    result = subprocess.run(
        ["mgb-opt", "--split-input-file"],
        input="\n".join(keep_examples(path.read_text("utf-8"))),
        capture_output=True,
        encoding="utf-8",
    )
    sys.stderr.write(result.stderr.replace("<stdin>", str(path)))
    return result.returncode == 0


pages = [page for folder in sys.argv[1:] for page in Path(folder).glob("*.md")]
failures = [page for page in pages if not check(page)]
sys.exit(1 if failures or not pages else 0)
