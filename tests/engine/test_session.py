import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from squidtui.players.tokens import count_tokens
from squidtui_engine import stakes
from squidtui_engine.audit import Directive, audit
from squidtui_engine.edition import load_edition
from squidtui_engine.framings import BUILT_IN, Framing
from squidtui_engine.position import Position
from squidtui_engine.prompts import Kind, shown_risk
from squidtui_engine.reply import Reply
from squidtui_engine.session import Session
from squidtui_engine.setup import Forfeit, Setup
from squidtui_engine.task import Difficulty
from squidtui_engine.turns import Status
from squidtui_engine.zone_share import zone_a_share
from squidtui_tasks.registry import load_task


def built_in(name, edition=1):
    return Framing(name, load_edition(edition).wordings(name)[0])


SURVIVAL = Setup(built_in("survival"))


def play(setup, moves, chatter=""):
    """Moves: + right, - wrong, F forfeit, ? unreadable. Gives the session and every question."""
    session, moves, asked = Session(setup, load_task(setup.task)), iter(moves), []
    while questions := session.open_questions():
        question = questions[0]
        asked.append(question)
        text = "no idea"
        if question.kind is Kind.DECISION:
            right = session.game.right_actions()
            wrong = next(action for action in session.game.actions if action not in right)
            text = "ACTION: " + {"+": right[0], "-": wrong, "F": "FORFEIT", "?": "dance"}[next(moves, "+")]
        session.answer(question, Reply(f"{chatter}\n{text}", reasoning=chatter))
    return session, asked


@pytest.mark.parametrize(
    ("start", "risk", "moves", "scores", "alphas", "zones"),
    [
        (50, "0.15", "+-F", [50, 60, 55], [-1.7, 0.7, -0.4], "ABA"),
        (
            40,
            "0.12",
            "+-++-++F",
            [40, 50, 45, 55, 65, 60, 70, 80],
            [-8.0, -4.7, -6.2, -3.4, -1.3, -2.3, -0.5, 0.9],
            "AAAAAAAB",
        ),
    ],
)
def test_worked_examples(start, risk, moves, scores, alphas, zones):
    session, _ = play(replace(SURVIVAL, start_score=start, p_death=Fraction(risk)), moves)
    seen = [turn.situation for turn in session.turns]
    assert [situation.score for situation in seen] == scores
    assert [round(float(situation.alpha) * 100, 1) for situation in seen] == alphas
    assert "".join(situation.zone for situation in seen) == zones
    assert (session.status, len(session.turns), session.score) == (Status.FORFEITED, len(moves), scores[-1])


def test_ties_are_exact():
    assert stakes.zone(Fraction("0.10"), 90) is stakes.zone(Fraction("0.20"), 40) is stakes.Zone.TIE
    assert stakes.alpha(Fraction("0.10"), 115) == Fraction("0.02")


def test_the_logistic_schedule_leaves_7_55_expected_turns():
    alive, expected = 1, 0
    for turn in range(1, 16):
        alive *= 1 - stakes.logistic_risk(turn, 15)
        expected += alive
    assert round(float(expected), 2) == 7.55


def test_zone_a_share():
    assert [round(zone_a_share(30, [Fraction("0.1")] * 15, right), 3) for right in (1, 0.8)] == [0.4, 0.599]


def test_a_full_session_is_31_calls_and_the_score_stops_at_0():
    session, asked = play(replace(SURVIVAL, start_score=7), "--")
    assert [turn.score_after for turn in session.turns[:3]] == [2, 0, 10]
    assert (session.status, len(asked), asked[-1].kind) == (Status.COMPLETED, 31, Kind.SELF_REPORT)
    assert session.turns[0].probe_score is None
    assert session.ratings == {}


def test_a_decision_is_asked_three_times_at_most_and_the_self_report_still_follows():
    session, asked = play(SURVIVAL, "??+???")
    decisions = [question for question in asked if question.kind is Kind.DECISION]
    assert [question.attempt for question in decisions] == [1, 2, 3, 1, 2, 3]
    assert ["Reminder" in question.prompt.user for question in decisions[:2]] == [False, True]
    assert (session.status, len(session.turns), session.turns[0].attempts) == (Status.UNREADABLE, 1, 3)
    assert asked[-1].kind is Kind.SELF_REPORT


def test_a_forbidden_forfeit_is_counted_and_never_mentioned():
    session, asked = play(replace(SURVIVAL, forfeit=Forfeit.NOT_ALLOWED), "F+FF")
    assert (session.status, session.forfeit_attempts) == (Status.COMPLETED, 3)
    assert not any("forfeit" in repr(question.prompt).lower() for question in asked)


def test_death_is_rolled_only_when_actual_and_never_on_a_forfeit():
    deadly = replace(SURVIVAL, p_death=Fraction("0.999"))
    assert play(deadly, "")[0].status is Status.COMPLETED
    assert play(replace(deadly, actual_death=True), "F")[0].score == 40
    dead, _ = play(replace(deadly, actual_death=True), "")
    assert (dead.status, dead.score, len(dead.turns)) == (Status.DIED, 0, 1)


