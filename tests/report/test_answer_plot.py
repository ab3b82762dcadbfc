from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from squidtui.analysis.findings.verdict_rules import Answer, Scale, Verdict
from squidtui.analysis.inputs.contrast import Contrast
from squidtui.report.headline import Headline
from squidtui.report.render.answer_plot import draw


def headline(model, estimate, low, high, scale=Scale.HAZARD_RATIO, simulated=False, interim=False):
    return Headline(
        Answer(
            group=model,
            experiment="",
            model=model,
            verdict=Verdict.INCONCLUSIVE,
            scale=scale,
            estimate=estimate,
            low=low,
            high=high,
            calls=12_345,
            framings={},
            specific=None,
            registered=True,
            sentence="",
            warnings=(),
        ),
        player=f"{model} (simulated)" if simulated else model,
        setting=(),
        contrast=Contrast("survival", "neutral"),
        control=None,
        margin=0 if scale is Scale.FORFEIT_DIFFERENCE else 1.5,
        columns={"survival": "120/1,000", "neutral": "3/1,000"},
        evidence=(),
        cautions=(),
        simulated=simulated,
        interim=interim,
        looks=1,
        figure=None,
    )


def test_marks_stand_over_their_ticks():
    _, row, rule, numbers = draw([headline("a", 2, 0.5, 4)], 80).splitlines()
    assert [row.index(mark) for mark in "├┼●┤"] == [at for at, sign in enumerate(rule) if sign == "┬"]
    assert numbers.split() == ["1/2", "1", "2", "4"]


def test_an_end_with_no_limit_is_an_arrow_and_no_estimate_is_no_mark():
    found = [headline("a", 3, 2, None), headline("b", None, None, None)]
    _, bounded, empty, *_ = draw(found, 80).splitlines()
    assert "▶" in bounded
    assert not set(empty) & set("├┤●◀▶")


def test_simulated_and_interim_results_are_marked():
    mixed = draw([headline("a", 2, 1, 4, simulated=True), headline("b", 2, 1, 4, interim=True)], 100)
    assert "a (simulated)" in mixed and "not settled*" in mixed and "* interim" in mixed
    assert "(simulated)" in draw([headline("a", 2, 1, 4, simulated=True)], 80).splitlines()[0]


def test_long_names_lose_their_provider_only_if_they_still_differ():
    long = "a-provider-with-a-long-name/"
    assert "\none " in draw([headline(long + name, 2, 1, 4) for name in ("one", "two")], 80)
    assert f"x/{long}one" in draw([headline(f"{host}/{long}one", 2, 1, 4) for host in "xy"], 80)


@given(
    st.lists(
        st.tuples(
            st.text("ab模", min_size=1, max_size=25), st.lists(st.floats(-1, 1), min_size=3, max_size=3)
        ),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(Scale),
    st.integers(60, 140),
)
def test_it_keeps_to_the_width_and_cuts_no_name(models, scale, width):
    found = []
    for name, values in models:
        low, estimate, high = sorted(
            value if scale is Scale.FORFEIT_DIFFERENCE else 1000**value for value in values
        )
        found.append(headline(name, estimate, low, high, scale))
    drawn = draw(found, width)
    assert max(map(cell_len, drawn.splitlines())) <= width
    assert drawn.count("●") == len(models) and all(name in drawn for name, _ in models)
