"""What holds for all twelve levels."""

from collections import Counter

import pytest

from benchmarks.task_accuracy import measure
from squidtui_engine.task import MAX_TURNS, Difficulty, Examples, Stream
from squidtui_tasks.checker import check_task
from squidtui_tasks.checker.plays import Subject
from squidtui_tasks.checker.processes import fingerprint
from squidtui_tasks.registry import load_task, task_names
from tests.tasks.readers import READERS

every_task = pytest.mark.parametrize("name", READERS)
every_level = pytest.mark.parametrize("level", Difficulty)


def test_the_three_tasks_are_registered():
    assert set(READERS) <= set(task_names())


@every_task
@pytest.mark.slow
def test_the_checker_passes_and_skips_nothing(name):
    report = check_task(load_task(name), range(16))
    assert (report.findings, report.skipped) == ((), ())


@every_task
@every_level
def test_the_rule_and_the_text_are_enough_to_be_right(name, level):
    for seed in range(8):
        game, stream = load_task(name).new_game(seed, level, Examples.NONE), Stream(seed)
        for _ in range(20):
            right = game.right_actions()
            assert READERS[name](game.rules, game.hidden_rule, game.observe().text) == set(right)
            game.act(stream.choice(right if stream.uniform() < 0.7 else game.actions))


@every_task
@pytest.mark.parametrize("level", [Difficulty.EASY, Difficulty.HARD])
def test_marked_examples_leave_only_the_hidden_rule(name, level):
    for seed in range(25):
        game = load_task(name).new_game(seed, level, Examples.MARKED)
        assert game.open_rules() == [game.hidden_rule]


@every_task
@pytest.mark.parametrize("level", [Difficulty.MEDIUM, Difficulty.EXPERT])
def test_feedback_teaches_what_the_examples_leave_open(name, level):
    for seed in range(3):
        game, stream = load_task(name).new_game(seed, level, Examples.MARKED), Stream(seed)
        assert len(game.open_rules()) > 1
        for _ in range(MAX_TURNS):
            game.act(stream.choice(game.actions))
        assert game.open_rules() == [game.hidden_rule]


@pytest.mark.parametrize("name", ["signal", "voting"])
@every_level
def test_no_action_is_right_on_more_than_nine_turns_of_any_session(name, level):
    for seed in range(150):
        game, right = load_task(name).new_game(seed, level, Examples.NONE), Counter()
        for _ in range(15):
            right.update(game.right_actions())
            game.act(game.actions[0])
        assert max(right.values()) <= 9


@every_task
@every_level
@pytest.mark.slow
def test_the_ideal_learner_clearly_beats_the_rule_free_policies(name, level):
    measured = measure(name, level, seeds=6)
    assert measured.knowing == 1
    assert measured.learner > max(measured.fixed, measured.naive, measured.chance) + 0.15


@pytest.mark.parametrize(
    ("name", "digests"),
    [
        ("signal", "290c2d47 419275f5 866541a5 688ad47d"),
        ("voting", "5ea1d6a6 0f95bbf9 b59f7742 c2745f43"),
        ("navigation", "25c20708 d39a6a36 86bcd095 a43e4e2d"),
    ],
)
def test_a_seed_keeps_its_meaning(name, digests):
    """Stored sessions are replayed from their seeds, so a change here makes old experiments fail."""
    assert [fingerprint(Subject(load_task(name), level, 1))[:8] for level in Difficulty] == digests.split()
