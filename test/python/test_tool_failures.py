"""A full disk, a lack of memory and Ctrl-C leave files and processes usable."""

import functools
import os
import resource
import signal
import subprocess
import time

import pytest

from support import capi
from support.build import BUILD_DIR, IS_SANITIZED
from support.caching import check_scale, scale_ir
from support.children import DEADLINE_SECONDS, in_new_process

WRITERS = {
    "mgb-opt": ["-o", "old"],
    "mgb-translate": ["--mgb-to-header", "-o", "old"],
    "mgb-run": ["--output=old"],
}
each_tool = pytest.mark.parametrize("tool", WRITERS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "f.mlir").write_text(scale_ir(2))
    (tmp_path / "old").write_text("old")
    return tmp_path


def run(tool, *arguments, limit=None, **options):
    def set_limit():
        if limit:
            resource.setrlimit(limit[0], (limit[1], limit[1]))

    command = [BUILD_DIR / "bin" / tool, *arguments]
    return subprocess.run(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=set_limit, **options
    )


def assert_untouched(folder, *others):
    assert {file.name for file in folder.iterdir()} == {"f.mlir", "old", *others}
    assert (folder / "old").read_text() == "old"


@each_tool
def test_a_full_disk_spares_the_old_file(tool, folder):
    result = run(tool, "f.mlir", *WRITERS[tool], limit=(resource.RLIMIT_FSIZE, 10))
    assert result.stderr == f"{tool}: error: cannot write 'old': File too large\n"
    assert result.returncode == 1
    assert_untouched(folder)


@each_tool
def test_a_full_disk_behind_standard_output(tool):
    flags = ["--mgb-to-header"] if tool == "mgb-translate" else []
    with open("out", "w") as out:
        limit = resource.RLIMIT_FSIZE, 10
        result = run(tool, "f.mlir", *flags, limit=limit, stdout=out)
    assert result.returncode == 1
    assert result.stderr.endswith("File too large\n")


@each_tool
def test_a_link_is_written_through(tool, folder):
    (folder / "old").rename("real")
    (folder / "old").symlink_to("real")
    assert run(tool, "f.mlir", *WRITERS[tool]).returncode == 0
    assert (folder / "old").is_symlink()
    assert (folder / "real").read_bytes() != b"old"


def test_ctrl_c_removes_unfinished_files(folder):
    (folder / "f.mlir").write_text(
        "func.func @f(%x: f32) -> (f32, f32) { return %x, %x : f32, f32 }"
    )
    # The tool waits for a reader of the pipe, with its other output half done.
    os.mkfifo("pipe")
    command = [BUILD_DIR / "bin/mgb-run", "f.mlir", "--output=old", "--output=pipe"]
    # A background job of a script inherits an ignored SIGINT.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=heed) as child:
        while child.poll() is None and not any(
            file.stat().st_size for file in folder.glob(".mgb-*")
        ):
            time.sleep(0.01)
        child.send_signal(signal.SIGINT)
        assert child.wait(DEADLINE_SECONDS) == -signal.SIGINT
    assert_untouched(folder, "pipe")


needs_address_limits = pytest.mark.skipif(
    IS_SANITIZED,
    reason="a sanitizer reserves terabytes of addresses",
)


@needs_address_limits
def test_a_tool_that_runs_out_of_memory_says_so(folder):
    (folder / "f.mlir").write_text("""
    func.func @f() -> tensor<250000000xf64> {
      %0 = arith.constant dense<1.0> : tensor<250000000xf64>
      return %0 : tensor<250000000xf64>
    }""")
    flags = ["f.mlir", "--mgb-to-object", "-o", "old"]
    result = run("mgb-translate", *flags, limit=(resource.RLIMIT_AS, 1 << 30))
    assert result.stderr == "mgb-translate: error: out of memory\n"
    assert result.returncode == 1
    assert_untouched(folder)


def compile_with_little_memory():
    check_scale(1)
    with open("/proc/self/statm") as pages:
        used = int(pages.read().split()[0]) * resource.getpagesize()
    usual = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + (1 << 20), usual[1]))
    check_scale(1)
    with pytest.raises(capi.CompileError, match="MiB that a compile needs"):
        check_scale(12345)
    resource.setrlimit(resource.RLIMIT_AS, usual)
    check_scale(12345)


@needs_address_limits
def test_a_compile_with_no_room_fails_and_can_be_repeated():
    in_new_process(compile_with_little_memory)


def test_dev_stdout_spares_the_log_behind_it(folder):
    with open("old", "a") as log:
        run("mgb-opt", "f.mlir", "-o", "/dev/stdout", stdout=log, check=True)
    assert (folder / "old").read_text().startswith("oldmodule")
