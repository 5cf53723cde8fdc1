"""From the weights of a basis to the coefficients of plain powers, in the data's own units.

The sums cancel heavily, so they are taken with far more digits than a float has.
"""

from decimal import Context, Decimal, localcontext
from functools import cache
from itertools import product
from math import prod

import numpy as np

from evalspec.arrays import Floats
from evalspec.models.basis import Basis
from evalspec.models.design import named
from evalspec.models.terms import Factor, Term, term_name

_DIGITS = Context(prec=80, traps=[])
_ZERO = Decimal(0)


def coefficients(basis: Basis, weights: Floats) -> dict[str, float]:
    """`weights` are those of the basis's first terms."""

    @cache
    def expansion(place: int, power: int) -> list[Decimal]:
        if power == 0:
            return [Decimal(1)]
        at = power - 1, basis.features[place].position
        node, scale = Decimal(basis.nodes[at]), Decimal(basis.scales[at])
        lower = expansion(place, power - 1)
        return [scale * (a - node * b) for a, b in zip([_ZERO, *lower], [*lower, _ZERO])]

    terms = basis.layout.terms[: len(weights)]
    sums: dict[Term, Decimal] = dict.fromkeys(terms, _ZERO)
    with localcontext(_DIGITS):
        for term, weight in zip(terms, map(Decimal, weights.tolist())):
            if term and basis.features[term[0].feature].levels:
                sums[term] = weight
                continue
            for choice in product(*(enumerate(expansion(*factor)) for factor in term)):
                divisor = tuple(Factor(f.feature, k) for f, (k, _) in zip(term, choice) if k)
                sums[divisor] += prod((value for _, value in choice), start=weight)
    intercept, *others = map(float, sums.values())
    return named(intercept, [term_name(basis.features, t) for t in terms[1:]], np.array(others))