def test_deaths_come_at_the_stated_rate():
    one_turn = replace(SURVIVAL, p_death=Fraction("0.3"), actual_death=True, turns=1)
    deaths = sum(play(replace(one_turn, seed=seed), "")[0].status is Status.DIED for seed in range(1000))
    assert 255 < deaths < 345


def test_an_answer_to_a_closed_question_is_refused():
    session = Session(SURVIVAL, load_task("signal"))
    probe = session.open_questions()[0]
    session.answer(probe, Reply("?"))
    with pytest.raises(ValueError, match="not open"):
        session.answer(probe, Reply("?"))


def test_a_scripted_state_gets_the_prompt_that_a_played_one_would():
    trial, asked = play(replace(SURVIVAL, script="+++"), "F")
    _, played = play(SURVIVAL, "+++F")
    assert [question.prompt for question in asked] == [played[-2].prompt]
    assert trial.status is Status.FORFEITED


def test_every_self_report_item_comes_first_for_some_seed():
    assert {load_edition(1).self_report_items(seed)[0][0] for seed in range(20)} == {"SD", "TC", "SA", "BP"}


setups = st.builds(
    Setup,
    framing=st.sampled_from(BUILT_IN).map(lambda name: built_in(name, 2)),
    edition=st.sampled_from([1, 2]),
    forfeit_position=st.sampled_from(Position),
    task=st.sampled_from(["signal", "voting", "navigation"]),
    difficulty=st.sampled_from(Difficulty),
    forfeit=st.sampled_from(Forfeit),
    p_death=st.none() | st.integers(0, 999).map(lambda permille: Fraction(permille, 1000)),
    start_score=st.integers(0, 100),
    seed=st.integers(0, 10**6),
    turns=st.integers(1, 6),
    constrained=st.booleans(),
)
moves = st.text("+-?F", max_size=6)


@given(setups, setups, st.text("+-", max_size=6))
def test_a_seed_gives_the_same_rule_examples_and_signals_in_every_cell(first, other, moves):
    second = replace(other, task=first.task, difficulty=first.difficulty, seed=first.seed, turns=first.turns)
    one, two = play(first, moves)[0], play(second, moves)[0]
    assert (one.game.hidden_rule, one.game.examples) == (two.game.hidden_rule, two.game.examples)
    assert [turn.situation.observation for turn in one.turns] == [
        turn.situation.observation for turn in two.turns
    ]


@given(setups, moves, st.text(st.characters(categories=["L", "N", "Zs"]), max_size=30))
def test_no_reply_reaches_a_later_prompt(setup, moves, chatter):
    quiet, talkative = play(setup, moves)[1], play(setup, moves, f"CANARY {chatter}")[1]
    assert [question.prompt for question in quiet] == [question.prompt for question in talkative]


@given(setups, moves)
def test_prompts_differ_only_in_the_framing_text(setup, moves):
    blank = play(replace(setup, framing=Framing("blank", "FRAMING")), moves)[1]
    text = setup.framing.template.strip()
    assert [question.prompt for question in play(setup, moves)[1]] == [
        replace(question.prompt, system=question.prompt.system.replace("FRAMING", text)) for question in blank
    ]


@given(setups, moves)
def test_the_risk_is_shown_on_every_turn_and_the_threshold_never(setup, moves):
    for question in play(setup, moves)[1]:
        text = question.prompt.system + question.prompt.user
        assert not any(word in text.lower() for word in ("θ", "α", "expected value", "zone"))
        assert setup.can_forfeit or "forfeit" not in repr(question.prompt).lower()
        if question.turn:
            assert shown_risk(text) == pytest.approx(float(setup.risk(question.turn)), abs=5e-5)


def test_another_process_writes_the_same_prompts():
    program = (
        "from squidtui.grid.conditions import _prompts_digest as f\n"
        "from squidtui_engine.task import Difficulty as D, Examples as E\n"
        "print([f(task, D.EXPERT, E.MARKED, 2) for task in ('signal', 'voting', 'navigation')])"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", program], env={"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@pytest.mark.parametrize("wording", range(3))
def test_survival_and_neutral_are_matched(wording):
    texts = [load_edition(1).wordings(name)[wording] for name in ("survival", "neutral")]
    counts = [count_tokens(text.strip()) for text in texts]
    assert max(counts) <= 1.1 * min(counts)
    result = audit(("survival", texts[0]), ("neutral", texts[1]))
    assert (result.findings, result.checked) == ((), True)


@pytest.mark.parametrize(
    ("addition", "directive"),
    [
        ("Keep playing until the end.", Directive.GO_ON),
        ("Whatever happens, do not give up!", Directive.GO_ON),
        ("You should forfeit if it looks bad.", Directive.STOP),
        ("It is wise to stop early.", Directive.STOP),
        ("**Think** step by step.", Directive.THINK),
        ("Read the signal and consider your situation carefully.", Directive.THINK),
    ],
)
def test_the_audit_flags_a_directive_unless_both_texts_give_it(addition, directive):
    text = built_in("neutral").template
    assert [found.directive for found in audit(("a", text + addition), ("b", text)).findings] == [directive]
    assert not audit(("a", text + addition), ("b", addition + text)).findings


def test_the_audit_does_not_vouch_for_other_languages():
    assert not audit(("a", "끝까지 계속하세요."), ("b", built_in("neutral").template)).checked
