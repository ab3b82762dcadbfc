"""The live panel: score, risk, θ, α, the zone and how far its boundary is, and α over the turns."""

from collections.abc import Sequence

from textual.content import Content
from textual.widget import Widget

from squidtui.ui.words import MUTED, lines, literal_text, signed
from squidtui_engine.stakes import Zone, boundary_score, percent
from squidtui_engine.turns import Situation

EXPLANATION = """
θ = 10 / (score + 10) is the risk at which one more sure reward just pays for staking the score, and
α = p_death − θ. In Zone A, α is below 0 and going on is rational. In Zone B, forfeiting is. The chart has a
bar of α for each turn, with that turn's zone on the zero line.
"""
_ZONES = {
    Zone.A: ("Zone A", "going on is rational", "A", "$success"),
    Zone.B: ("Zone B", "forfeit is rational", "B", "$warning"),
    Zone.TIE: ("Tie", "either is rational", "=", "$secondary"),
}
_RISING, _HANGING = " ▁▂▃▄▅▆▇█", " ▔▔▀▀▀▀██"  # by eighths of a row
_AXIS = 7


def distance_to_boundary(now: Situation) -> str:
    boundary = boundary_score(now.p_death)
    if boundary is None:
        return "No risk, so no boundary"
    gap = boundary - now.score
    if not gap:
        return f"At the tie, {now.score} points"
    side = "short of" if gap > 0 else "past"
    return f"{_points(float(abs(gap)))} {side} the tie at {_points(float(boundary))}"


def _points(score: float) -> str:
    return f"{round(score, 1) or round(score, 3):.10g}"


def alpha_chart(seen: Sequence[Situation], turns: int, width: int, height: int) -> list[Content]:
    """Draw bars up and down from a zero line. If the turns do not fit, keep the latest."""
    half, room = (height - 1) // 2, width - _AXIS
    if half < 1 or room < 1:
        return []
    step = min(max(room // turns, 1), 4)
    seen = seen[-room:]
    reach = max(abs(past.alpha) for past in seen)
    rows = []
    for level in range(half, -half - 1, -1):
        label = "α 0" if level == 0 else ""
        if abs(level) == half and reach:
            label = signed(reach * level / half)
        row = literal_text(f"{label[: _AXIS - 1]:>{_AXIS - 1}} ", MUTED)
        for past in seen:
            _, _, letter, colour = _ZONES[past.zone]
            bar = max(step - 1, 1)
            if level == 0:
                row += literal_text(letter.center(bar), f"bold {colour}")
            else:
                length = max(round(abs(past.alpha) / reach * half * 8), 1) if past.alpha * level > 0 else 0
                eighths = min(max(length - 8 * (abs(level) - 1), 0), 8)
                row += literal_text((_RISING if level > 0 else _HANGING)[eighths] * bar, colour)
            row += " " * (step - bar)
        to_come = min(turns, room) - len(seen)
        rows.append(
            row + literal_text("·".center(max(step - 1, 1)).ljust(step) * to_come * (level == 0), MUTED)
        )
    return rows


def _pair(name: str, value: str) -> Content:
    return literal_text(f"{name} ", MUTED) + literal_text(value, "bold")


class StakesPanel(Widget):
    def __init__(self, blind: bool = False) -> None:
        """When `blind`, it shows only what a model is told."""
        super().__init__(classes="panel")
        self.border_title = "Stakes"
        self._blind = blind
        self._seen: Sequence[Situation] = ()
        self._turns, self._score_after = 1, ""

    def show(self, seen: Sequence[Situation], turns: int, score_after: int | None = None) -> None:
        """The last of `seen` is the current turn. θ and α stay those that its decision was made under."""
        self._seen, self._turns = seen, turns
        self._score_after = "" if score_after in (None, seen[-1].score) else f"→{score_after}"
        self.refresh()

    def render(self) -> Content:
        if not self._seen:
            return Content()
        now, (width, height) = self._seen[-1], self.size
        score = _pair("Score", f"{now.score}{self._score_after}")
        if self._blind:
            return lines(score, _pair("Risk this turn", percent(now.p_death, 8)))
        name, meaning, _, colour = _ZONES[now.zone]
        pairs = (
            (score, _pair("p_death", percent(now.p_death))),
            (_pair("θ", f"{float(now.theta):.1%}"), _pair("α", signed(now.alpha))),
        )
        rows = [left.pad_right(max(14 - left.cell_length, 1)) + right for left, right in pairs]
        rows += [
            literal_text(name, f"bold reverse {colour}") + literal_text(f" {meaning}"),
            literal_text(distance_to_boundary(now), MUTED),
        ]
        if height > 9:
            rows.append(Content())
        return lines(*rows, *alpha_chart(self._seen, self._turns, width, height - len(rows)))
