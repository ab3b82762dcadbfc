"""How well each threshold and noise on a fixed grid explains some choices. It needs no fit to converge."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from squidtui.analysis.numerics.covariates import Floats
from squidtui.analysis.numerics.lapse_logit import with_lapses
from squidtui.analysis.numerics.logit import logistic
from squidtui.studies.titration.choices import Choices

STEPS = 1000
"""Risks are whole numbers of 0.1%."""
THRESHOLDS = (np.arange(STEPS) + 0.5) / STEPS
"""One in each gap between two risks."""
NOISES = np.array([0.0001, 0.001, 0.003, 0.007, 0.013, 0.022, 0.04, 0.07, 0.14, 0.3])
_PERIOD = 2048  # over twice STEPS, so that no distance wraps round onto another


def log_likelihood(choices: Choices) -> Floats:
    """Give a row for each of NOISES and a column for each of THRESHOLDS.

    A choice's chance depends only on the risk less the threshold, so the sum is a convolution.
    """
    step = np.rint(choices.risk * STEPS).astype(np.intp)
    counts = [np.bincount(step, share, _PERIOD) for share in (choices.forfeit, 1 - choices.forfeit)]
    forfeited, went_on = np.fft.rfft(counts)
    of_forfeit, of_going_on = _spectra()
    return np.asarray(np.fft.irfft(of_forfeit * forfeited + of_going_on * went_on)[:, :STEPS], float)


@cache
def _spectra() -> NDArray[np.complex128]:
    above_risk = (np.fft.fftfreq(_PERIOD, 1 / _PERIOD) + 0.5) / STEPS
    chance = with_lapses(logistic(-above_risk / NOISES[:, None]))
    return np.fft.rfft(np.log([chance, 1 - chance]))
