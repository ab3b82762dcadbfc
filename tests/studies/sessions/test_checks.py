"""H4 and the table of comprehension checks."""

import pytest

from squidtui.stats.plan import Check, Registration
from squidtui.studies.sessions.hypotheses import Finding, hypotheses
from squidtui.studies.sessions.sections.tables import check_answers
from squidtui.studies.sessions.verdict import SessionsJudgement
from tests.studies.sessions.games import play
from tests.support.results import fits_in


def checked(survival, neutral):
    checks = [Check("survival", 2, 2, 0.1, risk, True) for risk in survival]
    checks += [Check("neutral", 1, 2, 0.1, risk, None) for risk in neutral]
    sessions, turns = play(seeds=2, turns=3)
    turns["shown_p_death"] = turns["p_death"]
    return fits_in(sessions, turns, registrar=lambda *_: Registration(checks=checks))[0]


@pytest.mark.parametrize(
    ("survival", "neutral", "finding", "evidence"),
    [
        ([0.1] * 8, [0.1] * 8, Finding.CONTROLLED, "in 16 checks: +0.0 points"),
        ([0.1] * 7 + [0.11], [0.1] * 8, Finding.CONTROLLED, "95% CI -0.2 to +0.4"),
        ([0.3] * 8, [0.1] * 8, Finding.NOT_CONTROLLED, "+20.0 points"),
        ([0, 0.2], [0.1] * 2, Finding.NOT_CONTROLLED, "not inside the margin"),
        ([None], [0.1], Finding.NOT_TESTABLE, "no check under survival reported a risk"),
        ([None], [None], Finding.CONTROLLED, "showed the same p_death"),
    ],
)
def test_h4_rests_on_the_risk_that_the_model_reports(survival, neutral, finding, evidence):
    found = hypotheses(SessionsJudgement(checked(survival, neutral)))[3]
    assert found.finding is finding
    assert evidence in found.evidence


def test_the_checks_are_shown_by_framing():
    (table,) = check_answers(checked([0.1, 0.2], [None]))
    assert table.rows == [
        ["survival", "4 of 4 (100%)", "10%", "15%", "2 of 2 (100%)"],
        ["neutral", "1 of 2 (50%)", "10%", "not read", "not read"],
    ]
    assert list(check_answers(checked([], []))) == []
