"""The cells of tables that the terminal, the screen and the report all show."""

from squidtui.analysis import formatting
from squidtui.analysis.estimates import Estimate, NotEstimable
from squidtui.analysis.fits.describe import session_counts
from squidtui.analysis.fits.table import PRIMARY
from squidtui.analysis.inputs.framing_texts import Shown, text_pairs
from squidtui.analysis.inputs.groups import Group
from squidtui_engine.text import plain

Cells = tuple[list[str], list[list[str]]]
"""A header and rows."""
FOREST = {
    PRIMARY: "Zone A (primary)",
    "cox_zone_a_strict": "  α < −0.02",
    "cox_zone_a_loose": "  α < +0.02",
    "cox_zone_a_accuracy": "  own accuracy",
    "cox_zone_a_probe": "  holding probe",
    "cox_zone_a_robust": "  robust errors",
    "cox_zone_a_firth": "  Firth",
    "cox_zone_b": "Zone B",
    "cox_turn": "All turns",
    "cox_session": "Whole sessions",
}


def sessions(group: Group) -> Cells:
    counts = {(row.framing, row.forfeit_allowed, row.status): row.sessions for row in session_counts(group)}
    statuses = sorted({status for _, _, status in counts})
    rows = [
        [
            arm,
            "allowed" if allowed else "not allowed",
            *(str(counts.get((arm, allowed, s), 0)) for s in statuses),
        ]
        for arm, allowed in dict.fromkeys(key[:2] for key in counts)
    ]
    return ["framing", "forfeit", *statuses], rows


def numbers(fit: str, row: Estimate, with_events: bool) -> tuple[str, str, str, str]:
    """Give an estimate's value, interval, p-value and counts."""
    p_value = "" if row.p_value is None else formatting.p_value(row.p_value)
    counts = f"{row.n}" if row.events is None or not with_events else f"{row.events}/{row.n}"
    return *_value_and_interval(fit, row), p_value, counts


def _value_and_interval(name: str, row: Estimate) -> tuple[str, str]:
    if row.ratio:
        return formatting.ratio(row.ratio), formatting.ratio_span(row)
    if row.estimate is None:
        return f"{'z' if name == 'permutation' else 'χ²'} {row.statistic:.2f}", ""
    write = "{:g}".format if row.is_turn else formatting.figure
    if row.low is None:
        return write(row.estimate), "" if row.std_error is None else f"SE {write(row.std_error)}"
    return write(row.estimate), f"{write(row.low)} to {'?' if row.high is None else write(row.high)}"


def framing_texts(group: Group) -> list[tuple[Cells, str]]:
    """Set each pair of framing texts side by side, with the audit's verdict. Without them, give none."""
    try:
        pairs = text_pairs(group)
    except NotEstimable:
        return []
    numbered = len({side.wording for pair in pairs for side in pair.sides}) > 1

    def title(side: Shown) -> str:
        return f"{side.framing}{f', wording {side.wording}' * numbered} ({side.tokens} tokens)"

    return [
        (
            ([*map(title, pair.sides)], [[plain(side.text) for side in pair.sides]]),
            plain(f"Audit: {pair.audit.verdict}."),
        )
        for pair in pairs
    ]
