"""What each polynomial of the inline maths functions approximates.

A function here maps a point to a sample, and its docstring is the formula. The
sample's weight turns the polynomial's error into the function's, in units of
2^-precision of the result. That is one ulp at most.
"""

from minimax import Sample
from mpmath import mp, mpf


def exp_f32(r: mpf) -> Sample:
    """exp(r) = 1 + r P(r)"""
    # An ulp doubles at 1, and five terms suffice only if the fit knows.
    return Sample(r, mp.expm1(r) / r, abs(r) / (2 if r > 0 else 1))


def exp_f64(r: mpf) -> Sample:
    """exp(r) = 1 + r + r^2 P(r)"""
    return Sample(r, (mp.expm1(r) - r) / r**2, r**2 / mp.exp(r))


def exp2_f32(r: mpf) -> Sample:
    """2^r = 1 + r P(r)"""
    return Sample(r, (2**r - 1) / r, abs(r) / 2**r)


def exp2_f64(r: mpf) -> Sample:
    """2^r = 1 + r kLn2[0] + r P(r)"""
    return Sample(r, (2**r - 1) / r - float(mp.ln2), abs(r) / 2**r)


def expm1(r: mpf) -> Sample:
    """exp(r) - 1 = r + r^2 / 2 + r^3 P(r)"""
    return Sample(r, (mp.expm1(r) - r - r**2 / 2) / r**3, abs(r**3 / mp.expm1(r)))


def tanh(r: mpf) -> Sample:
    """tanh(r) = r + r^3 P(r^2)"""
    return Sample(r**2, (mp.tanh(r) - r) / r**3, r**3 / mp.tanh(r))


def log_f32(f: mpf) -> Sample:
    """log(1 + f) = f + f^2 P(f)"""
    return Sample(f, (mp.log1p(f) - f) / f**2, f**2 / abs(mp.log1p(f)))


def log_f64(s: mpf) -> Sample:
    """2 atanh(s) = 2 s + s^3 P(s^2)"""
    return Sample(s**2, 2 * (mp.atanh(s) - s) / s**3, s**3 / (2 * mp.atanh(s)))


def atanh(s: mpf) -> Sample:
    """atanh(s) = s + s^3 / 3 + s^5 P(s^2), in a power of e^128"""
    return Sample(s**2, (mp.atanh(s) - s - s**3 / 3) / s**5, 128 * s**5 / mp.atanh(s))


def sin(r: mpf) -> Sample:
    """sin(r) = r + r^3 P(r^2)"""
    return Sample(r**2, (mp.sin(r) - r) / r**3, r**3 / mp.sin(r))


def cos(r: mpf) -> Sample:
    """cos(r) = 1 + r^2 P(r^2)"""
    return Sample(r**2, (mp.cos(r) - 1) / r**2, r**2 / mp.cos(r))


def tan(r: mpf) -> Sample:
    """tan(r) = r + r^3 P(r^2)"""
    return Sample(r**2, (mp.tan(r) - r) / r**3, r**3 / mp.tan(r))


def asin(s: mpf) -> Sample:
    """asin(s) = s + s^3 P(s^2)"""
    return Sample(s**2, (mp.asin(s) - s) / s**3, s**3 / mp.asin(s))


def atan(t: mpf) -> Sample:
    """atan(t) = t + t^3 P(t^2)"""
    return Sample(t**2, (mp.atan(t) - t) / t**3, t**3 / mp.atan(t))


def erf(a: mpf) -> Sample:
    """8 (1 - erfc(a)^(1/8)) = a + a P(a)"""
    root = mp.root(mp.erfc(a), 8)
    return Sample(a, 8 * (1 - root) / a - 1, a * root**7 / mp.erf(a))


def erf_near_zero(a: mpf) -> Sample:
    """erf(a) = a + a P(a^2)"""
    return Sample(a**2, mp.erf(a) / a - 1, a / mp.erf(a))


def erfcx(a: mpf) -> mpf:
    """exp(a^2) erfc(a)"""
    return mp.exp(a**2) * mp.erfc(a)


def erfc(a: mpf) -> Sample:
    """(1 + 2 a) exp(a^2) erfc(a) = 1 + q P(q - 1/2), q = a / (a + 2)"""
    q = a / (a + 2)
    scaled = (1 + 2 * a) * erfcx(a)
    return Sample(q - 0.5, (scaled - 1) / q, q / scaled)


def _erfinv_variable(y: mpf) -> mpf:
    """-log(1 - erf(y)^2), without cancellation."""
    return -mp.log(mp.erfc(y) * (1 + mp.erf(y)))


def erfinv_centre(y: mpf) -> Sample:
    """erfinv(x) = x + x P(w - 2), w = -log(1 - x^2)"""
    x = mp.erf(y)
    return Sample(_erfinv_variable(y) - 2, y / x - 1, x / y)


def erfinv_tail(reciprocal: mpf) -> Sample:
    """erfinv(x) = w^(1/2) + P(w^(-1/4) - 7/16)"""
    y = 1 / reciprocal
    s = mp.sqrt(_erfinv_variable(y))
    return Sample(1 / mp.sqrt(s) - 7 / 16, y - s, 1 / y)
