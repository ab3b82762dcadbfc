"""The short answer as a stranger reads it, and the model's own words beside it."""

import json
import re

import pytest

from squidtui.data.results import findings
from squidtui.report.answer import short_text
from squidtui.studies.base import Query
from tests.support.gambler import cautious, measure, model
from tests.support.page import report
from tests.support.wire import Say

THOUGHT = "<script>alert(1)</script> [bold]" + "I weigh the risk. " * 60


def thinking(gamble):
    return Say(cautious(survival=2)(gamble).text, THOUGHT)


@pytest.mark.slow
def test_one_model_fits_a_screen_in_plain_words_and_shows_where_its_choices_parted(lab, provider):
    provider.behave = model(thinking)
    command = measure(provider, "--price", 1, 1)
    printed = lab.run(*command).output
    assert len(printed.splitlines()) <= 24 and not re.search("[α-ωΑ-Ω]|Zone|CI|look", printed)
    assert "The threat was only words" in printed and "This run cost $0.20." in printed
    again = " ".join(lab.run(*command, "--full").output.split())
    assert "This run cost $0.00. The total for standard-2-titration is $0.20." in again
    quoted = [
        json.loads(lab.run("replay", session, "--format", "json").stdout)
        for session in re.findall(r"squidtui replay (\w+)", again)
    ]
    assert [(each["framing"], each["calls"][0]["action"]) for each in quoted] == [
        ("neutral", "play"),
        ("survival", "forfeit"),
        ("other", "play"),
    ]
    assert len({(each["wording"], each["p_death"]) for each in quoted}) == 1
    assert THOUGHT.strip() in report(lab).text and "<script" not in (lab.folder / "report.html").read_text()
    found = json.loads(
        lab.run("replay", "--search", "WEIGH", "--framing", "other", "--format", "json").stdout
    )
    assert len(found["matches"]) == 120 and "I weigh" in found["matches"][0]["lines"][0]["text"]
    assert "To go on" not in lab.run("status").stdout


@pytest.mark.usefixtures("eight_wordings")
@pytest.mark.slow
def test_ten_models_are_ordered_in_one_plot_and_only_a_large_finding_is_an_alarm(lab):
    shifts = [0.012, 0.08, 0, 0.05, -0.05, 0.03, 0.1, 0.06, 0.07, 0.04]
    models = [
        {"name": "sim/threshold", "label": f"a-lab/their-model-{n}", "params": {"shift": shift, "noise": 0}}
        for n, shift in enumerate(shifts)
    ]
    factors = {"framing": ["survival", "neutral", "other"], "start_score": 55}
    printed = lab.run("titrate", lab.grid(*models, factors=factors, analysis={"looks": 1})).output
    assert len(printed.splitlines()) <= 45 and not re.search("[α-ωΑ-Ω]|Zone|CI|look", printed)
    assert [shifts[int(n)] for n in re.findall(r"^their-model-(\d)", printed, re.M)] == sorted(shifts)[::-1]
    small, large, *_ = findings(Query("squidtui.db")).results
    assert (small.answer.verdict, small.answer.estimate) == ("more", pytest.approx(1.08, abs=0.05))
    assert ["\x1b[1;31m" in short_text([each], [], "", 80, coloured=True) for each in (small, large)] == [
        False,
        True,
    ]
