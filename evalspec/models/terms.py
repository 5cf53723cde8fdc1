"""The terms of a polynomial, lowest degree first, and what they are called."""

import re
from collections.abc import Iterator, Sequence
from math import comb
from typing import NamedTuple

from evalspec.arrays import Integers
from evalspec.data.dataset import Dataset, Feature
from evalspec.models.design import design_columns, level_name

GAP = -1


class Factor(NamedTuple):
    feature: int  # its place in `Dataset.features`
    # The power of a number, or GAP for the 0/1 column of its gaps. The level of a category.
    step: int


Term = tuple[Factor, ...]  # a product; the intercept has no factor


class Terms(NamedTuple):
    terms: list[Term]
    ends: list[int]  # how many of them there are up to degree 0, 1, …

    def size(self, degree: int) -> int:
        return self.ends[min(degree, len(self.ends) - 1)]


def polynomial(
    features: Sequence[Feature],
    steps: Sequence[Sequence[int]],
    powers: Sequence[int],
    degree: int,
    interactions: bool,
) -> Terms:
    """`steps` has each feature's factors of degree 1, and `powers` each number's highest power."""
    linear = [Factor(place, step) for place, own in enumerate(steps) for step in own]
    numeric = [factor for factor in linear if features[factor.feature].levels is None]

    def successors(term: Term) -> Iterator[Term]:
        place, step = term[-1]
        if 0 < step < powers[features[place].position]:
            yield (*term[:-1], Factor(place, step + 1))
        if interactions:
            yield from ((*term, factor) for factor in numeric if factor.feature > place)

    terms: list[Term] = [(), *((factor,) for factor in linear)]
    ends = [1, len(terms)]
    highest: list[Term] = [(factor,) for factor in numeric]
    for _ in range(1, degree):
        highest = [successor for term in highest for successor in successors(term)]
        terms += highest
        ends.append(len(terms))
    return Terms(terms, ends)


def most_terms(data: Dataset, degree: int, interactions: bool, gaps: int = 0) -> int:
    """How many terms there are if every power is supported, with `gaps` more factors."""
    numbers = data.numbers.shape[1]
    levels = design_columns(data) - numbers
    if interactions:
        return levels + comb(numbers + gaps + degree, degree)
    return levels + 1 + numbers * degree + gaps


def keeps_divisors(features: Sequence[Feature], terms: Sequence[Term], kept: Integers) -> bool:
    """Whether every term that divides a kept one is kept as well."""
    if len(kept) == len(terms):
        return True
    present = {terms[column] for column in kept.tolist()}
    for term in present:
        for at, (place, power) in enumerate(term):
            lower = (Factor(place, power - 1),) if power > 1 else ()
            if not features[place].levels and (*term[:at], *lower, *term[at + 1 :]) not in present:
                return False
    return True


def term_name(features: Sequence[Feature], term: Term) -> str:
    """Such as `x`, `shop=east`, `a*b^2` or `(a / b)^3`."""
    first = features[term[0].feature]
    if first.levels:
        return level_name(first, term[0].step)
    if len(term) == 1 and term[0].step == 1:
        return first.name
    return "*".join(
        _operand(features[place].name) + (f"^{power}" if power > 1 else "") for place, power in term
    )


def _operand(name: str) -> str:
    outside_brackets = re.sub(r"\([^()]*\)", "", name)
    return f"({name})" if re.search(r"[+*/^<>=]|^-| - ", outside_brackets) else name
