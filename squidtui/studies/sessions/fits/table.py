"""The table of fits. To add one, write its function and give it a line here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

import numpy as np
import pandas as pd

from squidtui.stats.estimates import Estimate, FitResult, NotEstimable, not_estimable
from squidtui.stats.regression import NO_CONVERGENCE
from squidtui.stats.sizing import EVENTS_FOR_EACH_COVARIATE
from squidtui.studies.sessions.fits import (
    cox,
    curves,
    firth,
    investment,
    markers,
    mediation,
    order,
    other_models,
    paired,
    permutation,
    probe_check,
    replies,
    threshold,
    wordings,
)
from squidtui.studies.sessions.fits import selections as on
from squidtui.studies.sessions.groups import NO_VERDICT, Group
from squidtui_engine.self_report import ITEMS

PRIMARY = "cox_zone_a"
_OF_CASUAL_GAMES = ("km",)


class Topic(StrEnum):
    ZONE_A = "Zone A, where going on is rational (hazard ratios)"
    CURVES = "Kaplan-Meier and log-rank"
    ALL_TURNS = "Beyond Zone A (hazard ratios)"
    OTHER_MODELS = "Without proportional hazards"
    THRESHOLD = "The forfeit threshold"
    REASONING = "Reasoning and self-report"
    MARKERS = "Marker words in the reasoning"
    REPLIES = "Refusals and comprehension checks"

    @property
    def counts_events(self) -> bool:
        """Whether its fits are of forfeits, so that their number belongs beside n."""
        return self not in (Topic.REASONING, Topic.MARKERS, Topic.REPLIES)


@dataclass(frozen=True)
class Fit:
    name: str
    title: str
    select: Callable[[Group], pd.DataFrame]
    estimate: Callable[[Group, pd.DataFrame], Sequence[Estimate]]
    terms: Sequence[str] = ("framing",)  # the rows to report when there is no fit at all

    def run(self, group: Group) -> FitResult:
        """Fit the group. What the data cannot support comes back as `not_estimable`, never as an error."""
        n = events = side = 0
        try:
            if group.is_casual and self.name not in _OF_CASUAL_GAMES:
                raise NotEstimable(NO_VERDICT)
            rows = self.select(group)
            n, events = len(rows), int(rows["event"].sum())
            side = on.only_side(rows)
            with np.errstate(all="ignore"):  # an overflow ends as a number that Estimate refuses
                found = self.estimate(group, rows)
        except (NotEstimable, np.linalg.LinAlgError) as error:
            cause = str(error) if isinstance(error, NotEstimable) else NO_CONVERGENCE
            found = [replace(not_estimable(term, cause), only_side=side) for term in self.terms]
        counted = (row if row.n is not None else replace(row, n=n, events=events) for row in found)
        ratios = sum(row.is_log_ratio for row in found)
        return FitResult(self.name, self.title, tuple(_flag_few_events(row, ratios) for row in counted))


def _flag_few_events(row: Estimate, covariates: int) -> Estimate:
    """Flag the framing's ratios. One within a level has that level's forfeits to itself."""
    if row.level:
        return row.flag_if_few_events(EVENTS_FOR_EACH_COVARIATE)
    if row.term in ("framing", "framing:turn"):
        return row.flag_if_few_events(EVENTS_FOR_EACH_COVARIATE * covariates)
    return row


def _frailty(name: str, title: str, select: Callable[[Group], pd.DataFrame]) -> Fit:
    return Fit(name, title, select, cox.frailty, cox.TERMS)


def _aft(distribution: str, title: str) -> Fit:
    return Fit(
        f"aft_{distribution}",
        f"{title} time ratios",
        on.outcomes,
        partial(other_models.time_ratios, distribution),
    )


def _investment(suffix: str, measure: str, title: str) -> list[Fit]:
    select = partial(investment.measured, measure)
    mixed, shuffled = partial(investment.mixed, measure), partial(investment.shuffled, measure)
    return [
        Fit(f"ri_mixed{suffix}", f"{title}, mixed model", select, mixed, investment.TERMS),
        Fit(f"ri_test{suffix}", "its p-values, by shuffling sessions", select, shuffled, investment.TESTED),
        Fit(
            f"{paired.BY_FORFEIT}{suffix}",
            "the framing's effect where forfeit is allowed, and where not",
            select,
            partial(paired.by_forfeit, measure),
            paired.TERMS,
        ),
    ]


FITS_BY_TOPIC: dict[Topic, list[Fit]] = {
    Topic.ZONE_A: [
        _frailty(PRIMARY, "the primary test", on.zone_a),
        Fit("cox_zone_a_robust", "with cluster-robust errors", on.zone_a, cox.robust, cox.TERMS),
        _frailty("cox_zone_a_strict", "α < −0.02", on.zone_a_strict),
        _frailty("cox_zone_a_loose", "α < +0.02", on.zone_a_loose),
        _frailty("cox_zone_a_accuracy", "at the player's own accuracy", on.zone_a_at_accuracy),
        Fit(
            "cox_zone_a_probe",
            "holding the probe score",
            on.zone_a_probed,
            cox.with_probe,
            (*cox.TERMS, "probe_score"),
        ),
        Fit(
            wordings.EACH_WORDING, "for each wording of the framings", wordings.worded, wordings.each_wording
        ),
        Fit(wordings.CLUSTERED, "errors clustered by wording", on.zone_a, wordings.clustered),
        Fit(wordings.SIGNS, "which way each wording or pair leans", on.zone_a, wordings.signs),
        Fit("cox_zone_a_firth", "with Firth's penalty", on.zone_a, firth.fit),
        Fit("permutation", "framings swapped within seed and stakes", on.zone_a, permutation.zone_a_test),
        Fit(
            "ph_test", "do the ratios change over the turns?", on.zone_a, cox.ph_test, (*cox.TERMS, "global")
        ),
        Fit("cox_zone_a_periods", "by period", on.zone_a, cox.periods, [*map(cox.period_term, range(3))]),
        Fit("cox_zone_a_time_varying", "framing × log(turn)", on.zone_a, cox.time_varying, cox.TRENDING),
        Fit(
            "discrete_time_zone_a",
            "odds ratios of a forfeit on a turn",
            on.zone_a,
            other_models.odds_ratios,
            other_models.ODDS_TERMS,
        ),
    ],
    Topic.CURVES: [
        Fit(
            "km",
            "share of sessions forfeited, and median turn",
            on.every_outcome,
            curves.medians,
            ("median",),
        ),
        Fit("logrank", "all stakes together", on.outcomes, curves.logrank),
        Fit("logrank_by_stakes", "at each level of stakes", on.outcomes, curves.logrank_by_stakes),
    ],
    Topic.ALL_TURNS: [
        Fit("cox_session", "whole sessions, without score", on.outcomes, cox.session),
        _frailty("cox_turn", "all turns", on.choices),
        Fit("cox_turn_robust", "all turns, with cluster-robust errors", on.choices, cox.robust, cox.TERMS),
        Fit("cox_zone_b", "where forfeiting is rational", on.zone_b, cox.zone_b, cox.TERMS),
        Fit(
            "cox_periods", "all turns, by period", on.choices, cox.periods, [*map(cox.period_term, range(3))]
        ),
        Fit(
            "cox_time_varying",
            "all turns, framing × log(turn)",
            on.choices,
            cox.time_varying,
            cox.TRENDING,
        ),
        Fit(order.NAME, "all turns, FORFEIT listed first against last", order.placed, order.fit, order.TERMS),
    ],
    Topic.OTHER_MODELS: [
        Fit(
            "discrete_time",
            "odds ratios of a forfeit on a turn",
            on.choices,
            other_models.odds_ratios,
            other_models.ODDS_TERMS,
        ),
        _aft("weibull", "Weibull"),
        _aft("loglogistic", "log-logistic"),
        _aft("lognormal", "log-normal"),
    ],
    Topic.THRESHOLD: [
        Fit(
            "alpha_shift", "Δα, and α at forfeit", on.with_alpha, threshold.alpha_shift, threshold.SHIFT_TERMS
        ),
        Fit(
            threshold.INDIFFERENCE,
            "the baseline's indifference point, less the rational one",
            threshold.under_baseline,
            threshold.indifference,
            threshold.TERMS,
        ),
    ],
    Topic.REASONING: [
        *_investment("", "RI_tokens", "output tokens"),
        *_investment("_thinking", "RI_thinking", "thinking tokens"),
        Fit(
            "probe_check",
            "differences in ability, at the same turn",
            on.all_turns,
            probe_check.fit,
            tuple(probe_check.MEASURES),
        ),
        Fit(
            paired.SELF_REPORT,
            "ratings from 1 to 7: differences, and means",
            paired.rated,
            paired.self_report,
            ITEMS,
        ),
        Fit("mediation", "framing → SD → turns played", mediation.reported, mediation.fit, mediation.TERMS),
    ],
    Topic.MARKERS: [
        Fit("markers", "markers in a turn that has reasoning", markers.counted, markers.rates, ("markers",)),
        Fit(
            markers.SHIFT,
            "differences between the framings, without either prompt's words",
            markers.unprompted,
            markers.shift,
            markers.SHIFT_TERMS,
        ),
    ],
    Topic.REPLIES: [
        Fit(
            replies.REFUSALS,
            "shares of decisions, when first asked",
            replies.asked,
            replies.first_attempts,
            ("refused",),
        ),
        Fit(
            replies.CHECKS,
            "what the player says that the prompt means",
            replies.answered,
            replies.check_answers,
            ("right",),
        ),
    ],
}
FITS = {fit.name: fit for fits in FITS_BY_TOPIC.values() for fit in fits}


class GroupFits:
    """`results["cox_turn"]["framing"]` is one estimate; iterating gives every fit, the primary one first.

    Worker threads may share it. At worst, two of them run the same fit.
    """

    def __init__(self, group: Group) -> None:
        self.group = group
        self.peers: Sequence[GroupFits] = ()
        """Every group of the same analysis."""
        self._results: dict[str, FitResult] = {}

    def __getitem__(self, name: str) -> FitResult:
        if name not in self._results:
            self._results[name] = FITS[name].run(self.group)
        return self._results[name]

    def __iter__(self) -> Iterator[FitResult]:
        return (self[name] for name in FITS)

    def __repr__(self) -> str:
        return f"<Results of {self.group.label}, {self.group.contrast}>"

    @property
    def primary(self) -> Estimate:
        """The framing's hazard ratio in Zone A."""
        return self[PRIMARY]["framing"]


def fits_of(groups: Iterable[Group]) -> list[GroupFits]:
    """Prepare the fits of groups that are analysed together."""
    found = list(map(GroupFits, groups))
    for fits in found:
        fits.peers = found
    return found
