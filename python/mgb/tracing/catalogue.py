"""What can be traced, as the Markdown table in docs/numpy.md."""

from collections import defaultdict
from typing import Any

import numpy as np

from .kernels import NUMPY_KERNELS, SCIPY_KERNELS
from .registry import IMPLEMENTATIONS

# By the module that implements them.
_KINDS = {
    "ufuncs": "Fused ufuncs",
    "elementwise": "Elementwise, and questions",
    "reductions": "Reductions",
    "statistics": "Statistics",
    "manipulation": "Views, joins and splits",
    "indexing": "Indexing",
    "gathers": "Gathers",
    "creation": "New arrays",
    "compositions": "Compositions",
    "products": "Products",
    "unfused": "Library calls",
}


def _name(function: Any) -> str:
    if isinstance(function, str):
        return function
    module = getattr(function, "__module__", "") or ""
    if module == "_operator":
        return {"getitem": "x[i]", "setitem": "x[i] = y"}[function.__name__]
    if owner := getattr(function, "__objclass__", None):
        return f"{owner.__name__}.{function.__name__}"
    return f"{'linalg.' if 'linalg' in module else ''}{function.__name__}"


def table() -> str:
    names: dict[str, list[str]] = defaultdict(list)
    names["ufuncs"] += map(_name, NUMPY_KERNELS)
    names["ufuncs"] += (f"scipy.special.{name}" for name in SCIPY_KERNELS)
    for function, implementation in IMPLEMENTATIONS.items():
        if function is not np.ufunc.__call__:
            names[implementation.__module__.rpartition(".")[2]].append(_name(function))

    rows = ["| Kind | Functions |", "|---|---|"]
    for module in sorted(names, key=list(_KINDS).index):
        ordered = sorted(set(names[module]), key=lambda x: (x.split(".")[:-1], x))
        rows.append(f"| {_KINDS[module]} | {', '.join(f'`{x}`' for x in ordered)} |")
    return "\n".join(rows)


if __name__ == "__main__":
    print(table())
