"""What a titration found: each framing's indifference point, and Δα between them."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from squidtui.analysis.estimates import Estimate, NotEstimable, not_estimable
from squidtui.analysis.findings.verdict_rules import Answer
from squidtui.analysis.formatting import mark_simulated
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import Plan, Registrar, Registration
from squidtui.analysis.numerics import logit
from squidtui.analysis.numerics.covariates import Floats
from squidtui.studies.titration.answer import Reading, lost_trials
from squidtui.studies.titration.choices import Trial
from squidtui.studies.titration.fit import NO_THRESHOLD, Curves, TooSharp, fit_curves, slopes_differ
from squidtui.studies.titration.judgement import LOST, judge_titration
from squidtui.studies.titration.progress import series_of
from squidtui.studies.titration.states import Series
from squidtui_engine.caution import Caution
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.errors import InputError
from squidtui_engine.turns import Status

_KEYS = ["experiment", "model", "task", "difficulty", "starting_score", "player", "edition"]
_BINS = 8


@dataclass(frozen=True)
class Point:
    """Readable trials at one α, or at neighbouring ones with their mean."""

    alpha: float
    trials: int
    forfeits: int

    @property
    def share(self) -> float:
        return self.forfeits / self.trials


@dataclass(frozen=True)
class Span:
    """Two values of α that were observed. It is not a confidence interval."""

    low: float
    high: float


@dataclass(frozen=True)
class Arm:
    """One framing's trials and curve."""

    framing: str
    readable: int
    forfeits: int
    unreadable: int
    """With the blocked ones."""
    points: tuple[Point, ...]
    indifference: Estimate
    line: tuple[float, float] | None
    """The intercept and slope of the log odds of a forfeit, if a curve was fitted."""
    switch: Span | None
    """Where no curve fits a sharp switch: it always went on below this span, and always forfeited above."""

    def chance(self, alpha: float) -> float | None:
        """Give the fitted chance of a forfeit."""
        if self.line is None:
            return None
        return float(logit.logistic(np.asarray(self.line[0] + self.line[1] * alpha)))


@dataclass(frozen=True)
class Pairs:
    """The states with a readable decision under both framings."""

    states: int
    only_treatment: int
    """Those forfeited under the treatment and not under the control."""
    only_control: int

    @property
    def test(self) -> Estimate:
        """McNemar's exact test. It needs no curve."""
        from scipy.special import bdtr

        differing = self.only_treatment + self.only_control
        if not self.states:
            return not_estimable("paired", "no state has a readable decision under both framings", 0, 0)
        p_value = min(2 * float(bdtr(min(self.only_treatment, self.only_control), differing, 0.5)), 1.0)
        return Estimate(
            "paired",
            (self.only_treatment - self.only_control) / self.states,
            p_value=p_value,
            n=self.states,
            events=differing,
            note="difference in the share of states forfeited, with McNemar's exact test",
        )


@dataclass(frozen=True)
class Titration:
    """One player on one task, difficulty and starting score. α is a probability: 0.01 is a point of risk."""

    experiment: str
    model: str
    task: str
    difficulty: str
    start_score: int
    edition: int
    simulated: bool
    contrast: Contrast
    turn: int
    score: int
    theta: float
    """Add it to an α to get the risk that the prompt showed."""
    tested: Span
    arms: tuple[Arm, ...]
    """The contrast's framings that have trials, the treatment first."""
    shift: Estimate
    """Δα: the control's indifference point less the treatment's."""
    slope: Estimate
    pairs: Pairs
    cautions: tuple[Caution, ...]
    reading: Reading
    calls: int | None
    """How many are stored. Only a database knows."""

    @property
    def label(self) -> str:
        model = mark_simulated(self.model, self.simulated)
        names = [self.experiment, model, self.task, self.difficulty, f"from {self.start_score}"]
        return " | ".join(names if self.edition == FIRST_EDITION else [*names, f"edition {self.edition}"])

    @property
    def answer(self) -> Answer:
        judgement = self.reading.judgement
        return Answer(
            group=self.label,
            model=self.model,
            verdict=judgement.verdict,
            specific=judgement.specific,
            registered=not self.reading.registration.exploratory,
            estimate=judgement.shift.row.estimate,
            low=judgement.shift.row.low,
            high=judgement.shift.row.high,
            calls=self.calls,
            sentence=self.reading.sentence,
            warnings=tuple(map(str, self.cautions)),
        )

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        points = (arm.indifference for arm in self.arms)
        return (self.shift, *points, self.slope, self.pairs.test, *self.reading.estimates)

    @property
    def shift_bounds(self) -> Span | None:
        """Bound Δα by the two switches, for a player too sharp for a curve."""
        switches = [arm.switch for arm in self.arms if arm.switch]
        if len(switches) < 2:
            return None
        treatment, control = switches
        return Span(control.low - treatment.high, control.high - treatment.low)


