"""Modules that call external functions."""

import ctypes
import json

UNARY = ctypes.CFUNCTYPE(ctypes.c_float, ctypes.c_float)

# 3x + 1, in LLVM IR.
AFFINE_SOURCE = """
define float @affine(float %x) {
  %triple = fmul float %x, 3.0
  %y = fadd float %triple, 1.0
  ret float %y
}"""


def implementations(*entries):
    def spell(entry):
        fields = (
            f"{key} = {value if key == 'function' else json.dumps(value)}"
            for key, value in entry.items()
        )
        return f"#mgb.implementation<{', '.join(fields)}>"

    return f"implementations [{', '.join(map(spell, entries))}]" if entries else ""


def doubled(name, *entries):
    """2 * name(x), on a vector of any length."""
    return f"""
!v = tensor<?xf32>
mgb.extern @{name}(f32) -> f32 {implementations(*entries)}
func.func @main(%x: !v) -> !v {{
  %0 = mgb.call @{name}(%x) : (!v) -> !v
  %1 = mgb.Elemwise add %0, %0 : (!v, !v) -> !v
  return %1 : !v
}}"""
