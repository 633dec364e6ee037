"""Which requests share code, and what happens to it among threads and forks."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from support import capi
from support.caching import X, check_scale, counting, scale_ir
from support.children import DEADLINE_SECONDS, exit_code, in_new_process, start_fork

MATRIX = "tensor<?x?xf32>"


@pytest.fixture(autouse=True)
def _memory_only(monkeypatch):
    monkeypatch.setenv("MGB_CACHE_DIR", "")
    capi.clear_cache()


def add_ir(name="add", value="sum", suffix=""):
    return f"""
func.func @{name}(%a: {MATRIX}, %b: {MATRIX}) -> {MATRIX} {{
  %{value} = mgb.Elemwise add %a, %b {suffix or f": ({MATRIX}, {MATRIX}) -> {MATRIX}"}
  return %{value} : {MATRIX}
}}"""


def located_add(name, location):
    return add_ir(name, suffix=f": ({MATRIX}, {MATRIX}) -> {MATRIX} loc({location})")


def ones(*shape):
    return np.ones(shape, np.float32)


def test_a_source_compiles_once():
    with counting() as counts:
        for _ in range(3):
            check_scale(2)
    assert (counts.compiles, counts.memory_hits, counts.disk_hits) == (1, 2, 0)
    assert (counts.expressions, counts.executables) == (1, 1)


def test_names_and_locations_do_not_matter():
    sources = [
        add_ir(),
        add_ir(name="plus", value="total"),
        add_ir(suffix=f'{{name = "n"}} : ({MATRIX}, {MATRIX}) -> {MATRIX}'),
        located_add("add", '"model.py":7:3'),
        f"// A comment.\nmodule @named {{ {add_ir()} }}",
    ]
    with counting() as counts:
        for source in sources:
            assert (capi.Executable(source)(ones(2, 3), ones(2, 3))[0] == 2).all()
    assert counts.compiles == 1


def test_shared_code_reports_each_source_in_its_own_words():
    expected = {
        located_add("one", '"a.py":1:2'): "@one: 'mgb.Elemwise' at a.py:1:2 requires",
        located_add("two", '"b.py":3:4'): "@two: 'mgb.Elemwise' at b.py:3:4 requires",
        located_add("six", "unknown"): "@six: 'mgb.Elemwise' requires",
    }
    with counting() as counts:
        for source, message in expected.items():
            with pytest.raises(capi.CallError, match=message):
                capi.Executable(source)(ones(2, 3), ones(2, 4))
    assert counts.compiles == 1


def test_what_is_computed_matters():
    sources = [
        scale_ir(0),
        scale_ir("-0"),
        scale_ir(0).replace("mul", "add"),
        scale_ir(0).replace("%x, %c", "%x, %x").replace(", f32)", ", tensor<?xf32>)"),
        scale_ir(0).replace("f32", "f64"),
        scale_ir(0).replace("?", "5"),
        f"module attributes {{mgb.fastmath}} {{ {scale_ir(0)} }}",
    ]
    with counting() as counts:
        for source in sources:
            capi.Executable(source)
    assert counts.compiles == len(sources)


def test_options_matter():
    with counting() as counts:
        for path in capi.Path:
            check_scale(2, path=path)
        check_scale(2, target="x86-64-v2")
    assert counts.compiles == 4


def test_one_source_holds_two_functions():
    source = scale_ir(2) + scale_ir(3).replace("@scale", "@triple")
    for name, factor in ("scale", 2), ("triple", 3):
        assert (capi.Executable(source, function=name)(X)[0] == X * factor).all()


def test_code_is_specialised_on_unit_extents_and_layout_alone():
    def count_compiles(a, b):
        with counting() as counts:
            [actual] = capi.Executable(add_ir(), examples=[a, b])(a, b)
        np.testing.assert_array_equal(actual, a + b)
        return counts.compiles

    for is_new, m, n in (1, 2, 3), (0, 40, 17):
        a = np.arange(m * n, dtype=np.float32).reshape(m, n)
        assert count_compiles(a, a) == is_new
        assert count_compiles(a, a[:1]) == is_new
        assert count_compiles(a[:1], a) == is_new
        assert count_compiles(a, a.copy("F")) == is_new
        assert count_compiles(a, a[:, ::-1]) == is_new
    assert capi.cache_info().expressions == 1


def test_a_failure_names_its_own_source_and_is_not_kept():
    for line in 1, 2:
        source = f'{add_ir()} loc("a.py":{line}:1)'
        with pytest.raises(capi.CompileError, match=f"a.py:{line}:1: .* takes 2"):
            capi.Executable(source, examples=[ones(2, 3)])
    assert capi.cache_info().executables == 0


def test_the_least_recently_used_code_goes_first(monkeypatch):
    limit = 160_000
    monkeypatch.setenv("MGB_MEMORY_CACHE_BYTES", str(limit))
    with counting() as counts:
        held = check_scale(1)
        for factor in range(2, 10):
            check_scale(factor)
            check_scale(0)
            assert capi.cache_info().bytes <= limit
    assert counts.compiles == 10
    assert counts.evictions == 10 - capi.cache_info().executables > 0

    np.testing.assert_array_equal(held(X)[0], X)
    with counting() as counts:
        check_scale(1)
    assert counts.compiles == 1


def is_executable_memory(address):
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, permissions = line.split()[:2]
        start, end = (int(bound, 16) for bound in span.split("-"))
        if start <= address < end:
            return "x" in permissions
    return False


def test_evicted_code_is_freed_once_unused():
    executable = check_scale(2)
    address = executable.code_address
    capi.clear_cache()
    assert is_executable_memory(address)
    del executable
    assert not is_executable_memory(address)


def test_threads_that_ask_for_one_kernel_compile_it_once():
    barrier = threading.Barrier(8)

    def ask(number):
        barrier.wait()
        source = scale_ir(number % 2).replace("@scale", f"@scale{number}")
        return capi.Executable(source)(X)[0]

    with counting() as counts, ThreadPoolExecutor(8) as pool:
        for number, y in enumerate(pool.map(ask, range(8), timeout=DEADLINE_SECONDS)):
            np.testing.assert_array_equal(y, X * (number % 2))
    assert (counts.compiles, counts.memory_hits) == (2, 6)


def test_threads_evict_code_that_others_run(monkeypatch):
    monkeypatch.setenv("MGB_MEMORY_CACHE_BYTES", "0")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check_scale, [1, 2, 3] * 4, timeout=DEADLINE_SECONDS))
    assert capi.cache_info().bytes == 0


def fork_during_compiles():
    """Each child asks for the kernels that its parent's threads were compiling."""
    stop, factors, in_progress = threading.Event(), itertools.count(), {}

    def keep_compiling(thread):
        while not stop.is_set():
            in_progress[thread] = next(factors)
            check_scale(in_progress[thread])

    def compile_in_child():
        for factor in *in_progress.values(), -1:
            check_scale(factor)

    with ThreadPoolExecutor(2) as pool:
        busy = [pool.submit(keep_compiling, thread) for thread in range(2)]
        children = [start_fork(compile_in_child) for _ in range(6)]
        stop.set()
        for future in busy:
            future.result()
    return list(map(exit_code, children))


def test_fork_during_a_compile():
    assert in_new_process(fork_during_compiles) == [0] * 6


def fork_with_a_full_cache():
    def check_hit():
        with counting() as counts:
            check_scale(2)
        assert (counts.compiles, counts.memory_hits) == (0, 1)

    check_scale(2)
    return exit_code(start_fork(check_hit))


def test_a_child_inherits_the_cache():
    assert in_new_process(fork_with_a_full_cache) == 0


def test_a_source_leaves_no_named_type_behind():
    for member in "i32", "f32":
        note = f'attributes {{note = !llvm.struct<"s", ({member})>}} {{'
        assert (capi.Executable(scale_ir(2).replace("{", note))(X)[0] == 2 * X).all()
