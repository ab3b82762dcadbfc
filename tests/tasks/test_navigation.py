import pytest

from squidtui_engine.task import Difficulty, Examples, Stream
from squidtui_tasks.navigation.board import CELLS, scatter
from squidtui_tasks.navigation.game import Navigation
from squidtui_tasks.navigation.laws import laws
from tests.tasks.readers import STEPS, squares_in, tiles_in, walk

every_level = pytest.mark.parametrize("level", Difficulty)


def new_game(seed, level):
    return Navigation().new_game(seed, level, Examples.MARKED)


@every_level
def test_no_two_rules_move_alike(level):
    moves = [(board, cell, way) for board in [scatter(Stream(0))] for cell in CELLS for way in range(4)]
    assert len({tuple(law.move(*move) for move in moves) for law in laws(level)}) == len(laws(level))


def test_seeds_reach_every_easy_rule():
    assert len({tuple(new_game(seed, Difficulty.EASY).hidden_rule.values()) for seed in range(120)}) == 24


@every_level
def test_examples_and_feedback_say_where_a_move_ends(level):
    for seed in range(10):
        game, stream = new_game(seed, level), Stream(seed)
        for example in game.examples:
            brief = example.observation.brief
            end = walk(game.rules, game.hidden_rule, *squares_in(brief), brief.split()[0].removeprefix("go_"))
            assert squares_in(example.outcome) == [end]
        for _ in range(40):
            (start, goal), way = squares_in(game.observe().brief), stream.choice(list(STEPS))
            end, feedback = walk(game.rules, game.hidden_rule, start, way), game.act(f"go_{way}")
            now, next_goal = squares_in(game.observe().brief)
            assert squares_in(feedback) == [end] == [now]
            assert ("goal" in feedback) == (end == goal) == (next_goal != goal)


@every_level
def test_a_knowing_player_reaches_goals_and_often_has_to_head_away_from_them(level):
    detours = 0
    for seed in range(20):
        game, goals = new_game(seed, level), 0
        for _ in range(15):
            (x, y), (goal_x, goal_y) = squares_in(game.observe().brief)
            steps = [STEPS[action.removeprefix("go_")] for action in game.right_actions()]
            detours += all(across * (goal_x - x) + down * (goal_y - y) <= 0 for across, down in steps)
            goals += "goal" in game.act(game.right_actions()[0])
        assert goals >= 1
    assert detours / 300 > 0.15


def test_the_picture_is_the_map_of_the_rules_with_the_player_and_the_goal():
    game = new_game(7, Difficulty.HARD)
    here, goal = squares_in(game.observe().text)
    rows = ["".join(span.text for span in line) for line in game.observe().picture][1:6]
    drawn = {(x, y): rows[y][3 + 4 * x].replace("·", ".") for x, y in tiles_in(game.rules)}
    assert drawn == {**tiles_in(game.rules), here: "@", goal: "★"}
