"""How each contender runs a workload.

Each function moves the arguments into its library's own arrays, and gives a call that
allocates the results and waits for them. The first such call compiles, for exactly
those shapes. Libraries are imported late, so that a process loads only its own.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .case import Case

Call = Callable[[], Any]


def bind_mgb(case: Case) -> Call:
    import mgb

    return partial(mgb.jit(case.cell.workload.source), *case.arguments())


def bind_mgb_with_out(case: Case) -> Call:
    out = tuple(np.empty(x.values.shape, x.dtype) for x in case.expected())
    call: Callable[..., Any] = bind_mgb(case)
    return partial(call, out=out if len(out) > 1 else out[0])


def bind_numpy(case: Case) -> Call:
    return partial(case.cell.workload.source, *case.arguments())


def bind_numexpr(case: Case) -> Call:
    from ..suites.numexpr_support import programs

    programs.clear()
    return partial(case.cell.workload.version_for("numexpr"), *case.arguments())


def bind_numba(case: Case, *, parallel: bool) -> Call:
    import numba

    jit = numba.njit(parallel=parallel, error_model="numpy", cache=True)
    arguments = [
        x.view(np.uint16) if x.dtype == np.float16 else x for x in case.arguments()
    ]
    loop = partial(jit(case.cell.workload.version_for("numba")), *arguments)
    layouts = [(x.values.shape, x.dtype) for x in case.expected()]
    empty, (shape, dtype) = np.empty, layouts[0]

    def call_for_one() -> Any:
        result = empty(shape, dtype)
        loop(result)
        return result

    def call_for_one_f16() -> Any:
        result = empty(shape, dtype)
        loop(result.view(np.uint16))
        return result

    def call_for_several() -> Any:
        results = tuple([empty(shape, dtype) for shape, dtype in layouts])
        loop(*results)
        return results

    if len(layouts) > 1:
        return call_for_several
    return call_for_one_f16 if dtype == np.float16 else call_for_one


def bind_jax(case: Case, *, asynchronous: bool) -> Call:
    import jax.scipy.special

    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", asynchronous)
    source = case.cell.workload.source_with(np=jax.numpy, special=jax.scipy.special)
    arguments = jax.block_until_ready([jax.numpy.array(x) for x in case.arguments()])
    start = partial(jax.jit(source), *arguments)

    def call_for_several() -> Any:
        results = start()
        for result in results:  # Quicker than jax.block_until_ready.
            result.block_until_ready()
        return results

    if len(case.expected_files) == 1:
        return lambda: start().block_until_ready()
    return call_for_several


def bind_torch(case: Case) -> Call:
    # Inductor's pool of compilers would take a core for seconds as it starts.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    import torch
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    if not pick_vec_isa():
        raise RuntimeError("Inductor's vector probe failed: its code would be scalar")
    torch.set_grad_enabled(False)
    source = case.cell.workload.version_for("torch")
    arguments = [torch.from_numpy(x).clone() for x in case.arguments()]
    return partial(torch.compile(source, dynamic=False, fullgraph=True), *arguments)


# Those that tend to be fastest on large arrays come first, which lets the others stop
# early once they are far behind.
CONTENDERS: dict[str, Callable[[Case], Call]] = {
    "mgb": bind_mgb,
    "numba-parallel": partial(bind_numba, parallel=True),
    "jax": partial(bind_jax, asynchronous=True),
    "jax-sync": partial(bind_jax, asynchronous=False),
    "torch": bind_torch,
    "numba": partial(bind_numba, parallel=False),
    "numexpr": bind_numexpr,
    "numpy": bind_numpy,
}

PEER_TITLES = {
    "numpy": "NumPy",
    "numexpr": "numexpr",
    "numba": "Numba",
    "numba-parallel": "Numba par.",
    "jax": "JAX",
    "jax-sync": "JAX sync.",
    "torch": "Inductor",
}


def cache_variables(folder: Path) -> dict[str, str]:
    """The environment that keeps a contender's compiled code in `folder`."""
    names = ("MGB_CACHE_DIR", "NUMBA_CACHE_DIR", "TORCHINDUCTOR_CACHE_DIR")
    return dict.fromkeys(names, str(folder))
