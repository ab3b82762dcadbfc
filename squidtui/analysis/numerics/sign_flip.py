"""The test of paired differences that swaps the sign of each."""

from itertools import product

import numpy as np

from squidtui.analysis.numerics.covariates import Floats

DRAWS = 9_999
_MOST_TO_ENUMERATE = 13


def p_value(differences: Floats) -> float:
    """Give the two-sided p of their sum: exact for a few, and from seeded draws for more."""
    sizes = np.sort(np.abs(differences[np.abs(differences) > 1e-12]))
    reached = abs(float(differences.sum())) - 1e-9
    if len(sizes) <= _MOST_TO_ENUMERATE:
        signs = np.array(list(product((-1, 1), repeat=len(sizes))))
        return float((np.abs(signs @ sizes) >= reached).mean())
    generator, sums = np.random.default_rng(0), np.zeros(DRAWS)
    for size in sizes:
        sums += generator.choice((-size, size), DRAWS)
    return (int((np.abs(sums) >= reached).sum()) + 1) / (DRAWS + 1)
