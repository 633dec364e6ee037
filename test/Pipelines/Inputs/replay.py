"""Prints each of mgb's passes and pipelines as a reproducer would, and runs that."""

import re
import subprocess
import sys


def opt(*flags):
    command = ["mgb-opt", sys.argv[1], *flags]
    return subprocess.run(command, capture_output=True, text=True)


for flag in re.findall(r"^ {6}(--mgb-\S+)", opt("--help").stdout, re.MULTILINE):
    direct = opt(flag, "--dump-pass-pipeline")
    text = re.search(r"^builtin\.module\(.*?^\)", direct.stderr, re.M | re.S)[0]
    replay = opt(f"--pass-pipeline={text}", "--dump-pass-pipeline")
    assert (replay.stdout, replay.stderr) == (direct.stdout, direct.stderr), flag
    print(flag, "fails alike" if direct.returncode else "replays")
