"""Threads, forks, pickles and Dask."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import mgb
from support.build import SOURCE_DIR
from support.jitting import assert_same, numbers


def plain(x, k=2):
    return x * k + x.max()


@mgb.jit
def decorated(x):
    return plain(x)


def run_script(path):
    environment = os.environ | {"PYTHONPATH": str(Path(mgb.__file__).parents[1])}
    subprocess.run([sys.executable, path], env=environment, check=True, timeout=120)


def test_threads_compile_once_and_get_their_own_results():
    compiled, barrier = mgb.jit(lambda x, k: x * k - 4321), threading.Barrier(8)

    def work(k):
        x = numbers(70_000, seed=k)
        barrier.wait()
        for _ in range(20):
            assert_same(compiled(x, k), x * k - 4321)

    before = mgb.cache_info().compiles
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))
    assert mgb.cache_info().compiles == before + 1


def test_threads_with_changing_shapes_and_state():
    state = types.SimpleNamespace(k=[1])
    compiled = mgb.jit(lambda x: x * (state.k[0] % 2))

    def work(seed):
        for length in np.random.default_rng(seed).integers(1, 9, 300):
            state.k = [state.k[0] + 2]
            assert_same(compiled(numbers(length)), numbers(length))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_a_long_kernel_releases_the_gil():
    """Nothing else makes this thread give way, with so long a switch interval."""
    compiled, x = mgb.jit(lambda x: np.sin(x).sum()), np.ones(1 << 22)
    compiled(x)
    started, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(started.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        started.set()
        assert any(compiled(x) and ran for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def old_and_new_kernels(x):
    return decorated(x), mgb.jit(lambda x: x - 8765)(x)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_fork_after_a_threaded_kernel():
    x = numbers(1 << 20)
    decorated(x)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        for results in pool.map_async(old_and_new_kernels, [x, x]).get(timeout=60):
            assert_same(results, (plain(x), x - 8765))


def test_pickles():
    x, k = numbers(5), 3
    assert pickle.loads(pickle.dumps(decorated)) is decorated
    assert_same(pickle.loads(pickle.dumps(mgb.jit(plain)))(x), plain(x))
    closure = mgb.jit(lambda x: plain(x, k))
    closure(x)
    assert_same(pickle.loads(cloudpickle.dumps(closure))(x), plain(x, k))


def test_a_function_of_the_main_module_reaches_other_processes(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import multiprocessing, numpy as np, mgb

@mgb.jit
def double(x): return x * 2

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply_async(double, [np.ones(2)]).get(60).tolist() == [2, 2]
""")
    run_script(script)


@pytest.mark.parametrize("name", ["quickstart.py", "dask_blocks.py"])
def test_example(name):
    """Each checks its own result. The second runs on a local Dask cluster."""
    run_script(SOURCE_DIR / "examples" / name)
