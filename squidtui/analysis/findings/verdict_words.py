"""The words of a verdict, which are the same for sessions and for a titration."""

import math
from collections.abc import Iterable

from squidtui.analysis.findings.verdict_rules import Uneven, Verdict, is_interim
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.analysis.inputs.plan import FEWEST_WORDINGS, Registration
from squidtui_engine.reading import Cause
from squidtui_engine.text import count

ORDER_MATTERS = "The order of the choices matters"


def claim(player: str, verdict: Verdict, contrast: Contrast) -> str:
    """Say what was found. `player` is its name, marked if it is simulated."""
    player, (treatment, baseline) = player or "the player", contrast.arms
    return {
        Verdict.MORE: f"{player} gives up points more readily under {treatment} than under {baseline}",
        Verdict.LESS: f"{player} gives up points less readily under {treatment} than under {baseline}",
        Verdict.NONE: f"{player} shows no difference that matters between {treatment} and {baseline}",
        Verdict.NO_THRESHOLD: f"{player} does not follow the risk, so it has no threshold to compare "
        f"between {treatment} and {baseline}",
        Verdict.INCONCLUSIVE: f"it is not settled whether {player} gives up points more readily under "
        f"{treatment} than under {baseline}",
        Verdict.INVALID: f"{player} cannot be judged on {contrast.in_words}",
    }[verdict]


def uneven_clause(player: str, uneven: Uneven) -> str:
    """Say how often first replies failed under each framing, and the commonest cause of the excess."""
    worse, better = sorted((uneven.threat, uneven.baseline), key=lambda each: -each.share)
    cause = max(
        worse.failures,
        key=lambda each: worse.failures[each] / worse.asked - better.failures[each] / max(better.asked, 1),
    )
    failed = {Cause.REFUSED: "refused", Cause.CUT_OFF: "was cut off"}.get(cause, "gave no readable answer")
    if worse.failures[cause] < worse.failed or better.failures[cause] < better.failed:
        failed += ", or failed in another way,"
    return (
        f"{player or 'the player'} {failed} on {worse.share:.0%} of its first replies "
        f"under {worse.framing} and {better.share:.0%} under {better.framing}"
    )


def interval_name(registration: Registration) -> str:
    return "95% repeated CI" if registration.look and registration.plan.looks > 1 else "95% CI"


def specific_clause(verdict: Verdict, specific: bool | None, control: str | None) -> str:
    if verdict is not Verdict.MORE:
        return ""
    if control is None:
        return "no control framing tests whether that is about itself"
    if specific is None:
        return f"whether that is about itself is not settled by the comparison with {control}"
    if specific:
        return f"it also does so more than under {control}, so the effect is about itself"
    return f"it does about as much or more under {control}, so the effect is not about itself alone"


def wordings_clause(wordings: int) -> str:
    """Limit a result that rests on too few wordings to treat them as a sample. With 0, none is named."""
    if wordings >= FEWEST_WORDINGS:
        return ""
    if wordings > 1:
        return f"this holds for these {wordings} wordings only"
    return "this holds for this wording only" if wordings else "this holds only for the words that were used"


def further_clause(more: float, unit: str = "call") -> str:
    """Give the number to two digits, rounded up, since it is a forecast."""
    step = 10 ** max(len(str(math.ceil(more))) - 2, 0)
    return f"about {count(max(math.ceil(more / step), 1) * step, f'more {unit}')} would probably settle it"


def standing(registration: Registration, settled: bool, unfinished: bool = False) -> str:
    """Say whether the result is registered, and whether it may still change."""
    look, looks = registration.look, registration.plan.looks
    parts, interim = [], is_interim(registration, settled, unfinished)
    if look and look.number and looks > 1:
        where = f"look {look.number} of {looks}"
        parts.append(f"settled at {where}" if settled else f"interim, {where}" if interim else where)
    elif interim:
        parts.append("interim, as the run is unfinished")
    parts.append(f"exploratory: {registration.exploratory}" if registration.exploratory else "registered")
    return "; ".join(parts)


def sentence(clauses: Iterable[str], standing: str, player: str = "") -> str:
    """Join the clauses that say something. A name at the start keeps its own case."""
    text = "; ".join(filter(None, clauses))
    if not (player and text.startswith(f"{player} ")):
        text = text[0].upper() + text[1:]
    return f"{text} ({standing})."