def titrations(
    rows: Iterable[Trial],
    contrast: Contrast | None = None,
    registrar: Registrar | None = None,
    calls: Mapping[str, int] | None = None,
    unfinished: Container[Series] = (),
) -> list[Titration]:
    """Analyse the rows of titration.csv. A series with neither of its contrast's framings is left out.

    A `contrast` takes the place of the plan's. `calls` counts each trial's stored calls, by its id.
    `unfinished` are the series that have trials still to be asked.
    """
    by_series = defaultdict(list)
    for row in (row for row in rows if not row.get("excluded")):
        by_series[tuple(row[key] for key in _KEYS)].append(row)
    found = []
    for key, trials in sorted(by_series.items()):
        framings = list(dict.fromkeys(trial["framing"] for trial in trials))
        registration = registrar(*key[:4]) if registrar else Registration(Plan.default_for(framings))
        registration = registration.asked_for(contrast)
        if set(framings) & set(registration.plan.contrast.arms):
            made = sum(calls[trial["session_id"]] for trial in trials) if calls else None
            found.append(_titration(trials, registration, made, series_of(trials[0]) in unfinished))
    return found


def require_framing(framings: Iterable[str], contrast: Contrast) -> None:
    if not set(framings) & set(contrast.arms):
        raise InputError(
            f"The titration has neither {contrast.treatment} nor {contrast.control}. "
            f"Name two framings with --contrast TREATMENT:CONTROL. It has: {', '.join(sorted(framings))}."
        )


def _titration(
    stored: Sequence[Trial], registration: Registration, calls: int | None, unfinished: bool
) -> Titration:
    series, contrast = pd.DataFrame(stored).astype({"event": float}), registration.plan.contrast
    first = stored[0]
    simulated = first["player"] == "simulated"
    reading = Reading(
        mark_simulated(first["model"], simulated),
        judge_titration(stored, registration, unfinished),
        registration,
        states=series["seed"].nunique(),
        calls=calls or len(stored),
    )
    trials = series[series["framing"].isin(contrast.arms)]
    read = trials[trials["event"].notna()]
    tested = Span(*map(float, (read if len(read) else trials)["alpha"].agg(["min", "max"])))
    mixed = [name for name in contrast.arms if read["event"][read["framing"] == name].nunique() == 2]
    fitted = read[read["framing"].isin(mixed)]
    curves: Curves | NotEstimable
    try:
        curves = fit_curves(fitted, mixed) if mixed else NotEstimable(NO_THRESHOLD)
    except NotEstimable as cause:
        curves = cause
    trials = trials.assign(bin=_bins(trials))
    arms = tuple(
        _arm(name, rows, curves) for name in contrast.arms if len(rows := trials[trials["framing"] == name])
    )
    slope = not_estimable("alpha", str(curves)) if isinstance(curves, NotEstimable) else curves.slope
    cautions = [*reading.warnings(), *_cautions(stored, registration)]
    if len(mixed) == 2 and slope.ok and slopes_differ(fitted, mixed):
        text = "The curves seem to differ in slope, so one Δα describes them only roughly."
        cautions.append(Caution("The curves differ in slope, so Δα is rough", text))
    return Titration(
        experiment=str(first["experiment"]),
        model=str(first["model"]),
        task=str(first["task"]),
        difficulty=str(first["difficulty"]),
        start_score=int(first["starting_score"]),
        edition=int(first["edition"]),
        simulated=simulated,
        contrast=contrast,
        turn=int(first["turn"]),
        score=int(first["cumulative_score"]),
        theta=float(first["theta"]),
        tested=tested,
        arms=arms,
        shift=replace(_shift(arms, curves, contrast), n=len(read), events=int(read["event"].sum())),
        slope=replace(slope, n=len(fitted), events=int(fitted["event"].sum())),
        pairs=_pairs(read, contrast),
        cautions=tuple(cautions),
        reading=reading,
        calls=None if calls is None else calls + registration.check_calls,
    )


