"""Extents that are known only at run time, as polynomials that act like ints."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from .errors import UnsupportedError

_BEYOND_ANY_SIZE = 2**48


class Quotient(NamedTuple):
    dividend: "Extent"
    divisor: int


class Stretched(NamedTuple):
    """What several extents broadcast to, any of which may turn out to be 1."""

    extents: tuple["Extent", ...]

    def __repr__(self) -> str:
        return f"broadcast{self.extents}"


# A dimension's name, or what only a built value's type can tell.
Symbol = str | Stretched
Atom = Symbol | Quotient  # The quotient is not exact.
Product = tuple[Atom, ...]
Terms = Iterable[tuple[Product, int]]


def _terms(number: Any) -> Terms:
    return number.terms if isinstance(number, Extent) else [((), int(number))]


def _total(terms: Terms) -> Any:
    """An int, if no atom is left."""
    sums: Counter[Product] = Counter()
    for product, coefficient in terms:
        sums[tuple(sorted(product, key=repr))] += coefficient
    kept = sorted(((p, c) for p, c in sums.items() if c), key=repr)
    return Extent(tuple(kept)) if any(p for p, _ in kept) else sums[()]


def _is_natural(extent: "Extent") -> bool:
    least = extent.least()
    return least is not None and least >= 0


def as_size(count: Any) -> Any:
    """0 for a negative count. A symbolic one is checked at run time."""
    return count if isinstance(count, Extent) else max(count, 0)


def members_of(extent: "Extent") -> tuple["Extent", ...]:
    """The extents that it is the broadcast of, or else itself."""
    match extent.terms:
        case [([Stretched(extents)], 1)]:
            return extents
    return (extent,)


def _unstretched(number: Any) -> Any:
    def replace(atom: Atom) -> Any:
        if isinstance(atom, Stretched):
            return _unstretched(atom.extents[0])
        return Extent.of(atom)

    return sum(c * math.prod(map(replace, product)) for product, c in _terms(number))


def missing_factor(total: Any, others: Any) -> Any:
    """For a reshape, which checks the product, so it is safe to guess that extents
    which broadcast together are equal."""
    try:
        return total // others
    except UnsupportedError:
        return _unstretched(total) // _unstretched(others)


@dataclass(frozen=True, repr=False)
class Extent:
    """`==` tells only whether two are the same formula. An order that depends on the
    dimensions' values raises `UnsupportedError`."""

    terms: tuple[tuple[Product, int], ...]

    @staticmethod
    def of(atom: Atom) -> "Extent":
        return Extent((((atom,), 1),))

    def __add__(self, other: Any) -> Any:
        return _total([*self.terms, *_terms(other)])

    def __mul__(self, other: Any) -> Any:
        return _total((p + q, c * d) for p, c in self.terms for q, d in _terms(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __floordiv__(self, other: Any) -> Any:
        if isinstance(other, Extent):
            return self._cancel(other) // other.terms[0][1]
        if other <= 0:
            return -self // -other if other else self._refuse("divides by zero")
        if all(c % other == 0 for product, c in self.terms if product):
            return _total((product, c // other) for product, c in self.terms)
        return Extent.of(Quotient(self, int(other)))

    def __rfloordiv__(self, other: Any) -> Any:
        return self._refuse(f"divides {other} by a dimension")

    def __mod__(self, other: Any) -> Any:
        return self - self // other * other

    def __rmod__(self, other: Any) -> Any:
        return self.__rfloordiv__(other)

    def truncated(self, divisor: Any) -> Any:
        """The quotient, rounded towards zero."""
        floor = self // divisor
        if isinstance(divisor, Extent) or floor * divisor == self:
            return floor
        if divisor < 0:
            return -self.truncated(-divisor)
        if _is_natural(self):
            return floor
        # Affine expressions cannot compare, but this is -1 or 0.
        sign = self // _BEYOND_ANY_SIZE
        return (self - sign * (divisor - 1)) // divisor

    def _cancel(self, divisor: "Extent") -> Any:
        """Divides by `divisor`, but for its first coefficient."""
        product, coefficient = divisor.terms[0]
        factors = Counter(product)
        quotient = _total(
            (tuple((Counter(p) - factors).elements()), c)
            for p, c in self.terms
            if factors <= Counter(p)
        )
        if quotient * divisor != self * coefficient:
            self._refuse(f"needs its quotient by {divisor}")
        return quotient

    def least(self) -> int | None:
        """A lower bound, if there is a plain one."""
        is_rising = all(
            c > 0
            and all(_is_natural(x.dividend) for x in product if isinstance(x, Quotient))
            for product, c in self.terms
            if product
        )
        return dict(self.terms).get((), 0) if is_rising else None

    def __lt__(self, other: Any) -> bool:
        gap = self - other
        if not isinstance(gap, Extent):
            return bool(gap < 0)
        for margin, answer in ((gap, False), (-gap - 1, True)):
            if _is_natural(margin):
                return answer
        return bool(self._refuse(f"compares it with {other}"))

    def __le__(self, other: Any) -> bool:
        return bool(self < other + 1)

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def __index__(self) -> int:
        return int(self._refuse("needs its value"))

    def _refuse(self, action: str) -> Any:
        raise UnsupportedError(
            f"the size {self} is symbolic, but the node {action}: fix it with dims="
        )

    def format(self, rename: Callable[[Symbol], str]) -> str:
        """In the syntax of affine expressions."""

        def spell(atom: Atom) -> str:
            if not isinstance(atom, Quotient):
                return rename(atom)
            return f"(({atom.dividend.format(rename)}) floordiv {atom.divisor})"

        return " + ".join(
            " * ".join([*map(spell, product), *[str(c)] * (c != 1 or not product)])
            for product, c in self.terms
        )

    def __repr__(self) -> str:
        return self.format(str)
