"""The documentation's examples run, and what it names exists.

test/Docs checks the `mlir` and `console` blocks, and the generated pages.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support.build import BUILD_DIR, IS_SANITIZED, SOURCE_DIR
from support.devices import require_cuda_wheels, require_opencl

PAGES = {
    str(path.relative_to(SOURCE_DIR)): path.read_text("utf-8")
    for path in sorted([*SOURCE_DIR.glob("*.md"), *SOURCE_DIR.glob("docs/*.md")])
}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.S | re.M)


def blocks(page, language):
    return [code for name, code in BLOCK.findall(PAGES[page]) if name == language]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def read(*paths):
    return "\n".join((SOURCE_DIR / path).read_text("utf-8") for path in paths)


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A working folder like a built checkout, with the files that pages assume."""
    (tmp_path / "build").symlink_to(BUILD_DIR)
    for name in "examples", "include":
        (tmp_path / name).symlink_to(SOURCE_DIR / name)
    np.save(tmp_path / "logits.npy", np.ones((2, 3), np.float32))
    shutil.copy(SOURCE_DIR / "examples/softmax.mlir", tmp_path / "model.mlir")
    (tmp_path / "script.mlir").write_text(blocks("docs/mixing.md", "mlir")[-1])
    (tmp_path / "scale.mlir").write_text(blocks("docs/tensorrt.md", "mlir")[0])

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD_DIR / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", f"{BUILD_DIR}/python:{SOURCE_DIR}/test/python")
    return tmp_path


