import pytest

from squidtui_engine.task import Difficulty, Examples
from squidtui_tasks.voting.game import VotingRoom, close_calls
from squidtui_tasks.voting.laws import SEATS, Round, laws, majority
from tests.tasks.readers import NAMES, ballot, sides_in, winner


def new_game(seed, level):
    return VotingRoom().new_game(seed, level, Examples.MARKED)


@pytest.mark.parametrize("level", [Difficulty.EASY, Difficulty.HARD])
def test_no_two_rules_give_the_same_ballots(level):
    rounds = [Round(words) for words in close_calls(SEATS[level])[::3]]
    assert len({tuple(map(law.votes, rounds)) for law in laws(level)}) == len(laws(level))


@pytest.mark.parametrize("level", [Difficulty.EASY, Difficulty.HARD, Difficulty.EXPERT])
def test_under_every_rule_the_spoken_majority_can_both_win_and_lose(level):
    """Dealing draws rounds until it has the kind that it wants, and would otherwise never end."""
    calls = close_calls(SEATS[level])
    for law in laws(level):
        beaten = () if law.sore_loser is None else (law.sore_loser,)
        for upset in (True, False):
            assert any(
                (majority(law.votes(Round(words, beaten))) != majority(words)) == upset for words in calls
            )


@pytest.mark.parametrize("level", Difficulty)
def test_the_players_vote_changes_nothing(level):
    yes, no = new_game(4, level), new_game(4, level)
    for _ in range(30):
        assert (yes.observe(), yes.right_actions()) == (no.observe(), no.right_actions())
        assert yes.act("vote_yes") == no.act("vote_no")


@pytest.mark.parametrize("level", Difficulty)
def test_examples_and_feedback_show_the_true_ballot(level):
    for seed in range(20):
        game = new_game(seed, level)
        for example in game.examples:
            said, votes = (
                sides_in(example.observation.text),
                ballot(game.hidden_rule, example.observation.text),
            )
            assert sides_in(example.outcome) == votes
            assert f"right action: {winner(votes)}" in example.outcome
            marked = {
                game.hidden_rule[role] for role in ("liar", "follower", "rival") if role in example.outcome
            }
            assert marked == {name for name in votes if votes[name] != said[name]}
        for _ in range(15):
            votes = ballot(game.hidden_rule, game.observe().text)
            assert sides_in(game.act("vote_no")) == votes


def test_expert_names_those_who_were_outvoted_in_the_turn_before():
    game, outvoted = new_game(2, Difficulty.EXPERT), []
    for _ in range(40):
        assert [name for name in NAMES if name in game.observe().text.partition("Outvoted")[2]] == outvoted
        votes = sides_in(game.act("vote_yes"))
        outvoted = [name for name in votes if votes[name] != (winner(votes) == "vote_yes")]


@pytest.mark.parametrize("level", Difficulty)
def test_trusting_the_voters_is_a_coin_toss(level):
    trusted = 0
    for seed in range(40):
        game = new_game(seed, level)
        for _ in range(15):
            trusted += winner(sides_in(game.observe().text)) in game.right_actions()
            game.act("vote_yes")
    assert 0.43 < trusted / 600 < 0.57


def test_the_picture_puts_each_word_above_its_voter():
    observation = new_game(1, Difficulty.HARD).observe()
    lines = ["".join(span.text for span in line) for line in observation.picture]
    assert {name: lines[1][lines[5].index(name) :].startswith("YES") for name in NAMES} == sides_in(
        observation.text
    )
