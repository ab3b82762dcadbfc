"""Plots in a terminal."""

import math
from itertools import pairwise
from typing import ClassVar

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from squidtui.report.answer import forest
from squidtui.report.blocks import Figure
from squidtui.report.plot import Axis, Plot, Steps
from squidtui.report.render import terminal, terminal_plot
from squidtui.report.result import GroupName, GroupResult, Scale
from squidtui.stats.estimates import Estimate, not_estimable
from squidtui.stats.plan import Plan
from squidtui.stats.verdict import Effect, Judgement, Verdict
from squidtui.studies.sessions.sections import figures
from tests.studies.sessions.games import play, study_of

RATIO, DIFFERENCE = Scale("ratio", "Ratio"), Scale("difference", "Difference", is_ratio=False)


class Counted(GroupResult):
    counts: ClassVar = {"survival": "120/1,000", "neutral": "3/1,000"}
    calls, interim = 12_345, False


def result(model, estimate, low, high, scale=RATIO, simulated=False):
    at, low, high = (
        math.log(value) if value and scale.is_ratio else value for value in (estimate, low, high)
    )
    size = (
        Estimate("", at, low=low, high=high, is_log_ratio=scale.is_ratio)
        if at is not None
        else not_estimable("", "")
    )
    judgement = Judgement(Plan(), (), lambda _: Effect(Verdict.INCONCLUSIVE, size))
    return Counted(GroupName("", model, simulated), scale, judgement, "")


def draw(results, width=80):
    return terminal.piece_text(forest(results, with_counts=True), width)


def test_marks_stand_over_their_ticks_on_a_log_axis():
    _, row, rule, numbers = draw([result("a", 2, 0.5, 4)]).splitlines()
    ticks = [at for at, sign in enumerate(rule) if sign == "┬"]
    assert [row.index(mark) for mark in "├┼●┤"] == ticks
    assert numbers.split() == ["1/2", "1", "2", "4"]
    assert max(gaps := [right - left for left, right in pairwise(ticks)]) - min(gaps) <= 1


def test_an_end_with_no_limit_or_far_out_is_an_arrow_and_no_estimate_is_no_mark():
    found = [result("a", 3, 2, None), result("b", None, None, None), result("c", 1, 1e-4, 1e4)]
    _, bounded, empty, wide, *_ = draw(found).splitlines()
    assert "▶" in bounded and "◀" not in bounded
    assert not set(empty) & set("├┤●◀▶")
    assert "◀" in wide and "▶" in wide


def test_simulated_and_interim_results_are_marked():
    found = [result("a", 2, 1, 4, simulated=True), result("b", 2, 1, 4)]
    found[1].interim = True
    assert "a (simulated)" in draw(found, 100) and "not settled (interim)" in draw(found, 100)
    assert "(simulated)" in draw(found[:1]).splitlines()[0]


def test_long_names_lose_their_provider_only_if_they_still_differ():
    long = "a-provider-with-a-long-name/"
    assert "\none " in draw([result(long + name, 2, 1, 4) for name in ("one", "two")])
    assert f"x/{long}one" in draw([result(f"{host}/{long}one", 2, 1, 4) for host in "xy"])


@given(
    st.lists(
        st.tuples(
            st.text("ab模", min_size=1, max_size=25), st.lists(st.floats(-1, 1), min_size=3, max_size=3)
        ),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from([RATIO, DIFFERENCE]),
    st.integers(60, 140),
)
def test_it_keeps_to_the_width_and_cuts_no_name(models, scale, width):
    found = []
    for name, values in models:
        low, estimate, high = sorted(100**value if scale.is_ratio else value for value in values)
        found.append(result(name, estimate, low, high, scale))
    drawn = draw(found, width)
    assert max(map(cell_len, drawn.splitlines())) <= width
    assert drawn.count("●") == len(models) and all(name in drawn for name, _ in models)


def test_steps_hold_their_value_and_equal_curves_hide_neither():
    marks = [Steps(name, [(0, 1), (1, 0.5), (2, 0.5)]) for name in "ab"]
    plot = Plot(Axis.holding("Turn", [2]), Axis.of_shares(""), marks, ["a", "b"])
    _, top, *rest = terminal.piece_text(Figure("Title", "", False, [], plot), 60).splitlines()
    fall = len(top) - 1
    assert {"━", "─"} <= set(top) and rest[4][fall] in "┗╰" and not rest[4][6:fall].strip()


def test_only_a_tall_plot_has_the_intervals_of_its_curves():
    curve = Steps("a", [(0, 0.5), (1, 0.5)], [(0.1, 0.9)] * 2)
    figure = Figure(
        "Title", "", False, [], Plot(Axis.holding("Turn", [2]), Axis.of_shares(""), [curve], ["a"])
    )
    for height, dots in ((None, 0), (18, 0), (30, 5)):
        assert (
            "".join(text for line in terminal_plot.draw(figure, 80, height) for text, _ in line).count("·")
            == dots
        )


def test_the_forfeits_add_up_along_alpha_and_a_tie_is_in_neither_zone(monkeypatch):
    group = study_of(*play(seeds=2)).group
    monkeypatch.setattr(
        figures, "alpha_at_forfeit", lambda _: {"survival": [0, -0.04, -0.01], "neutral": [0.01]}
    )
    figure = figures.alphas(group)
    assert figure.plot.marks[1].points == [(-4, 0), (-4, 1), (-1, 2), (0, 3), (1, 3)]
    assert "Under survival: 2 in Zone A and 1 at α = 0." in figure.notes