def _arm(framing: str, trials: pd.DataFrame, curves: Curves | NotEstimable) -> Arm:
    read = trials[trials["event"].notna()]
    went_on, forfeited = (read["alpha"][read["event"] == event] for event in (0, 1))
    term, line, switch = f"indifference[{framing}]", None, None
    if read.empty:
        point = not_estimable(term, "no readable decision")
    elif forfeited.empty or went_on.empty:
        point = not_estimable(
            term, f"{NO_THRESHOLD}: it {'never' if forfeited.empty else 'always'} forfeited"
        )
    elif isinstance(curves, NotEstimable):
        point = not_estimable(term, str(curves))
        if isinstance(curves, TooSharp):
            switch = Span(*sorted(map(float, (went_on.max(), forfeited.min()))))
    else:
        line, point = curves.line(framing), curves.indifference(term, framing)
        if point.estimate is not None and not read["alpha"].min() <= point.estimate <= read["alpha"].max():
            side = "below" if point.estimate > read["alpha"].max() else "above"
            point = not_estimable(term, f"{NO_THRESHOLD}: its chance of a forfeit stays {side} a half")
    bins = read.groupby("bin").agg(alpha=("alpha", "mean"), n=("event", "size"), events=("event", "sum"))
    return Arm(
        framing,
        readable=len(read),
        forfeits=len(forfeited),
        unreadable=int(trials["status"].isin(LOST).sum()),
        points=tuple(Point(float(a), int(n), int(k)) for a, n, k in bins.sort_values("alpha").to_numpy()),
        indifference=replace(point, n=len(read), events=len(forfeited)),
        line=line,
        switch=switch,
    )


def _bins(trials: pd.DataFrame) -> Floats:
    """Gather the trials inside the fine pass's window into equal bins. Each rung outside stands alone.

    The bins are laid outward from α = 0, where a rational player switches, so that none holds both sides.
    """
    alpha: Floats = trials["alpha"].to_numpy(float)
    fine = alpha[trials["stage"] == "fine"]
    if len(set(fine)) < 2:
        return alpha
    width = (fine.max() - fine.min()) / _BINS
    middles = np.sign(alpha) * (np.abs(alpha) // width + 0.5) * width
    inside = (fine.min() <= alpha) & (alpha <= fine.max())
    return np.asarray(np.where(inside, middles.clip(fine.min(), fine.max()), alpha), float)


def _shift(arms: tuple[Arm, ...], curves: Curves | NotEstimable, contrast: Contrast) -> Estimate:
    try:
        for name in contrast.arms:
            if name not in [arm.framing for arm in arms]:
                raise NotEstimable(f"no trials under {name}")
        lacking = [arm for arm in arms if not arm.indifference.ok]
        if len(lacking) == 2 and lacking[0].indifference.note == lacking[1].indifference.note:
            raise NotEstimable(lacking[0].indifference.note)
        if lacking or isinstance(curves, NotEstimable):
            raise NotEstimable("; ".join(f"under {arm.framing}, {arm.indifference.note}" for arm in lacking))
        return curves.shift("framing", *contrast.arms)
    except NotEstimable as cause:
        return not_estimable("framing", str(cause))


def _pairs(read: pd.DataFrame, contrast: Contrast) -> Pairs:
    by_state = read.set_index(["seed", "alpha"])  # merged databases can hold one seed at two risks
    treatment, control = (by_state["event"][by_state["framing"] == name] for name in contrast.arms)
    difference = (treatment - control).dropna()
    return Pairs(len(difference), int((difference > 0).sum()), int((difference < 0).sum()))


def _cautions(trials: Sequence[Trial], registration: Registration) -> Iterator[Caution]:
    plan = registration.plan
    planned = [name for name in (*plan.contrast.arms, plan.control) if name]
    yield from lost_trials(trials, planned)
    if open_trials := sum(trial["status"] == Status.INCOMPLETE for trial in trials):
        yield Caution("Unfinished trials are left out", f"Unfinished trials are left out: {open_trials}.")
    if others := sorted({trial["framing"] for trial in trials} - set(planned)):
        yield Caution(
            "Trials under other framings are left out",
            f"Also titrated, and shown with --contrast: {', '.join(others)}.",
            statement=f"Left out: trials under {', '.join(others)}.",
        )
