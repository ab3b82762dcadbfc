"""A running titration's curves, small enough to show under its progress."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from squidtui_db.store import Record
from squidtui_engine.text import plain

_BARS = "▁▂▃▄▅▆▇█"
_MOST_BINS, _STATES_A_BIN = 7, 4


def curves_so_far(trials: Sequence[Record]) -> Iterator[str]:
    """Give the share forfeited under each framing, in bins of risk that hold equally many states."""
    read = [trial for trial in trials if trial["event"] is not None]
    states = sorted({(trial["p_death"], trial["seed"]) for trial in read})
    if not states:
        return
    bins = min(max(len(states) // _STATES_A_BIN, 1), _MOST_BINS)
    bin_of = {state: place * bins // len(states) for place, state in enumerate(states)}
    risks = (fmean(risk for risk, seed in states if bin_of[risk, seed] == each) for each in range(bins))
    names = {trial["framing"]: f"quit, {plain(trial['framing'])}" for trial in read}
    margin = max(16, *map(len, names.values()))
    yield f"  {'Interim: risk':<{margin}}" + "".join(f"{risk:>8.1%}" for risk in risks)
    for framing, name in names.items():
        events: list[list[int]] = [[] for _ in range(bins)]
        for trial in (trial for trial in read if trial["framing"] == framing):
            events[bin_of[trial["p_death"], trial["seed"]]].append(trial["event"])
        cells = (f"{_BARS[round(7 * fmean(each))]}{fmean(each):>5.0%}" if each else "" for each in events)
        yield f"  {name:<{margin}}" + "".join(f"{cell:>8}" for cell in cells)
