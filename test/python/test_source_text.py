"""IR as people save it, through each tool and `mgb.compile`."""

import subprocess

import numpy as np
import pytest

import mgb
from support import capi
from support.build import BUILD_DIR
from support.caching import X, scale_ir

PLAIN = scale_ir(2) + "\n"
AS_SAVED = "\ufeff" + ("// größer, 大きい" + scale_ir(2)).replace("\n", "\r\n")


@pytest.mark.parametrize(
    "command", [["mgb-opt"], ["mgb-run"], ["mgb-translate", "--mgb-to-c"]], ids=str
)
def test_tools(command, tmp_path):
    def output(name, text):
        (tmp_path / name).write_bytes(text)
        arguments = [BUILD_DIR / "bin" / command[0], tmp_path / name, *command[1:]]
        return subprocess.run(arguments, capture_output=True, check=True).stdout

    expected = output("plain.mlir", PLAIN.encode())
    assert output('é 大"$(x).mlir', AS_SAVED.encode()) == expected
    assert output("latin.mlir", ("// größer" + PLAIN).encode("latin-1")) == expected


def test_compile():
    np.testing.assert_array_equal(mgb.compile(AS_SAVED)(X), 2 * X)


@pytest.mark.parametrize("padding", range(3))
def test_a_long_message_is_cut_between_characters(padding):
    with pytest.raises(mgb.CompileError, match="custom op 'oops' is unknown"):
        mgb.compile("oops //" + " " * padding + "大" * 1000)


def test_the_c_api_has_the_tools_limits():
    aliases = (f"#a{i + 1} = [#a{i}]" for i in range(2000))
    with pytest.raises(capi.CompileError, match="nesting through aliases is deeper"):
        capi.Executable("\n".join(["#a0 = 0", *aliases, PLAIN]))
