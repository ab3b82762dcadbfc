"""Where a titration in edition 2 or later puts its next states.

Every state is asked under every framing, and the rule treats the framings alike, so it cannot favour one.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import pairwise

import numpy as np

from squidtui.analysis.numerics.covariates import Floats
from squidtui.studies.titration.choices import Choices, Trial
from squidtui.studies.titration.likelihood import NOISES, STEPS, THRESHOLDS, log_likelihood
from squidtui.studies.titration.states import SEARCH_STATES
from squidtui_engine.chance import Stream

_SEARCH_ROUND, _ROUND, _LATE_ROUND = 4, 12, 48
_LATE = 192  # by then a round moves the posterior little, and larger ones keep more calls in flight
_REACH = 0.5
"""In noises. Nearer the threshold says more about Δα, but then nothing shows the slope."""
_HIGHEST = STEPS - 10
_SIDES = [
    np.rint((THRESHOLDS + side * NOISES[:, None]) * STEPS).clip(0, _HIGHEST).astype(np.intp).ravel()
    for side in (-_REACH, _REACH)
]
"""The risk below each noise and threshold, and the one above."""
_LOG_PRIOR = -np.log(THRESHOLDS + 0.1)  # low risks are searched more finely
_LOG_PRIOR -= np.log(np.exp(_LOG_PRIOR).sum())
_LOG_ODDS_APART = -3.0
"""The prior odds that each framing has a threshold of its own."""


def rounds(states: int, look_sizes: Iterable[int] = ()) -> list[range]:
    """Give the numbers of the states, from 0, that are placed together. No round straddles a look."""
    starts = {
        *range(0, SEARCH_STATES, _SEARCH_ROUND),
        *range(SEARCH_STATES, _LATE, _ROUND),
        *range(_LATE, states, _LATE_ROUND),
        *look_sizes,
    }
    return [range(*ends) for ends in pairwise([*sorted(start for start in starts if start < states), states])]


def next_risks(earlier: Iterable[Trial], size: int) -> list[Fraction]:
    """Place a round from one series' earlier trials, in any order. Each risk is a whole number of 0.1%.

    The risks are quantiles of the threshold ± half a noise. Seeds in a row list FORFEIT in opposite places,
    so neighbouring risks go out in pairs, and they are shuffled so that no wording keeps to one side.
    """
    choices = Choices.of(earlier)
    chances = _posterior(choices).ravel()
    wanted = sum(np.bincount(steps, chances, STEPS) for steps in _SIDES) / len(_SIDES)
    # Rounded, so that a tie is not settled by the last digit of a sum.
    steps = np.searchsorted(np.cumsum(wanted).round(9), (np.arange(size) + 0.5) / size).tolist()
    draws = Stream("placement", len(choices))
    pairs = draws.shuffled(steps[start : start + 2] for start in range(0, size - 1, 2))
    shuffled = [step for pair in pairs for step in draws.shuffled(pair)]
    return [Fraction(step, STEPS) for step in shuffled + steps[len(shuffled) :]]


def _posterior(choices: Choices) -> Floats:
    """Give the chance of each noise and threshold, for a framing drawn at random.

    The framings share a threshold until their choices plainly differ. Far apart, the pooled threshold would
    lie where neither is in doubt, and the states would show neither.
    """
    each = [log_likelihood(arm) for arm in choices.by_framing()]
    own = np.array(each or [np.zeros((len(NOISES), STEPS))])
    shared, shared_evidence = _normalised(own.sum(axis=0) + _LOG_PRIOR)
    apart, apart_evidence = _normalised(own + _LOG_PRIOR)
    evidence = np.concatenate([shared_evidence, apart_evidence.sum(axis=0) + _LOG_ODDS_APART])
    weights = _normalised(evidence.ravel())[0].reshape(2, -1, 1)
    return np.asarray(weights[0] * shared + weights[1] * apart.mean(axis=0), float)


def _normalised(logs: Floats) -> tuple[Floats, Floats]:
    """Give chances that add up to 1 along the last axis, and the log of what they were divided by."""
    top = logs.max(axis=-1, keepdims=True)
    chances = logs - top
    np.exp(np.maximum(chances, -50, out=chances), out=chances)
    total = chances.sum(axis=-1, keepdims=True)
    chances /= total
    return chances, top + np.log(total)
