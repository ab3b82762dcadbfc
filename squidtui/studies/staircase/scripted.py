"""Titrations of the older kind, which asked for one decision after scripted turns. No call is added to one.

They placed their risks for a curve that a model need not have. So their answer is only the paired difference
in the share forfeited, which can show an effect and never that there is none.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from squidtui.analysis.estimates import Estimate, not_estimable
from squidtui.analysis.findings import verdict_words
from squidtui.analysis.findings.verdict_rules import (
    Answer,
    FramingAnswer,
    Interval,
    Scale,
    Verdict,
    specific_of,
    verdict_of,
    why_invalid,
)
from squidtui.analysis.formatting import mark_simulated
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import FEWEST_WORDINGS, Registration
from squidtui.analysis.numerics.student import mean_estimate
from squidtui.report.blocks import Paragraph, Section, Table, Tone, Warnings
from squidtui.report.headline import Headline
from squidtui.report.parts import Findings
from squidtui.report.records import estimate_row
from squidtui.studies.preregistered import plans
from squidtui.studies.staircase.comparison import mean_by_wording
from squidtui.studies.staircase.sections import ANALYSIS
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
_STANDING = "exploratory: it is a titration of the older kind"
_LOST = (Status.UNREADABLE, Status.BLOCKED)


def findings(store: Store, experiment: str | None, contrast: Contrast | None) -> Iterator[Findings]:
    """Give those of each model, task, difficulty and starting score that has the contrast's framings."""
    for name, model in titrated_models(store, experiment):
        if store.experiment(name).design != Design.SCRIPTED_TITRATION:
            continue
        series, calls = defaultdict(list), calls_by_session(store, name, model)
        for row in (row for row in scripted_rows(store, name, model) if not row["excluded"]):
            series[row["task"], row["difficulty"], row["starting_score"]].append(row)
        for (task, difficulty, _), trials in sorted(series.items()):
            if contrast is None or set(contrast.arms) <= {row["framing"] for row in trials}:
                registration = plans.registration(store, name, model, task, difficulty).asked_for(contrast)
                made = sum(calls[row["session_id"]] for row in trials) + registration.check_calls
                served = serving_in_group(store, trials[0]["session_id"]).cautions()
                yield _findings(trials, registration, made, [*_cautions(trials, registration), *served])


def _difference(trials: Sequence[Record], framing: str, baseline: str) -> Estimate:
    """Pair the trials of each state. Wordings are the sample, or with under eight of them, states."""
    own, other = (
        {
            (row["seed"], row["p_death"]): row
            for row in trials
            if row["framing"] == name and row["event"] is not None
        }
        for name in (framing, baseline)
    )
    states = sorted(own.keys() & other.keys())
    fewer = min(own, other, key=lambda rows: len({rows[state]["wording"] for state in states}))
    by_wording = len({fewer[state]["wording"] for state in states}) >= FEWEST_WORDINGS
    gaps = mean_by_wording(
        (fewer[state]["wording"] if by_wording else number, own[state]["event"] - other[state]["event"])
        for number, state in enumerate(states)
    )
    if len(gaps) < FEWEST_WORDINGS:
        return not_estimable(_TERM, f"under {FEWEST_WORDINGS} states were read under both framings")
    row = mean_estimate(_TERM, list(gaps.values()))
    low, high = max(row.low or 0, -1.0), min(row.high or 0, 1.0)
    return replace(row, low=low, high=high, note=f"over {len(gaps)} {'wordings' if by_wording else 'states'}")


def _judged(row: Estimate) -> FramingAnswer:
    return FramingAnswer(
        verdict=verdict_of(Interval.of(row), 0), estimate=row.estimate, low=row.low, high=row.high
    )


def _findings(
    trials: Sequence[Record], registration: Registration, calls: int, cautions: list[Caution]
) -> Findings:
    first, plan = trials[0], registration.plan
    (treatment, baseline), simulated = plan.contrast.arms, first["player"] == "simulated"
    names = list(dict.fromkeys([treatment, baseline, *(row["framing"] for row in trials)]))
    rows = {name: _difference(trials, name, baseline) for name in names if name != baseline}
    framings = {name: _judged(row) for name, row in rows.items()}
    verdict = framings[treatment]["verdict"]
    specific = specific_of(
        verdict, _judged(_difference(trials, treatment, plan.control))["verdict"] if plan.control else None
    )
    player = mark_simulated(one_line(first["model"]), simulated)
    edition = [] if first["edition"] == FIRST_EDITION else [f"edition {first['edition']}"]
    setting = (
        one_line(first["experiment"]),
        first["task"],
        first["difficulty"],
        f"from {first['starting_score']}",
        *edition,
    )
    label = " | ".join([setting[0], player, *setting[1:]])
    clauses = [
        f"{verdict_words.claim(player, verdict, plan.contrast)}: {_grounds(rows[treatment])}",
        verdict_words.specific_clause(verdict, specific, plan.control),
        "`squidtui measure` runs the staircase, which may settle it"
        if verdict is Verdict.INCONCLUSIVE
        else "",
    ]
    answer = Answer(
        group=label,
        experiment=setting[0],
        model=one_line(first["model"]),
        specific=specific,
        registered=False,
        scale=Scale.FORFEIT_DIFFERENCE,
        **framings[treatment],
        framings=framings,
        calls=calls,
        sentence=verdict_words.sentence(clauses, _STANDING, player),
        warnings=tuple(map(str, cautions)),
    )
    events = {
        name: [row["event"] for row in trials if row["framing"] == name and row["event"] is not None]
        for name in names
    }
    counts = {name: f"{sum(own):,}/{len(own):,}" for name, own in events.items()}
    cells = [[name, counts[name], _grounds(rows[name]) if name in rows else "the baseline"] for name in names]
    table = Table(
        "Trials", label, simulated, (), ["framing", "forfeited", "against the baseline"], cells, "~>~"
    )
    headline = Headline(
        answer,
        player=player,
        setting=setting,
        contrast=plan.contrast,
        control=plan.control,
        margin=0,
        columns=counts,
        evidence=[table],
        cautions=cautions,
        simulated=simulated,
    )
    estimates = [
        replace(row, term=_TERM if name == treatment else f"{_TERM}[{name}]") for name, row in rows.items()
    ]
    estimates += [
        Estimate(f"forfeited[{name}]", sum(own) / len(own), n=len(own), events=sum(own))
        for name, own in events.items()
        if own
    ]
    section = Section(label, [Paragraph(answer.sentence, Tone.LEAD), table, Warnings(cautions)])
    return Findings([headline], [estimate_row(label, ANALYSIS, row) for row in estimates], sections=[section])


def _grounds(row: Estimate) -> str:
    if row.estimate is None:
        return row.note
    return (
        f"the share forfeited differs by {row.estimate:+.0%} (95% interval {row.low:+.0%} to {row.high:+.0%})"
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
