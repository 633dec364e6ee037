"""Shared by the numexpr versions.

Those leave to NumPy and SciPy what numexpr lacks or does slowly: erf, reductions and
joins. Fractions are passed by name, as a literal would make the expression f64.
"""

from typing import Any

import numexpr
from numexpr.necompiler import getType

from .workload import Array

# By their text alone, so each workload must start afresh: its types may differ.
programs: dict[str, Any] = {}


def evaluate(text: str, **operands: Array) -> Array:
    """As `numexpr.evaluate`, less its cost for each call. Python floats are f32."""
    if text not in programs:
        signature = [
            (name, float if type(x) is float else getType(x))
            for name, x in operands.items()
        ]
        programs[text] = numexpr.NumExpr(text, signature)
    return programs[text](
        *operands.values(), order="C", casting="same_kind", ex_uses_vml=False
    )
