"""The element types, as NumPy dtypes."""

import ml_dtypes
import numpy as np

f16, bf16, f32, f64 = map(
    np.dtype, (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)
)
i8, i16, i32, i64 = (np.dtype(f"i{size}") for size in (1, 2, 4, 8))
ui8, ui16, ui32, ui64 = (np.dtype(f"u{size}") for size in (1, 2, 4, 8))
i1 = np.dtype(bool)

HALVES = (f16, bf16)
FLOATS = (*HALVES, f32, f64)
INTS = (i8, i16, i32, i64, ui8, ui16, ui32, ui64)
ALL = (*FLOATS, *INTS, i1)


def type_name(dtype):
    """The type's spelling in the IR."""
    if dtype == i1:
        return "i1"
    prefix = "bf" if dtype == bf16 else {"f": "f", "i": "i", "u": "ui"}[dtype.kind]
    return f"{prefix}{8 * dtype.itemsize}"


def compute_type(dtype):
    """The type in which an operation on `dtype` does its arithmetic."""
    return f32 if dtype in HALVES else dtype


def bits_of(array):
    return array.view(f"u{array.itemsize}")


def from_bits(bits, dtype):
    return np.asarray(bits, f"u{dtype.itemsize}").view(dtype)


def widen(array):
    """The same numbers as long doubles, which have 11 or more bits beyond f64."""
    array = np.asarray(array)
    return (array.astype(f32) if array.dtype == bf16 else array).astype(np.longdouble)


def ulp(wide, dtype):
    """The spacing of `dtype` at each long double, as if it never overflowed."""
    info = ml_dtypes.finfo(dtype)
    _, exponent = np.frexp(np.maximum(np.abs(wide), widen(info.smallest_normal)))
    return np.ldexp(np.longdouble(1), exponent - 1 - info.nmant)


def round_to(wide, dtype):
    """Rounds long doubles once, to nearest even. NumPy's casts may round twice."""
    spacing = ulp(wide, dtype)
    return (np.rint(wide / spacing) * spacing).astype(f64).astype(dtype)
