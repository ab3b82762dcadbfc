"""Kaplan-Meier curves, and Cox and parametric regression.

This is the only module that touches the young `survival` package.
lifelines would not do: it has no frailty, and its clustered errors and Schoenfeld test are wrong on tied
turn-level data.
"""

import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from survival import r

from squidtui.stats.covariates import Floats, Indices, is_unbounded
from squidtui.stats.estimates import NotEstimable

NO_CONVERGENCE = "the fit did not converge"
_STEPS = 20  # as in R
_STALLED = re.compile("did not converge|Inner loop failed")
_LOCK = threading.Lock()  # catching warnings changes the state of the whole process


class Dependence(StrEnum):
    """How a Cox fit allows for sessions that share a seed."""

    NONE = ""
    FRAILTY = "frailty(unit)"
    CLUSTER = "cluster(unit)"


@dataclass(frozen=True)
class Coefficient:
    estimate: float
    std_error: float
    unbounded: bool  # the likelihood still rises as it runs off to infinity


def kaplan_meier(stop: Indices, event: Indices, turns: Indices) -> tuple[Floats, Floats, Floats]:
    """Estimate the share that is left after each turn, with the ends of its log-log 95% interval."""
    with _watched():
        fit: Any = r.survfit(
            "Surv(stop, event) ~ 1", {"stop": stop * 1.0, "event": event * 1.0}, conf_type="log-log"
        )
    latest = np.searchsorted(fit.time, turns, side="right")
    left, low, high = (np.array([1, *own], float)[latest] for own in (fit.surv, fit.lower, fit.upper))
    low, high = np.where(left == 1, 1, low), np.where(left == 1, 1, high)
    # The interval is undefined once all have gone. It keeps its last upper limit: 0 would claim certainty.
    return left, np.where(left > 0, low, 0), np.where(left > 0, high, high[left > 0][-1])


def cox(rows: pd.DataFrame, terms: Sequence[str], dependence: Dependence) -> dict[str, Coefficient]:
    """Fit Surv(start, stop, event) on `terms`, stratified by stakes, with Efron's ties."""
    with _watched() as messages:
        model = _coxph(rows, terms, dependence)
    # A sandwich error stays small while its coefficient diverges, so judge by the model's own.
    found = _coefficients(rows, terms, model.coefficients, model.var, model.naive_var or model.var)
    stalled = any(_STALLED.search(str(message.message)) for message in messages)
    if stalled and not any(coefficient.unbounded for coefficient in found.values()):
        # With a frailty variance near 0, rounding alone keeps the loop from ending. That is told from
        # a true failure by whether many more steps move the answer.
        with _watched():
            later = _coxph(rows, terms, dependence, steps=10 * _STEPS).coefficients
        if not all(
            abs(at.estimate - to) < 0.01 * at.std_error for at, to in zip(found.values(), later, strict=False)
        ):
            raise NotEstimable(NO_CONVERGENCE)
    return found


def martingale_residuals(rows: pd.DataFrame, terms: Sequence[str]) -> Floats:
    """Return each turn's forfeit less the forfeits that a Cox fit on `terms` expects of it."""
    with _watched():
        return np.array(_coxph(rows, terms, Dependence.NONE).residuals)


def schoenfeld_test(rows: pd.DataFrame, terms: Sequence[str]) -> dict[str, tuple[float, float]]:
    """Return χ² and p for each term and for `global`."""
    with _watched():
        table: Any = r.cox_zph(_coxph(rows, terms, Dependence.NONE), transform="km").table
    return {line["name"].lower(): (line["chisq"], line["p"]) for line in table}


def aft(rows: pd.DataFrame, terms: Sequence[str], distribution: str) -> tuple[dict[str, Coefficient], float]:
    """Fit log time on `terms`, and give the AIC too."""
    data = {name: rows[name].to_numpy(float) for name in ["stop", "event", *terms]}
    with _watched():
        model: Any = r.survreg(f"Surv(stop, event) ~ {' + '.join(terms)}", data, dist=distribution)
    if not model.converged:
        raise NotEstimable(NO_CONVERGENCE)
    variance = np.array(model.var)[1:, 1:]
    return _coefficients(rows, terms, model.coefficients[1:], variance, variance), float(r.aic(model))


def _coxph(rows: pd.DataFrame, terms: Sequence[str], dependence: Dependence, steps: int = _STEPS) -> Any:
    data: dict[str, Any] = {name: rows[name].to_numpy(float) for name in ["start", "stop", "event", *terms]}
    data |= {name: pd.factorize(rows[name])[0] for name in ("stakes", "unit")}
    right = " + ".join(part for part in [*terms, "strata(stakes)", dependence.value] if part)
    return r.coxph(f"Surv(start, stop, event) ~ {right}", data, iter_max=steps)


def _coefficients(
    rows: pd.DataFrame, terms: Sequence[str], estimates: Any, variance: Any, model_variance: Any
) -> dict[str, Coefficient]:
    errors, model_errors = (np.sqrt(np.abs(np.diag(matrix))) for matrix in (variance, model_variance))
    return {
        term: Coefficient(estimates[k], errors[k], is_unbounded(model_errors[k], rows[term].to_numpy()))
        for k, term in enumerate(terms)
    }


@contextmanager
def _watched() -> Iterator[list[warnings.WarningMessage]]:
    with _LOCK, warnings.catch_warnings(record=True) as messages:
        warnings.simplefilter("always")
        try:
            yield messages
        except (ValueError, RuntimeError, ArithmeticError) as error:
            raise NotEstimable(NO_CONVERGENCE) from error
