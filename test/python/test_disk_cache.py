"""The disk cache saves compiles, and nothing that befalls it changes a result."""

import multiprocessing
import os
import resource
import signal
import stat

import numpy as np
import pytest

from support import capi
from support.caching import check_scale, counting
from support.children import exit_code, in_new_process, start_fork


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "parent" / "cache"
    monkeypatch.setenv("MGB_CACHE_DIR", str(folder))
    capi.clear_cache()
    return folder


def entries(folder):
    return sorted(folder.glob("llvmcache-*"))


def outcome(factor=2, **options):
    """Where code comes from when it is not in memory."""
    capi.clear_cache()
    with counting() as counts:
        check_scale(factor, **options)
    return {(1, 0): "compiled", (0, 1): "disk"}[counts.compiles, counts.disk_hits]


def test_another_process_finds_the_code():
    assert outcome() == "compiled"
    assert in_new_process(outcome) == "disk"


def test_an_equal_expression_finds_the_code_and_keeps_its_own_words():
    source = """func.func @{}(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {{
      %0 = mgb.Elemwise add %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
          loc("a.py":{}:1)
      return %0 : tensor<?xf32>
    }}"""
    with counting() as counts:
        for name, line in ("one", 1), ("two", 2), ("one", 1), ("two", 2):
            capi.clear_cache()
            with pytest.raises(capi.CallError, match=f"@{name}: .* at a.py:{line}:1 "):
                capi.Executable(source.format(name, line))(
                    np.ones(2, np.float32), np.ones(3, np.float32)
                )
    assert (counts.compiles, counts.disk_hits) == (1, 3)


def test_code_for_another_target_is_a_miss():
    assert outcome(target="x86-64-v2") == "compiled"
    assert outcome() == "compiled"
    assert outcome(target="x86-64-v2") == "disk"


def test_only_the_owner_has_access(folder):
    previous = os.umask(0)
    try:
        outcome()
    finally:
        os.umask(previous)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in entries(folder)} == {0o600}


def flip_a_bit(file):
    contents = bytearray(file.read_bytes())
    contents[len(contents) // 2] ^= 1
    file.write_bytes(contents)


def replace_by_a_pipe(file):
    file.unlink()
    os.mkfifo(file)


DAMAGE = {
    "flipped": flip_a_bit,
    "cut": lambda file: os.truncate(file, file.stat().st_size - 1),
    "emptied": lambda file: os.truncate(file, 0),
    "huge": lambda file: os.truncate(file, 1 << 40),
    "writable by others": lambda file: file.chmod(0o666),
    "pipe": replace_by_a_pipe,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_a_miss_and_is_replaced(folder, damage):
    outcome()
    for file in entries(folder):
        DAMAGE[damage](file)
    assert [outcome(), outcome()] == ["compiled", "disk"]


def test_an_entry_under_another_name_is_a_miss(folder):
    outcome(2)
    outcome(3)
    files = entries(folder)
    contents = [file.read_bytes() for file in files]
    for file, another in zip(files, contents[1:] + contents[:1], strict=True):
        file.write_bytes(another)
    assert [outcome(2), outcome(3)] == ["compiled", "compiled"]


def test_a_folder_that_cannot_be_made_is_a_miss(folder):
    folder.parent.write_text("a file")
    assert [outcome(), outcome()] == ["compiled", "compiled"]


def outcomes_when_writes_fail():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
    return [outcome(), outcome()]


def test_a_full_disk_is_a_miss_and_leaves_nothing(folder):
    assert in_new_process(outcomes_when_writes_fail) == ["compiled", "compiled"]
    assert entries(folder) == []


def die_in_a_write():
    """The kernel kills a process that writes past this limit."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    outcome()


def test_a_kill_in_a_write_is_a_miss_and_its_remains_are_pruned(folder, monkeypatch):
    assert exit_code(start_fork(die_in_a_write)) == -signal.SIGXFSZ
    (remains,) = folder.glob("llvmcache-*.*")
    assert [outcome(), outcome()] == ["compiled", "disk"]
    os.utime(remains, (0, 0))
    monkeypatch.setenv("MGB_DISK_CACHE_BYTES", str(16 << 10))
    outcome(3)
    assert not remains.exists()


def test_the_folder_is_bounded_and_keeps_other_files(folder, monkeypatch):
    limit = 64 << 10
    monkeypatch.setenv("MGB_DISK_CACHE_BYTES", str(limit))
    folder.mkdir(parents=True)
    (folder / "notes.txt").write_text("mine")
    for factor in range(20):
        outcome(factor)
        assert 0 < sum(file.stat().st_size for file in entries(folder)) <= limit
    assert len(entries(folder)) <= limit // 4096
    assert (folder / "notes.txt").read_text() == "mine"


def test_the_default_is_the_users_cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "xdg"))
    monkeypatch.delenv("MGB_CACHE_DIR")
    outcome()
    assert entries(tmp_path / "xdg" / "mgb")
    monkeypatch.delenv("XDG_CACHE_HOME")
    outcome()
    assert entries(tmp_path / ".cache" / "mgb")


def test_an_empty_name_turns_it_off(monkeypatch):
    monkeypatch.setenv("MGB_CACHE_DIR", "")
    assert [outcome(), outcome()] == ["compiled", "compiled"]


def fill_from_processes(count):
    barrier = multiprocessing.get_context("fork").Barrier(count)

    def fill(number):
        barrier.wait()
        for factor in number % 3, (number + 1) % 3:
            check_scale(factor)

    return list(map(exit_code, [start_fork(fill, n) for n in range(count)]))


def test_sixteen_processes_fill_one_folder(folder):
    assert in_new_process(fill_from_processes, 16) == [0] * 16
    assert [outcome(factor) for factor in range(3)] == ["disk"] * 3
    assert len(entries(folder)) == 6, "one for each source, and one for its code"
