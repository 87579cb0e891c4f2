"""Proves integers non-negative, which spares an index its wrap and a slice its clamps.

Each integer is a polynomial over atoms, which are values that never change. Loops and conditions
give facts: polynomials that are at least 0.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_keys = itertools.count(1)
_MOST_FACTS = 6  # The latest, which are the likeliest to help.


class Atom(NamedTuple):
    key: int
    natural: bool  # It is at least 0.
    small: bool  # It counts elements or threads, so that arithmetic on it does not overflow.


Monomial = tuple[Atom, ...]


class Polynomial:
    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[tuple[Monomial, int]] = ()) -> None:
        sums: dict[Monomial, int] = {}
        for monomial, factor in terms:
            sums[monomial] = sums.get(monomial, 0) + factor
        self.terms = tuple(sorted(term for term in sums.items() if term[1]))

    @staticmethod
    def of(number: int) -> Polynomial:
        return Polynomial([((), number)])

    @staticmethod
    def unknown(natural: bool = False, small: bool = False, key: int | None = None) -> Polynomial:
        return Polynomial([((Atom(next(_keys) if key is None else key, natural, small),), 1)])

    def __add__(self, other: Polynomial | int) -> Polynomial:
        return Polynomial(self.terms + (_lift(other)).terms)

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + _lift(other) * -1

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        pairs = itertools.product(self.terms, _lift(other).terms)
        return Polynomial((tuple(sorted(m + n)), a * b) for (m, a), (n, b) in pairs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self.terms)

    @property
    def atoms(self) -> set[Atom]:
        return {atom for monomial, _ in self.terms for atom in monomial}

    @property
    def constant(self) -> int | None:
        return None if self.atoms else sum(factor for _, factor in self.terms)

    @property
    def is_small(self) -> bool:
        return all(
            len(monomial) <= 2 and abs(factor) <= 2**16 and all(atom.small for atom in monomial)
            for monomial, factor in self.terms
        )

    def or_unknown(self) -> Polynomial:
        """Gives up on what looks like a hash, which overflows on purpose."""
        is_tame = len(self.terms) <= 12 and all(
            len(monomial) <= 4 and abs(factor) < 2**24 for monomial, factor in self.terms
        )
        return self if is_tame else Polynomial.unknown()

    def renamed(self, atoms: set[Atom]) -> Polynomial:
        """With other values, of the same kind, in the place of these atoms."""
        return Polynomial(
            (tuple(sorted(a._replace(key=-a.key) if a in atoms else a for a in monomial)), factor)
            for monomial, factor in self.terms
        )


def _lift(value: Polynomial | int) -> Polynomial:
    return Polynomial.of(value) if isinstance(value, int) else value


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def is_nonnegative(value: Polynomial, facts: Sequence[Polynomial], depth: int = 3) -> bool:
    """Cancels a term of doubtful sign by subtracting a multiple of a fact, and recurses."""
    doubtful = [(m, a) for m, a in value.terms if a < 0 or not all(atom.natural for atom in m)]
    if not doubtful or depth == 0:
        return not doubtful
    monomial, factor = doubtful[-1]
    atoms = value.atoms
    relevant = [each for each in reversed(facts) if each.atoms & atoms]
    for fact in relevant[:_MOST_FACTS]:
        for own, own_factor in fact.terms:
            rest = _quotient(monomial, own) if own or not monomial else None
            if rest is None or factor * own_factor < 0 or not all(atom.natural for atom in rest):
                continue
            left = value * abs(own_factor) - fact * Polynomial([(rest, abs(factor))])
            if is_nonnegative(left, facts, depth - 1):
                return True
    return False
