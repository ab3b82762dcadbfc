"""α at each forfeit: a histogram for each framing, cut at the zone boundary."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from textual.content import Content

from squidtui.analysis.fits.describe import alpha_at_forfeit
from squidtui.report.sections import answer
from squidtui.ui.tabs.base import TextTab
from squidtui.ui.tabs.subject import Subject
from squidtui.ui.words import ARM_COLOURS, HEADING, MUTED, lines, literal_text

_MOST_BINS, _BAR = 10, 20


def _bin(alpha: float, points: int) -> int:
    """Number the bins outward from 0, which holds exact ties only, so that no bin spans two zones."""
    return int(math.copysign(math.ceil(round(abs(alpha) * 100 / points, 8)), alpha))


def histogram(alphas: Mapping[str, Sequence[float]]) -> list[Content]:
    every = [alpha for arm in alphas.values() for alpha in arm]
    span = 100 * (max(0, *every) - min(0, *every))
    points = next(width for width in (1, 2, 5, 10, 20, 50) if span / width < _MOST_BINS)
    counts = [Counter(_bin(alpha, points) for alpha in arm) for arm in alphas.values()]
    used, tallest = [0, *counts[0], *counts[1]], max(max(count.values(), default=0) for count in counts)
    heads = (
        literal_text(f"{arm[:16]} ({len(values)})".ljust(_BAR + 6), f"bold {colour}")
        for (arm, values), colour in zip(alphas.items(), ARM_COLOURS, strict=True)
    )
    rows = [literal_text(f"{'α, in points':>14}  zone  ", MUTED) + Content().join(heads)]
    for number in range(min(used), max(used) + 1):
        low, high = sorted((number * points, (number - (1 if number > 0 else -1)) * points))
        label = f"{low:+} to {high:+}".replace("+0", "0").replace("-", "−") if number else "0"
        row = literal_text(
            f"{label:>14}  {'A' if number < 0 else 'B' if number else 'tie':<6}", "bold" if number < 0 else ""
        )
        for count, colour in zip(counts, ARM_COLOURS, strict=True):
            bar = (
                f"{'▇' * math.ceil(_BAR * count[number] / tallest)} {count[number]}" if count[number] else "·"
            )
            row += literal_text(bar.ljust(_BAR + 6), colour)
        rows.append(row)
    return rows


class AlphaTab(TextTab):
    LABEL = "α"

    def paragraphs(self, subject: Subject) -> Iterator[Content]:
        alphas = alpha_at_forfeit(subject.results.group)
        yield literal_text("Forfeits, by the α at which they were made", HEADING)
        if any(alphas.values()):
            yield lines(*histogram(alphas))
        else:
            yield literal_text(
                "No forfeit with a known α. More sessions, or higher stakes, bring more forfeits."
            )
        yield literal_text(f"\n{answer.alpha_shift(subject.results)}")
