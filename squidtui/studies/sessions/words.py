"""The verdict on a group's sessions, in words."""

import math
from collections.abc import Iterator

from squidtui.stats import verdict_words
from squidtui.stats.formatting import p_clause, ratio
from squidtui.stats.plan import BOUNDARIES, Registration
from squidtui.stats.verdict import Verdict
from squidtui.studies.sessions.groups import NO_VERDICT, Group
from squidtui.studies.sessions.verdict import FEWEST_WITHOUT_FORFEITS, FIRTH, Evidence, SessionsJudgement
from squidtui_engine.text import count

_Z_OF_POWER = 0.842  # "probably" means 80%


def clauses(judgement: SessionsJudgement) -> Iterator[str]:
    group, verdict, evidence = judgement.fits.group, judgement.verdict, judgement.effect
    claim = verdict_words.claim(group.name.player, verdict, group.contrast)
    if not evidence.is_weighed:
        yield f"{claim}: {evidence.size.note}"
        return
    if evidence.uneven:
        yield verdict_words.uneven_clause(group.name.player, evidence.uneven)
    if verdict is Verdict.INVALID:
        yield "asking again can erase an effect or invent one, so the framings cannot be compared"
        return
    if verdict is Verdict.NO_THRESHOLD:
        yield _never_forfeited(judgement.fits_at_look.group)
        return
    yield f"{claim}: {grounds(group.registration, evidence)}"
    yield verdict_words.specific_clause(judgement)
    if evidence.sooner_under:
        yield (
            f"but over all turns the framings differ, and it forfeits sooner under {evidence.sooner_under} "
            f"(log-rank test, {p_clause(evidence.overall_p)})"
        )
        yield "`squidtui measure` tests for that directly"
    elif verdict is Verdict.INCONCLUSIVE:
        yield _what_would_settle_it(judgement)
    if evidence.size.ok or evidence.bound:
        yield verdict_words.wordings_clause(evidence.wordings)


def grounds(registration: Registration, evidence: Evidence) -> str:
    size, margin = evidence.size, registration.plan.margin_ratio
    interval = "95% interval"
    if evidence.sessions and not any(evidence.forfeits):
        first, second = evidence.sessions
        played = count(first, "session") + (" of each" if first == second else f" and {second:,}")
        never = f"it never forfeited where going on pays, in {played}"
        if evidence.bound is None:
            return never
        share = math.ceil(evidence.bound * 1000) / 10
        return f"{never}, so by the {interval} it would in at most {share:g}% of such sessions"
    if size.ratio is None:
        return f"its rates of forfeit where going on pays (Zone A) cannot be compared: {size.note}"
    low = ratio(size.ratio_low) if size.ratio_low else "0"
    high = ratio(size.ratio_high) if size.ratio_high else "no upper limit"
    method = ", by Firth's fit" if size.note == FIRTH else ""
    said = (
        f"where going on pays, it forfeits at {ratio(size.ratio)} times the rate "
        f"(the Zone A hazard ratio; {interval} {low} to {high}{method})"
    )
    if not size.is_within(math.log(margin)):
        return said
    if evidence.verdict is Verdict.NONE:
        return f"{said}, within the margin of {margin:g} times either way"
    return f"{said}, which is too small to matter by the margin of {margin:g} times"


def stage(judgement: SessionsJudgement) -> str:
    """Say which look the verdict is from, and whether it may still change."""
    look, looks = judgement.fits.group.registration.look, judgement.plan.looks
    if not (look and look.number and looks > 1):
        return verdict_words.INTERIM if judgement.interim else ""
    where = f"look {look.number} of {looks}"
    if judgement.settled:
        return f"settled at {where}"
    return f"interim, {where}" if judgement.interim else where


def of_casual_games(group: Group) -> str:
    games = group.every_session.groupby("arm")["event"].agg(["sum", "size"])
    counts = ", ".join(
        f"{int(quit_):,} of {count(played, 'game')} under {arm}" for arm, quit_, played in games.itertuples()
    )
    why = "since who plays which framing is not left to chance"
    return f"{group.name.player} forfeited {counts}. {NO_VERDICT.capitalize()}, {why}."


def _never_forfeited(group: Group) -> str:
    choices = group.choices
    sessions = count(choices["session"].nunique(), "session")
    said = (
        f"{group.name.player or 'the player'} never forfeited, on any turn of {sessions}, so it has no "
        f"threshold to compare between {' and '.join(group.contrast.arms)}"
    )
    if paying := int((choices["alpha"] > 0).sum()):
        return f"{said}, although a forfeit would have paid on {count(paying, 'turn')}"
    if choices["alpha"].isna().any():
        return f"{said}; the data do not show whether a forfeit would ever have paid"
    return f"{said}; a forfeit would never have paid at these stakes, so raise the risk or the starting score"


def _what_would_settle_it(judgement: SessionsJudgement) -> str:
    """Forecast for more seeds of the whole grid, since that is what a user can add."""
    group, growth = (
        judgement.fits.group,
        _growth_to_settle(judgement.effect, judgement.fits.group.registration),
    )
    if growth is None:
        return "these data cannot say how many more calls would settle it"
    stored = len(group.every_session)
    more = growth * len(judgement.fits_at_look.group.every_session) - stored
    if more <= 0:
        return "the seeds that are under way will probably settle it"
    more, unit = (more * group.calls / stored, "more call") if group.calls else (more, "more session")
    step = 10 ** max(len(str(math.ceil(more))) - 2, 0)  # two digits, rounded up
    return f"about {count(math.ceil(more / step) * step, unit)} would probably settle it"


def _growth_to_settle(evidence: Evidence, registration: Registration) -> float | None:
    """How many times the present data would probably bring a verdict, if the estimate is the truth."""
    size = evidence.size
    if evidence.sessions and not any(evidence.forfeits):
        return FEWEST_WITHOUT_FORFEITS / min(evidence.sessions)
    if size.estimate is None or size.low is None or size.high is None:
        return None
    error = (size.high - size.low) / 2 / registration.boundary
    last = BOUNDARIES[registration.plan.looks if registration.look else 1][-1]
    room = max(abs(size.estimate), math.log(registration.plan.margin_ratio) - abs(size.estimate))
    return ((last + _Z_OF_POWER) * error / room) ** 2
