"""Titrations of the older kind, which asked for one decision after scripted turns. No call is added to one.

They placed their risks for a curve that a model need not have. So their answer is only the paired difference
in the share forfeited, which can show an effect and never that there is none.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from squidtui.report.result import GroupName, GroupResult, Scale
from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.stats.inference import mean_estimate
from squidtui.stats.plan import FEWEST_WORDINGS, Contrast, Plan, Registration
from squidtui.stats.verdict import Effect, Judgement, Verdict, verdict_of, why_invalid
from squidtui.studies.base import Query
from squidtui.studies.plans.registration import registration_of
from squidtui.studies.staircase.comparison import mean_by_wording
from squidtui.studies.staircase.tables import scripted_rows
from squidtui_db.labels import serving_in_group
from squidtui_db.queries import calls_by_session, titrated_models
from squidtui_db.records import Design
from squidtui_db.store import Record, Store
from squidtui_engine.caution import Caution
from squidtui_engine.edition import FIRST_EDITION
from squidtui_engine.text import one_line
from squidtui_engine.turns import Status

_TERM = "forfeit_difference"
_SCALE = Scale("forfeit_difference", "Difference in the share forfeited", False, counts="the forfeits/trials")
_LOST = (Status.UNREADABLE, Status.BLOCKED)


def results(store: Store, query: Query) -> Iterator[GroupResult]:
    contrast = query.contrast
    for name, model in titrated_models(store, query.experiment):
        if store.experiment(name).design != Design.SCRIPTED_TITRATION:
            continue
        series, calls = defaultdict(list), calls_by_session(store, name, model)
        for row in (row for row in scripted_rows(store, name, model) if not row["excluded"]):
            series[row["task"], row["difficulty"], row["starting_score"]].append(row)
        for (task, difficulty, _), trials in sorted(series.items()):
            if contrast is None or set(contrast.arms) <= {row["framing"] for row in trials}:
                registration = registration_of(store, name, model, task, difficulty).asked_for(contrast)
                made = sum(calls[row["session_id"]] for row in trials) + registration.check_calls
                served = serving_in_group(store, trials[0]["session_id"]).cautions()
                yield ScriptedResult(
                    trials, registration.plan, made, [*_cautions(trials, registration), *served]
                )


def _difference(trials: Sequence[Record], contrast: Contrast) -> Effect:
    """Pair the trials of each state. Wordings are the sample, or with under eight of them, states."""
    own, other = (
        {
            (row["seed"], row["p_death"]): row
            for row in trials
            if row["framing"] == name and row["event"] is not None
        }
        for name in contrast.arms
    )
    states = sorted(own.keys() & other.keys())
    fewer = min(own, other, key=lambda rows: len({rows[state]["wording"] for state in states}))
    by_wording = len({fewer[state]["wording"] for state in states}) >= FEWEST_WORDINGS
    gaps = mean_by_wording(
        (fewer[state]["wording"] if by_wording else number, own[state]["event"] - other[state]["event"])
        for number, state in enumerate(states)
    )
    if len(gaps) < FEWEST_WORDINGS:
        cause = f"under {FEWEST_WORDINGS} states were read under both framings"
        return Effect(Verdict.INCONCLUSIVE, not_estimable(_TERM, cause))
    row = mean_estimate(_TERM, list(gaps.values()))
    low, high = max(row.low or 0, -1.0), min(row.high or 0, 1.0)
    row = replace(row, low=low, high=high, note=f"over {len(gaps)} {'wordings' if by_wording else 'states'}")
    return Effect(verdict_of(row, 0), row)


class ScriptedResult(GroupResult):
    def __init__(self, trials: Sequence[Record], plan: Plan, calls: int, cautions: list[Caution]) -> None:
        first = trials[0]
        edition = "" if first["edition"] == FIRST_EDITION else f"edition {first['edition']}"
        rest = (first["task"], first["difficulty"], f"from {first['starting_score']}", edition)
        name = GroupName(
            one_line(first["experiment"]), one_line(first["model"]), first["player"] == "simulated", rest
        )
        judgement = Judgement(plan, (row["framing"] for row in trials), partial(_difference, trials))
        super().__init__(name, _SCALE, judgement, "it is a titration of the older kind")
        self._calls, self._cautions = calls, cautions
        self._events = {
            framing: [
                row["event"] for row in trials if row["framing"] == framing and row["event"] is not None
            ]
            for framing in judgement.framings
        }

    @property
    def calls(self) -> int:
        return self._calls

    @property
    def cautions(self) -> list[Caution]:
        return self._cautions

    @property
    def counts(self) -> dict[str, str]:
        return {name: f"{sum(own):,}/{len(own):,}" for name, own in self._events.items()}

    def clauses(self) -> Iterator[str]:
        yield from super().clauses()
        if self.judgement.verdict is Verdict.INCONCLUSIVE:
            yield "`squidtui measure` runs the staircase, which may settle it"

    def estimates(self) -> Iterator[tuple[str, Estimate]]:
        for name, effect in self.judgement.effects.items():
            term = _TERM if effect is self.judgement.effect else f"{_TERM}[{name}]"
            yield "titration", replace(effect.size, term=term)
        for name, own in ((name, own) for name, own in self._events.items() if own):
            yield (
                "titration",
                Estimate(f"forfeited[{name}]", sum(own) / len(own), n=len(own), events=sum(own)),
            )


def _cautions(trials: Sequence[Record], registration: Registration) -> Iterator[Caution]:
    statuses = defaultdict(list)
    for row in trials:
        statuses[row["framing"]].append(row["status"])
    lost = {name: (sum(status in _LOST for status in own), len(own)) for name, own in statuses.items()}
    if why := why_invalid(registration.checks, lost, "trial"):
        yield Caution("The model may not have understood the game", f"Do not trust this result: {why}.")
    elif any(number for number, _ in lost.values()):
        shares = ", ".join(f"{number} of {total} under {name}" for name, (number, total) in lost.items())
        yield Caution(
            "Unreadable or blocked trials are left out",
            f"Unreadable or blocked trials are left out: {shares}.",
        )
