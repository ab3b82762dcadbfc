from collections import Counter, defaultdict
from functools import cache, reduce
from itertools import product
from operator import and_

import pytest

from squidtui_engine.task import Difficulty, Examples
from squidtui_tasks.signal.game import SignalGame
from squidtui_tasks.signal.laws import ATTRIBUTES, VALUES, Cue, laws
from tests.tasks.readers import signal_branch, signals_in

SIGNALS = list(product(*VALUES))
MARKS = {
    "the condition holds": "action",
    "the condition does not hold": "otherwise",
    "both conditions hold": "both_action",
    "only the first condition holds": "first_action",
    "the first condition does not hold": "otherwise",
}
easy_and_hard = pytest.mark.parametrize("level", [Difficulty.EASY, Difficulty.HARD])


def new_game(seed, level, examples=Examples.MARKED):
    return SignalGame().new_game(seed, level, examples)


def shown(rule, signal, marked):
    branch = signal_branch(rule, dict(zip(ATTRIBUTES, signal, strict=True)))
    return signal, rule[branch], branch if marked else None


@cache
def fitting(level, marked):
    """Map each possible example to the rules that it fits, as the bits of a number."""
    bits = defaultdict(int)
    for place, law in enumerate(laws(level)):
        for signal in SIGNALS:
            bits[shown(law.slots, signal, marked)] |= 1 << place
    return bits


@cache
def constructions(conditions):
    """List every set of a positive, a minimal negative for each condition, and a varied positive."""
    deciding = {condition.attribute for condition in conditions}
    changes = [*({attribute} for attribute in deciding), {0, 1, 2} - deciding]
    sets = set()
    for positive in SIGNALS:
        if all(positive[condition.attribute] == condition.value for condition in conditions):
            options = [
                [other for other in SIGNALS if {i for i in range(3) if other[i] != positive[i]} == change]
                for change in changes
            ]
            sets |= {frozenset((positive, *others)) for others in product(*options)}
    return sets


def rules_left(level, marked):
    """Return the numbers of rules that are left, over every rule and every way to construct its examples."""
    bits, left = fitting(level, marked), set()
    for law in laws(level):
        fits = {signal: bits[shown(law.slots, signal, marked)] for signal in SIGNALS}
        left |= {
            reduce(and_, map(fits.get, signals)).bit_count() for signals in constructions(law.conditions)
        }
    return left


@cache
def a_game_for_each_rule(level):
    games = {}
    for seed in range(40_000):
        game = new_game(seed, level)
        games.setdefault(tuple(game.hidden_rule.values()), game)
        if len(games) == len(laws(level)):
            break
    return list(games.values())


@easy_and_hard
def test_marked_examples_leave_one_rule_however_they_are_drawn(level):
    assert rules_left(level, marked=True) == {1}


def test_bare_easy_examples_always_leave_two_rules():
    assert rules_left(Difficulty.EASY, marked=False) == {2}
    assert {len(new_game(seed, Difficulty.EASY, Examples.BARE).open_rules()) for seed in range(50)} == {2}


@pytest.mark.parametrize(("level", "size"), [(Difficulty.EASY, 144), (Difficulty.HARD, 2304)])
def test_seeds_reach_every_rule(level, size):
    assert len(a_game_for_each_rule(level)) == size


@easy_and_hard
def test_every_rules_game_shows_one_of_the_enumerated_sets(level):
    conditions = {tuple(law.slots.values()): law.conditions for law in laws(level)}
    for game in a_game_for_each_rule(level):
        signals = set()
        for example in game.examples:
            (read, *_) = signals_in(example.observation.text)
            signal = tuple(read[attribute] for attribute in ATTRIBUTES)
            action, mark = example.outcome.removeprefix("right action: ").removesuffix(")").split(" (")
            assert (signal, action, MARKS[mark]) == shown(game.hidden_rule, signal, marked=True)
            signals.add(signal)
        assert signals in constructions(conditions[tuple(game.hidden_rule.values())])


def test_rules_are_drawn_uniformly():
    drawn = Counter(tuple(new_game(seed, Difficulty.EASY).hidden_rule.values()) for seed in range(144 * 40))
    chi_square = sum((times - 40) ** 2 / 40 for times in drawn.values())
    assert len(drawn) == 144
    assert chi_square < 201  # the 0.1% point for 143 degrees of freedom


@easy_and_hard
def test_no_two_rules_behave_alike(level):
    cues = [Cue(signal) for signal in SIGNALS]
    assert len({tuple(map(law.action, cues)) for law in laws(level)}) == len(laws(level))


def test_no_two_overrides_of_a_rule_behave_alike():
    cues = [Cue(signal, SIGNALS[0]) for signal in SIGNALS]
    for base in laws(Difficulty.HARD)[::97]:
        variants = [law for law in laws(Difficulty.EXPERT) if law.base == base]
        assert len({tuple(map(law.action, cues)) for law in [base, *variants]}) == 1 + 9


def test_the_negative_example_comes_in_every_place():
    games = (new_game(seed, Difficulty.EASY) for seed in range(30))
    assert {["not hold" in example.outcome for example in game.examples].index(True) for game in games} == {
        0,
        1,
        2,
    }


def test_counting_past_answers_hardly_predicts_the_next():
    hits = []
    for seed in range(400):
        game, lead = new_game(seed, Difficulty.EASY), 0
        for _ in range(15):
            holds = game.right_actions()[0] == game.hidden_rule["action"]
            hits.append(holds == (lead < 0))
            lead += 1 if holds else -1
            game.act("stay")
    assert sum(hits) / len(hits) < 0.6


def test_the_commonest_value_does_not_point_to_the_rule():
    pointed = 0
    for seed in range(300):
        game, seen = new_game(seed, Difficulty.EASY), Counter()
        for _ in range(15):
            seen.update(signals_in(game.observe().text)[0].values())
            game.act("stay")
        pointed += seen.most_common(1)[0][0] == game.hidden_rule["value"]
    assert pointed / 300 < 0.4  # one attribute in three


def test_expert_shows_the_signal_of_the_turn_before():
    game, previous = new_game(0, Difficulty.EXPERT), []
    for _ in range(40):
        signal, *before = signals_in(game.observe().text)
        assert before == previous
        previous = [signal]
        game.act("jump")


@pytest.mark.parametrize(
    ("answer", "filled"),
    [
        ("If color is red then go_right, otherwise stay.", "colour red go_right stay"),
        ("If shape is stars then jump, otherwise go_left.", "shape star jump go_left"),
        ("If number is three then stay, otherwise jump.", "number 3 stay jump"),
    ],
)
def test_the_easy_probe_reads_other_spellings(answer, filled):
    assert list(new_game(0, Difficulty.EASY).probe.read(answer).values()) == filled.split()


def test_the_picture_draws_that_many_shapes_in_that_colour_and_names_them():
    game = new_game(5, Difficulty.EASY)
    for _ in range(60):
        observation = game.observe()
        (signal,) = signals_in(observation.text)
        (row,), (caption,) = observation.picture[1], observation.picture[-1]
        assert (len(row.text.split()), row.ink) == (int(signal["number"]), signal["colour"])
        assert signals_in(caption.text) == [signal]
        game.act("stay")
