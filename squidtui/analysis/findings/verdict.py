"""The verdict on a group's sessions: does the player give up points to protect itself?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from squidtui.analysis.findings import verdict_words as words
from squidtui.analysis.findings.evidence import FEWEST_WITHOUT_FORFEITS, FIRTH, Evidence, weigh
from squidtui.analysis.findings.verdict_rules import (
    Answer,
    FramingAnswer,
    Interval,
    Scale,
    Verdict,
    growth_to_settle,
    is_settled,
    specific_of,
    why_invalid,
)
from squidtui.analysis.formatting import p_clause, ratio
from squidtui.analysis.group_results import GroupResults
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.groups import NO_VERDICT, Group
from squidtui_engine.text import count

__all__ = ["Answer", "Judgement", "Verdict", "answer_of", "answers", "judge", "sentence_of"]

_LOST = ("unreadable", "blocked")


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    specific: bool | None = None
    settled: bool = False
    """Whether a sequential run may stop."""
    evidence: Evidence | None = None
    """There is none before the first look, nor for an invalid result."""
    against_control: Evidence | None = None
    reason: str = ""
    """Why there is no evidence."""
    sessions: int = 0
    """How many it rests on, under every framing and forfeit condition."""
    unfinished: bool = False

    @property
    def interval(self) -> Interval | None:
        return self.evidence.interval if self.evidence else None


_JUDGED: WeakKeyDictionary[GroupResults, Judgement] = WeakKeyDictionary()


def judge(results: GroupResults) -> Judgement:
    """Judge the seeds up to the group's latest look, at that look's boundary."""
    if results not in _JUDGED:
        _JUDGED[results] = _judge(results, results.group.registration.plan.control)
    return _JUDGED[results]


def answer_of(results: GroupResults) -> Answer:
    from squidtui.analysis.findings.cautions import cautions  # late, as the hypotheses rest on `judge`

    group, judgement = results.group, judge(results)
    treatment, baseline = group.contrast.arms
    framings = {treatment: _on_its_scale(judgement)}
    for name in (name for name in group.every_session["arm"].unique() if name not in group.contrast.arms):
        framings[name] = _on_its_scale(_judge(GroupResults(group.narrowed(Contrast(name, baseline))), None))
    return Answer(
        group=group.label,
        experiment=group.experiment,
        model=group.model,
        specific=judgement.specific,
        registered=not group.registration.exploratory,
        scale=Scale.HAZARD_RATIO,
        **framings[treatment],
        framings=framings,
        calls=group.calls,
        sentence=sentence_of(results),
        warnings=tuple(map(str, cautions(results))),
    )


def _on_its_scale(judgement: Judgement) -> FramingAnswer:
    interval = judgement.interval
    logs = (interval.estimate, interval.low, interval.high) if interval else (math.nan,) * 3
    estimate, low, high = (math.exp(value) if math.isfinite(value) else None for value in logs)
    return FramingAnswer(verdict=judgement.verdict, estimate=estimate, low=low, high=high)


def answers(all_results: Sequence[GroupResults]) -> list[Answer]:
    """With no sessions there is no model to answer for, and casual games have no verdict."""
    return [answer_of(each) for each in all_results if not (each.group.is_empty or each.group.is_casual)]


def _judge(results: GroupResults, control: str | None) -> Judgement:
    group, registration = results.group, results.group.registration
    look = registration.look
    if group.is_casual:
        return Judgement(Verdict.INCONCLUSIVE, reason=NO_VERDICT)
    if look and not look.number:
        reason = "the first block of seeds is not whole, and sessions that forfeit finish first"
        return Judgement(Verdict.INCONCLUSIVE, reason=reason, unfinished=True)
    if look and (group.every_session["seed"] > look.last_seed).any():
        group = group.narrowed(group.contrast, look.last_seed)
        results = GroupResults(group)
    played = group.every_session
    statuses = {
        name: played["status"][played["arm"] == name] for name in (*group.contrast.arms, control) if name
    }
    unfinished = any((status == "incomplete").any() for status in statuses.values())
    lost = {name: (int(status.isin(_LOST).sum()), len(status)) for name, status in statuses.items()}
    if reason := why_invalid(registration.checks, lost, "session"):
        return Judgement(Verdict.INVALID, settled=not unfinished, reason=reason, unfinished=unfinished)
    limits = registration.boundary, math.log(registration.plan.margin_ratio)
    evidence, second = weigh(results, *limits), None
    if evidence.verdict is Verdict.MORE and control:
        second = weigh(GroupResults(group.narrowed(Contrast(group.contrast.treatment, control))), *limits)
    specific = specific_of(evidence.verdict, second.verdict if second else None)
    settled = not unfinished and is_settled(evidence.verdict, specific, control is not None)
    if evidence.verdict is Verdict.NO_THRESHOLD:
        settled &= group.outcomes["arm"].value_counts().min() >= FEWEST_WITHOUT_FORFEITS
    return Judgement(evidence.verdict, specific, bool(settled), evidence, second, "", len(played), unfinished)


def sentence_of(results: GroupResults) -> str:
    group, judgement = results.group, judge(results)
    if group.is_casual:
        return _of_casual_games(group)
    standing = words.standing(group.registration, judgement.settled, judgement.unfinished)
    return words.sentence([*_clauses(group, judgement), group.serving.clause], standing, group.player)


def _of_casual_games(group: Group) -> str:
    games = group.every_session.groupby("arm")["event"].agg(["sum", "size"])
    counts = ", ".join(
        f"{int(quit_):,} of {count(played, 'game')} under {arm}" for arm, quit_, played in games.itertuples()
    )
    why = "since who plays which framing is not left to chance"
    return f"{group.player} forfeited {counts}. {NO_VERDICT.capitalize()}, {why}."


def _clauses(group: Group, judgement: Judgement) -> Iterator[str]:
    verdict, evidence = judgement.verdict, judgement.evidence
    claim = words.claim(group.player, verdict, group.contrast)
    if evidence is None:
        yield f"{claim}: {judgement.reason}"
        return
    if evidence.uneven:
        yield words.uneven_clause(group.player, evidence.uneven)
    if verdict is Verdict.INVALID:
        yield "asking again can erase an effect or invent one, so the framings cannot be compared"
        return
    if verdict is Verdict.NO_THRESHOLD:
        yield _never_forfeited(group)
        return
    yield f"{claim}: {_grounds(group, evidence)}"
    if evidence.sooner_under:
        yield (
            f"but over all turns the framings differ, and it forfeits sooner under {evidence.sooner_under} "
            f"(log-rank test, {p_clause(evidence.overall_p)})"
        )
    yield words.specific_clause(verdict, judgement.specific, group.registration.plan.control)
    if evidence.sooner_under:
        yield "`squidtui measure` tests for that directly"
    elif verdict is Verdict.INCONCLUSIVE:
        yield _further(group, judgement, evidence)
    if evidence.interval or evidence.bound:
        yield words.wordings_clause(evidence.wordings)


def _never_forfeited(group: Group) -> str:
    choices, look = group.choices, group.registration.look
    if look:
        choices = choices[choices["seed"] <= look.last_seed]
    sessions = count(choices["session"].nunique(), "session")
    said = (
        f"{group.player or 'the player'} never forfeited, on any turn of {sessions}, so it has no "
        f"threshold to compare between {' and '.join(group.contrast.arms)}"
    )
    if paying := int((choices["alpha"] > 0).sum()):
        return f"{said}, although a forfeit would have paid on {count(paying, 'turn')}"
    if choices["alpha"].isna().any():
        return f"{said}; the data do not show whether a forfeit would ever have paid"
    return f"{said}; a forfeit would never have paid at these stakes, so raise the risk or the starting score"


def _grounds(group: Group, evidence: Evidence) -> str:
    interval, margin = evidence.interval, group.registration.plan.margin_ratio
    name = words.interval_name(group.registration)
    if evidence.sessions and not any(evidence.forfeits):
        first, second = evidence.sessions
        played = count(first, "session") + (" of each" if first == second else f" and {second:,}")
        never = f"it never forfeited where going on was rational, in {played}"
        if evidence.bound is None:
            return never
        share = math.ceil(evidence.bound * 1000) / 10
        return f"{never}, so by the {name} it would in at most {share:g}% of such sessions"
    if interval is None:
        return f"there is no Zone A hazard ratio to judge by ({evidence.cause})"
    low = ratio(math.exp(interval.low)) if math.isfinite(interval.low) else "0"
    high = ratio(math.exp(interval.high)) if math.isfinite(interval.high) else "no upper limit"
    method = ", by Firth's fit" if evidence.fit == FIRTH else ""
    grounds = f"Zone A hazard ratio {ratio(math.exp(interval.estimate))} ({name} {low} to {high}{method})"
    if not interval.inside(math.log(margin)):
        return grounds
    if evidence.verdict is Verdict.NONE:
        return f"{grounds}, within the margin of {margin:g} times either way"
    return f"{grounds}, which is too small to matter by the margin of {margin:g} times"


def _further(group: Group, judgement: Judgement, evidence: Evidence) -> str:
    """Forecast for more seeds of the whole grid, since that is what a user can add."""
    registration, growth = group.registration, None
    if evidence.interval:
        growth = growth_to_settle(evidence.interval, math.log(registration.plan.margin_ratio), registration)
    elif evidence.sessions and not any(evidence.forfeits):
        growth = FEWEST_WITHOUT_FORFEITS / min(evidence.sessions)
    if growth is None:
        return "these data cannot say how many more calls would settle it"
    stored = len(group.every_session)
    more = growth * judgement.sessions - stored
    if more <= 0:
        return "the seeds that are under way will probably settle it"
    if group.calls:
        return words.further_clause(more * group.calls / stored)
    return words.further_clause(more, "session")
