"""Includes point one way: down the list of folders in lib/CMakeLists.txt."""

import re

from support.build import SOURCE_DIR

FOLDERS = re.findall(
    r"add_subdirectory\((\w+)\)", (SOURCE_DIR / "lib/CMakeLists.txt").read_text()
)


def includes():
    """A file, its path within lib or include/Mgb, and a name that it includes."""
    for root in SOURCE_DIR / "lib", SOURCE_DIR / "include/Mgb":
        for file in root.rglob("*"):
            if file.suffix in {".cpp", ".h", ".td"}:
                names = re.findall(r'^#?include ["<](.*)[">]', file.read_text(), re.M)
                for name in names:
                    yield str(file), file.relative_to(root).parts, name


INCLUDES = list(includes())


def test_a_folder_uses_only_earlier_ones():
    assert not [
        (file, name)
        for file, parts, name in INCLUDES
        if name.startswith("Mgb/")
        and FOLDERS.index(name.split("/")[1]) > FOLDERS.index(parts[0])
    ]


def test_private_headers_stay_private():
    """What two folders share lies in their parent, or in include/Mgb."""
    assert not [
        (file, name)
        for file, parts, name in INCLUDES
        if name.startswith("../") and (name.count("/") > 1 or len(parts) == 2)
    ]


def test_the_runtime_needs_no_llvm():
    assert not [
        (file, name)
        for file, parts, name in INCLUDES
        if parts[0] == "Runtime" and name.startswith(("llvm", "mlir"))
    ]


def test_the_architecture_page_lists_the_folders():
    page = (SOURCE_DIR / "docs/architecture.md").read_text()
    table = page.partition("## Folders")[2].partition("##")[0]
    assert re.findall(r"^\| `(\w+)`", table, re.M) == FOLDERS
