"""Turns mlir-tblgen's page on the dialect into docs/dialect.md.

Upstream writes for a Hugo site and for C++ programmers. This keeps what a writer
of IR needs, in plain Markdown.
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path

NOTICE = "<!-- Generated from include/Mgb/Dialect/*.td by the mgb-docs target. -->"

# Applied in order. `^` matches at each line, and `.` matches a newline too.
REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"\A.*?^_[^\n]*_$", f"{NOTICE}\n\n# The mgb dialect"),
    # The ops' descriptions hold fuller tables of the modes.
    (r"^## Enums$.*", ""),
    # The examples show the syntax, and the descriptions an attribute's fields.
    (r"^Syntax:\n\n```$.*?^```$", ""),
    (r"^#### Parameters:\n\n(\|[^\n]*\n)+", ""),
    (r"^(Traits|Interfaces|Effects): [^\n]*$", ""),
    (r"^(### `mgb\.\w+`) \([\w:]+\)$", r"\1"),
    (r"^### (\w+)Attr$", lambda name: f"### `#mgb.{name[1].lower()}`"),
    # The introduction lists the element types once.
    (r" of f16, [^|]*? to ui64( values)?", ""),
    (r"variadic of ([^|]*) \|", r"\1, any number |"),
    (r" attribute</td>", "</td>"),
]

ATTRIBUTE_ROW = r"^<tr><td><code>(\w+)</code></td><td>.*?</td><td>(.*?)</td></tr>$"
VALUE_ROW = r"^\| `(\w+)` \| (.*) \|$"
FIELD_TABLE = r"^#### (Attribute|Operand|Result)s:\n\n((?:[<|].*\n)+)"


def merge_field_tables(section: str) -> str:
    """Ends an op's section with one table of attributes, operands and results."""
    rows = [
        f"| `{name}` | {kind.lower()} | {description} |\n"
        for kind, table in re.findall(FIELD_TABLE, section, re.MULTILINE)
        for name, description in re.findall(
            ATTRIBUTE_ROW if kind == "Attribute" else VALUE_ROW, table, re.MULTILINE
        )
    ]
    if not rows:
        return section
    prose = re.sub(FIELD_TABLE, "", section, flags=re.MULTILINE)
    return f"{prose}\n| Name | Kind | Type |\n|---|---|---|\n{''.join(rows)}\n"


def list_contents(page: str) -> str:
    rows = [
        f"| [`{name}`](#{re.sub(r'[#.]', '', name).lower()}) | {summary} |\n"
        for name, summary in re.findall(r"^### `(.*)`\n+_(.*)_$", page, re.MULTILINE)
    ]
    return f"| Name | Summary |\n|---|---|\n{''.join(rows)}"


def make_reference(page: str) -> str:
    for pattern, replacement in REWRITES:
        page = re.sub(pattern, replacement, page, flags=re.MULTILINE | re.DOTALL)
    sections = re.split(r"^(?=###? )", page, flags=re.MULTILINE)
    page = "".join(map(merge_field_tables, sections))
    page = page.replace("[TOC]", list_contents(page))
    return re.sub(r"\n{3,}", "\n\n", page).strip() + "\n"


if __name__ == "__main__":
    source, destination = map(Path, sys.argv[1:])
    destination.write_text(make_reference(source.read_text("utf-8")), "utf-8")