def run(command):
    """In bash, after skipping the test if the command lacks its device."""
    environment = dict(os.environ)
    if "sm_" in command:
        environment["CUDA_HOME"] = str(require_cuda_wheels())
    if "opencl" in command:
        require_opencl()
        if IS_SANITIZED:
            pytest.skip("mgb-run cannot load OpenCL")
    bash = ["bash", "-o", "pipefail", "-c", command]
    result = subprocess.run(bash, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, f"{command}\n{result.stderr}"


# Commands that build, install, test or time mgb itself, or that need another build.
TASK = re.compile(r"\b(c?make|micromamba|ctest|lit|pip|git) |\.venv|scripts/|^build-")


REFUSED_BY_A_PASS = """
mgb.extern @missing(f32) -> f32
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = mgb.call @missing(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}"""


def commands(page):
    lines = re.sub(r"\\\n|(?<=\|)\n", " ", "".join(blocks(page, "sh"))).splitlines()
    return [line for line in lines if line and not TASK.search(line)]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands(page, checkout):
    for command in commands(page):
        if "crash-reproducer" in command:
            (checkout / "model.mlir").write_text(REFUSED_BY_A_PASS)
        if "reproducer" in command:
            command = f"({command} || true) 2>&1 | grep 'error: .*no implementation'"
        run(command.replace(" --benchmark", ""))  # test_mgb_run.py times one.


# What a page's Python assumes, and a use of what it defines. `...` is the page's.
PYTHON_CONTEXTS = {
    "docs/external.md": """
...
np.testing.assert_allclose(f(np.array([0, 1.2024128])), [3, 6])  # J0's first zero.
""",
    "docs/gradients.md": """
...
params = {"w": np.ones((3, 2)), "b": np.zeros(2)}
data = np.ones((4, 3)), np.zeros((4, 2))
assert step(params, *data, 0.1) > step(params, *data, 0.1)
""",
    "docs/numpy.md": """
import mgb, numpy as np
...
expected = relax.__wrapped__(np.arange(9.0), 2)
np.testing.assert_allclose(relax(np.arange(9.0), 2), expected)
""",
    "docs/onnx.md": """
import numpy as np, onnx.parser
onnx.save(onnx.parser.parse_model('''<ir_version: 10, opset_import: ["": 21]>
  block (float[rows, width] x) => (float[rows, width] y) { y = Softmax(x) }'''),
  "block.onnx")
x = np.ones((2, 768), np.float32)
...
np.testing.assert_allclose(y, x / 768, rtol=1e-6)
assert "?x768xf32" in text
""",
    "docs/python.md": """
import numpy as np
x = np.ones(8, np.float32)
...
""",
    "docs/pytorch.md": """
import torch, mgb.torch
if "mgb" not in torch.compiler.list_backends():  # A wheel has an entry point.
    torch._dynamo.register_backend(mgb.torch.backend, "mgb")
model, x = torch.nn.LayerNorm(8), torch.randn(4, 8)
...
assert model.weight.grad is not None
""",
    "docs/tensorrt.md": """
import pathlib, subprocess, sys, unittest.mock
subprocess.check_call(
    "mgb-translate --mgb-to-tensorrt --output-dir=plugins scale.mlir".split())
pathlib.Path("plugins/libmgb_plugins.so").touch()
sys.modules["tensorrt"] = network = x = unittest.mock.Mock()
...
assert layer is network.add_plugin_v3.return_value
""",
    "docs/testing.md": """
import numpy as np
from support import samples
from support.capi import Path
from support.dtypes import f32
from support.extents import Symbol
from support.graph import Graph
from support.running import check, compile_graph
...
test_centering(Path.FUSED_VECTOR, np.random.default_rng(0))
""",
}


def python_page(page):
    needs_torch = "import torch" in "".join(blocks(page, "python"))
    return pytest.param(page, marks=[pytest.mark.frameworks] * needs_torch)


@pytest.mark.parametrize("page", [python_page(x) for x in pages_with("python")])
def test_python(page, checkout):
    code = re.sub(r'.*device="cuda".*', "", "".join(blocks(page, "python")))
    if "opencl" in code:
        require_opencl()
    context = PYTHON_CONTEXTS.get(page, "\n...\n")
    Path("page.py").write_text(context.replace("\n...\n", f"\n{code}\n"))
    subprocess.run([sys.executable, "page.py"], check=True)


C_CONTEXT = """
#include "Mgb/CAPI/External.h"
#include "Mgb/Runtime/PreparedCall.h"
#include "softmax.h"
#include <stdio.h>
#include <stdlib.h>

int fail(const char *message) { return fputs(message, stderr), 1; }
float my_ramp(float x) { return x > 0 ? x : 0; }

int main(void) {
  float nextInput[2] = {1, 1}, nextResult[2];
  DLTensor input = {nextInput, {kDLCPU}, 2, {kDLFloat, 32, 1}, (int64_t[]){1, 2}};
  ...
  return code != MGB_OK || nextResult[1] != 0.5;
}
"""


def test_c(checkout):
    pages = ["docs/runtime.md", "docs/external.md"]
    assert set(pages) == set(pages_with("c"))
    code = "".join(block for page in pages for block in blocks(page, "c"))
    Path("main.c").write_text(C_CONTEXT.replace("...", code))
    run("mgb-translate --mgb-to-object model.mlir -o softmax.o")
    run("mgb-translate --mgb-to-header model.mlir -o softmax.h")
    run(
        "cc -Werror -Iinclude main.c softmax.o"
        " -Lbuild/lib -lMgbCAPI -lMgbRuntime -Wl,-rpath,build/lib && ./a.out"
    )


def test_cmake_and_cpp_quote_projects_that_are_built():
    """test/Package builds these."""
    projects = read(
        "examples/compiler/CMakeLists.txt",
        "examples/compiler/nn-opt.cpp",
        "test/Package/Inputs/c-api/CMakeLists.txt",
    )
    for page in PAGES:
        code = "".join(blocks(page, "cmake") + blocks(page, "cpp"))
        assert not [line for line in code.splitlines() if line not in projects], page


def test_json():
    for page in PAGES:
        for code in blocks(page, "json"):
            json.loads(code)


def anchors(text):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.M)
    return {re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    path = SOURCE_DIR / page
    path = path.parent / name if name else path
    return path.exists() and (not anchor or anchor in anchors(read(path)))


def mentions(pattern):
    return {
        (page, x) for page, text in PAGES.items() for x in re.findall(pattern, text)
    }


def test_links():
    links = mentions(r"\[[^][]+\]\((?!https?:)([\w./#-]+)\)")
    assert not [link for link in links if not leads_somewhere(*link)]


def test_paths():
    folders = "benchmarks|cmake|docs|examples|include|lib|python|scripts|test|utils"
    paths = mentions(rf"[` ]((?:{folders})/[\w/-]*\.\w+)")
    assert not [(page, x) for page, x in paths if not (SOURCE_DIR / x).exists()]


def test_make_targets():
    targets = " ".join(re.findall(r"^(\w[\w -]*):", read("Makefile"), re.M)).split()
    named = mentions(r"`make ([a-z][\w-]+)")
    for page in PAGES:
        script = "".join(blocks(page, "sh"))
        named |= {(page, x) for x in re.findall(r"\bmake ([\w-]+)", script)}
    assert not [(page, x) for page, x in named if x not in targets]


def test_flags():
    tools = [BUILD_DIR / "bin" / name for name in ("mgb-opt", "mgb-translate")]
    usage = "".join(subprocess.check_output([x, "--help"], text=True) for x in tools)
    flag = r"--mgb-[a-z-]*[a-z]"
    known = set(re.findall(flag, usage))
    assert not [(page, x) for page, x in mentions(flag) if x not in known]


def test_variables_and_constants():
    name = r"\bMGB_[A-Z0-9_]*[A-Z0-9]\b"
    roots = "include", "lib", "python", "test", "cmake", "scripts", "benchmarks", ".ci"
    search = ["grep", "-rhoIE", name, "CMakeLists.txt", "Makefile", *roots]
    known = subprocess.check_output(search, cwd=SOURCE_DIR, text=True).split()
    assert not [(page, x) for page, x in mentions(name) if x not in known]
