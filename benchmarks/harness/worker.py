"""A contender's own process, and the steps that run in it."""

import multiprocessing
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np

from .case import Case
from .contenders import Call
from .reference import check
from .timing import take_samples, wait_for_idle_threads

T = TypeVar("T")

# glibc then never returns memory to the system, and asks for huge pages. Its caches
# of small blocks are off, as they keep large aligned blocks from being reused.
WARM_ALLOCATOR = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0"
    f":glibc.malloc.trim_threshold={1 << 40}:glibc.malloc.hugetlb=1"
    ":glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0"
}


class Worker:
    def __init__(self, environment: dict[str, str]) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        with patch.dict(os.environ, environment):
            self.run(_age_allocator)

    def run(self, step: Callable[..., T], *arguments: Any) -> T:
        """Returns once the process has fallen idle."""
        return self._pool.submit(_run_until_idle, step, *arguments).result()

    def close(self) -> None:
        self._pool.shutdown()


def _run_until_idle(step: Callable[..., T], *arguments: Any) -> T:
    try:
        return step(*arguments)
    except Exception as error:  # Not every library's errors can be pickled.
        raise RuntimeError(f"{type(error).__name__}: {error}") from None
    finally:
        wait_for_idle_threads()


def _age_allocator() -> None:
    """glibc reuses blocks as large as any that was freed, up to 32 MiB.

    So times would depend on which cells ran earlier. This gives them all the best case.
    """
    np.empty(31 << 20, np.uint8)


_loaded: list[Call] = []


def load(bind: Callable[[Case], Call], case: Case) -> float:
    """Makes the first call, checks its results, and gives its seconds."""
    call = bind(case)
    start = time.perf_counter()
    results = call()
    seconds = time.perf_counter() - start
    check(results, case.expected())
    _loaded[:] = [call]
    return seconds


def sample(seconds: float, hopeless: float) -> list[float]:
    return take_samples(_loaded[0], seconds, hopeless)


def unload() -> None:
    _loaded.clear()
