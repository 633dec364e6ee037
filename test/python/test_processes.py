"""Threads, forks and protected pages. What could hang or crash runs in a child."""

import faulthandler
import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support import capi, models, samples
from support.capi import Path
from support.checks import assert_identical
from support.children import DEADLINE_SECONDS, exit_code, in_new_process, start_fork
from support.dtypes import f32
from support.extents import Symbol
from support.graph import Graph, elemwise
from support.running import compile_graph
from support.sources import SIMULATOR

M, N = Symbol("m"), Symbol("n")


def threaded_function():
    graph = Graph()
    x = graph.argument(f32, M, N)
    graph.returns(elemwise("tanh", x), models.softmax(x), models.layer_norm(x, 0))
    graph.returns(*(x.reduce("sum", *axes) for axes in ([0], [1], [0, 1])))
    return compile_graph(graph, Path.FUSED_VECTOR)


def random_matrix(seed, shape=(300, 1000)):
    return samples.ordinary(np.random.default_rng(seed), f32, shape)


def digest(arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def digests_with_threads(count):
    os.environ["MGB_NUM_THREADS"] = str(count)
    assert capi.library().mgbGetNumThreads() == count
    function = threaded_function()
    shapes = (300, 1000), (3, 100_003), (100_003, 3)
    return [digest(function(random_matrix(0, shape))) for shape in shapes]


def test_thread_count_changes_no_bit():
    one, two, seven = (in_new_process(digests_with_threads, n) for n in (1, 2, 7))
    assert one == two == seven


def test_many_threads_call_one_function():
    function = threaded_function()
    inputs = [random_matrix(seed, (100 + seed, 1000)) for seed in range(8)]
    expected = [digest(function(x)) for x in inputs]
    with ThreadPoolExecutor(8) as pool:
        actual = pool.map(
            lambda x: digest(function(x)), inputs * 5, timeout=DEADLINE_SECONDS
        )
        assert list(actual) == expected * 5


def test_many_threads_compile(path):
    x = random_matrix(0, 65)

    def scale(factor):
        graph = Graph()
        graph.returns(graph.argument(f32, N) * factor)
        assert_identical(compile_graph(graph, path)(x)[0], x * factor)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(scale, range(8), timeout=DEADLINE_SECONDS))


def run_before_and_after_fork():
    os.environ["MGB_NUM_THREADS"] = "3"
    function, x = threaded_function(), random_matrix(0)
    expected = digest(function(x))

    def run_again():
        assert digest(function(x)) == expected

    child = start_fork(run_again)
    run_again()
    return exit_code(child)


def test_fork_after_a_threaded_kernel():
    assert in_new_process(run_before_and_after_fork) == 0


def fork_while_looking_for_a_driver():
    faulthandler.dump_traceback_later(DEADLINE_SECONDS, exit=True)
    # Each look takes the lock of the drivers once for each of these.
    os.environ["MGB_DRIVER_PLUGINS"] = ":".join([str(SIMULATOR)] * 200)
    stop = threading.Event()

    def keep_looking():
        while not stop.is_set():
            with pytest.raises(capi.CompileError, match="unknown device"):
                capi.Executable("", device="absent")

    with ThreadPoolExecutor(2) as pool:
        busy = [pool.submit(keep_looking) for _ in range(2)]
        codes = [exit_code(start_fork(int)) for _ in range(10)]
        stop.set()
        for future in busy:
            future.result()
    return codes


def test_fork_takes_its_locks_in_the_order_that_a_compile_does():
    assert in_new_process(fork_while_looking_for_a_driver) == [0] * 10
