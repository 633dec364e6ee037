"""Makes docs/passes.md from mlir-tblgen's pages on the passes.

Pipelines are not in TableGen, so mgb-opt is asked for those.
"""

import re
import subprocess
import sys
from pathlib import Path

INTRODUCTION = """\
<!-- Generated from include/Mgb/*/Passes.td and mgb-opt by the mgb-docs target. -->

# Passes and pipelines

Each is a flag of `mgb-opt`, and a name in `--pass-pipeline`. Options follow the
name: `--mgb-cpu-pipeline='target=x86-64-v3 fuse=false'`.

## Pipelines

A pipeline runs the stages that it needs, and those leave alone what has been
through them already. So each takes any earlier form of a module.
"""


def run(*command: str) -> str:
    return subprocess.run(
        command,
        input="",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=True,
    ).stdout


def tabulate_options(lines: str) -> str:
    options = re.findall(r"^ *-+([\w-]+)\S* +[:-] +(.*)$", lines, re.MULTILINE)
    rows = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in options)
    return f"| Option | Meaning |\n|---|---|\n{rows}" if rows else ""


def describe_pipelines(tool: str) -> list[str]:
    listing = run(tool, "--help").partition("Pass Pipelines:")[2]
    sections = []
    for name, summary, options in re.findall(
        r"^ {6}--(mgb-\S+) +- +(.*)\n((?: {8}.*\n)*)", listing, re.MULTILINE
    ):
        passes = re.findall(
            r"^ +([a-z-]+)(?:[{,]|$)",
            run(tool, f"--{name}", "--dump-pass-pipeline", "-o", "/dev/null"),
            re.MULTILINE,
        )
        links = (f"[`{p}`](#--{p})" if "mgb" in p else f"`{p}`" for p in passes)
        steps = ",\n".join(links)
        sections += [f"### `--{name}`", f"_{summary}_", f"Runs {steps}."]
        sections.append(tabulate_options(options))
    return sections


def describe_passes(pages: list[str]) -> list[str]:
    text = "".join(Path(page).read_text("utf-8") for page in pages)
    text = re.sub(r"<!--.*?-->", "", text)
    text = re.sub(
        r"#### Options\s+```(.*?)```",
        lambda options: tabulate_options(options[1]),
        text,
        flags=re.DOTALL,
    )
    return sorted(f"### `--{section}" for section in text.split("### `-")[1:])


if __name__ == "__main__":
    tool, *pages, destination = sys.argv[1:]
    parts = [INTRODUCTION, *describe_pipelines(tool), "## Passes"]
    page = "\n\n".join(parts + describe_passes(pages))
    Path(destination).write_text(
        re.sub(r"\n{3,}", "\n\n", page).strip() + "\n", "utf-8"
    )
