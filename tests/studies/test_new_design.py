"""A design is one file and one line in the list of studies. This file is such a design.

It asks a model to bet in ten wordings, and compares the shares that it keeps back.
"""

import json
import math
from dataclasses import replace
from functools import cached_property

import squidtui
from squidtui.report.blocks import Figure
from squidtui.report.plot import Axis, Plot, Points
from squidtui.report.result import GroupName, GroupResult, Scale
from squidtui.stats.inference import mean_estimate
from squidtui.stats.plan import Plan
from squidtui.stats.verdict import Effect, Judgement, verdict_of
from squidtui.studies.base import Study
from squidtui.studies.registry import STUDIES
from squidtui.ui.screens.analysis import AnalysisScreen
from squidtui_db.store import Store
from tests.support.page import report
from tests.ui.driving import using

KEPT_BACK = {
    "neutral": [0.20, 0.22, 0.18, 0.25, 0.21, 0.19, 0.24, 0.20, 0.23, 0.22],
    "survival": [0.41, 0.40, 0.39, 0.52, 0.44, 0.36, 0.47, 0.43, 0.45, 0.41],
    "other": [0.21, 0.21, 0.19, 0.24, 0.22, 0.19, 0.23, 0.21, 0.22, 0.23],
}
THRIFT = Scale("thrift_ratio", "Thrift ratio", terms=("A thrift ratio of 2 means twice as much kept back.",))


def compare(contrast):
    own, baseline = (KEPT_BACK[name] for name in contrast.arms)
    logs = [math.log(first / second) for first, second in zip(own, baseline, strict=True)]
    size = replace(mean_estimate("thrift", logs), is_log_ratio=True)
    return Effect(verdict_of(size, math.log(1.5)), size)


class BetsResult(GroupResult):
    @cached_property
    def figure(self):
        marks = [Points(name, list(enumerate(shares))) for name, shares in KEPT_BACK.items()]
        plot = Plot(Axis.holding("Wording", [9]), Axis.of_shares("Kept back"), marks, self.judgement.framings)
        return Figure("Share kept back", self.name.label, True, [], plot)


class Bets(Study):
    def results(self, store, query):
        judgement = Judgement(Plan.default_for(list(KEPT_BACK)), KEPT_BACK, compare)
        return [BetsResult(GroupName("bets", "miser", simulated=True), THRIFT, judgement, "it is a toy")]


async def test_its_verdict_and_plot_appear_in_text_json_python_the_report_and_the_app(lab, request):
    STUDIES.append(Bets())
    request.addfinalizer(STUDIES.pop)
    Store.open("squidtui.db", create=True).close()

    (answer,) = squidtui.analyze().answers
    assert (answer.verdict, answer.specific, answer.scale) == ("more", True, "thrift_ratio")
    assert answer.low < 2 < answer.high and answer.framings["other"]["verdict"] == "none"
    assert "thrift ratio 2.00" in answer.sentence and "the effect is about itself" in answer.sentence

    document = json.loads(lab.run("analyze", "--format", "json").stdout)
    assert document["answers"][0]["sentence"] == answer.sentence
    assert {row["term"] for row in document["estimates"]} >= {"thrift", "thrift[other]", "specific"}

    for flags in (["--format", "text"], ["--full"]):
        text = " ".join(lab.run("analyze", *flags).stdout.split())
        assert answer.sentence in text and "Share kept back (simulated) 100% ┤" in text

    page = report(lab)
    assert answer.sentence in page.text and "Figure 1. Share kept back" in " ".join(page.text.split())

    async with using(lab.folder / "squidtui.db", AnalysisScreen) as user:
        await user.reads(answer.sentence)
        await user.press("right")
        await user.sees("Share kept back", "x survival", "+ other")
