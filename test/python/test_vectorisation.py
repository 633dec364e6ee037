"""No primitive mode or cast computes lane by lane, unless the target forces it."""

import re
import subprocess

import pytest

from support import dtypes
from support.build import BUILD_DIR
from support.dtypes import FLOATS, INTS
from support.graph import Graph, elemwise
from support.modes import MODES
from support.printer import to_ir

DIVISIONS = "floor_div|mod|trunc_div|trunc_mod"

# Arithmetic on one lane. Short static loops need none of it for their indices.
X86_SCALAR = r"i?div[bwlq]|i?mul[xlq]+|v(?!p|mov|broadcast)\w+s[sd]q?|vcvtt?s[sd]2\w+"
NEON_SCALAR = r"[su]div|[su]mulh|(mul|msub) [wx]|(f(?!mov)\w+|[su]cvtf) [hsdwx]\d+"

# For each target, the cases that it has no vector instructions for.
CASES_WITHOUT_INSTRUCTIONS = {
    "x86-64-v4": r"rmulh_u?int64",
    "x86-64-v3": rf"(rmulh|({DIVISIONS})_by_7|cast_\w*float\d+)_u?int64"
    r"|cast_u?int64_\w*float(16|32)",
    "aarch64": rf"(mul|rmulh|(pow|{DIVISIONS})(_by_7)?)_u?int64"
    r"|cast_u?int64_(bfloat16|float16|float32)",
}

# C's functions serve a rare branch of these.
CALLS = r"Sleef_\w+|mgb\w+|fmodf?|powf?"


def functions():
    def define(name, types, function):
        graph = Graph()
        graph.returns(function(*(graph.argument(dtype, 64) for dtype in types)))
        return to_ir(graph).replace("@main", f"@{name}")

    for name, mode in MODES.items():
        for dtype in mode.types if not mode.decomposition and name != "select" else ():
            types = [dtype] * mode.arity
            yield define(f"{name}_{dtype}", types, lambda *x, m=name: elemwise(m, *x))
            if dtype in INTS and re.fullmatch(f"pow|{DIVISIONS}", name):
                label = f"{name}_by_7_{dtype}"
                yield define(label, [dtype], lambda x, m=name: elemwise(m, x, 7))
    for source in dtypes.ALL:
        for to in dtypes.ALL if source in FLOATS else FLOATS:
            yield define(f"cast_{source}_{to}", [source], lambda x, t=to: x.astype(t))


def assembly_by_function(target):
    code = "\n".join(functions())
    for command in (
        [BUILD_DIR / "bin/mgb-translate", "--mgb-to-llvmir", f"--target={target}"],
        ["llc-22", "--asm-verbose=false"],
    ):
        code = subprocess.check_output(command, input=code, text=True)
    kernels = r"^(?:mgb\.run\.(\w+)|(\w+)\.[\w.]+):$(.*?)^\.Lfunc_end"
    for entry, kernel, body in re.findall(kernels, code, re.MULTILINE | re.DOTALL):
        yield entry or kernel, body.replace("\t", " ")


@pytest.mark.parametrize("target", CASES_WITHOUT_INSTRUCTIONS)
def test_every_primitive_is_vectorised(target):
    scalar = NEON_SCALAR if target == "aarch64" else X86_SCALAR
    library_call = rf"(callq|bl) (?!({CALLS})\b)[a-z_]+"
    names, scalarised = set(), {}
    for name, body in assembly_by_function(target):
        names.add(name)
        if found := re.search(rf"^ ({scalar}|{library_call})\b", body, re.MULTILINE):
            scalarised[name] = found[1]
    assert len(names) > 500
    excused = CASES_WITHOUT_INSTRUCTIONS[target]
    assert not {n: op for n, op in scalarised.items() if not re.fullmatch(excused, n)}
