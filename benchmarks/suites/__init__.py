"""The workloads. Each suite is a package of four modules.

`workloads` has the NumPy source, inputs and tolerance of each. NumPy, mgb and JAX
run that source. `in_numba`, `in_numexpr` and `in_torch` have functions of the same
names, for the peers that need versions of their own.
"""

from importlib import import_module

from .workload import Workload

SUITES = ("core", "varied")
SIZES = (1 << 10, 1 << 16, 1 << 20, 1 << 24)


def load_suite(suite: str) -> dict[str, Workload]:
    members = vars(import_module(f"{__name__}.{suite}.workloads"))
    return {name: x for name, x in members.items() if isinstance(x, Workload)}
