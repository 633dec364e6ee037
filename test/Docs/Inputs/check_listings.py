"""Runs the command of each ```console block, and finds its listing in the output.

Layout does not count, and `...` matches anything.
"""

import re
import subprocess
import sys
from pathlib import Path

page, folder = map(Path, sys.argv[1:])
blocks = re.findall(r"```console\n\$ (.*?)\n(.*?)```", page.read_text("utf-8"), re.S)
assert blocks, f"{page} has no listings"

for command, listing in blocks:
    output = subprocess.check_output(command.split(), cwd=folder, text=True)
    rest = " ".join(output.split())
    pieces = map(str.strip, " ".join(listing.split()).split("..."))
    for piece in filter(None, pieces):
        _, found, rest = rest.partition(piece)
        if not found:
            sys.exit(f"`{command}` does not print `{piece}`:\n{output}")
