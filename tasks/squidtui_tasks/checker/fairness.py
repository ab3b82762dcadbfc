"""Checks that knowing the rule is enough to be right, and that nothing less is."""

from collections import Counter
from math import sqrt

from squidtui_engine.task import Examples, Identifiable
from squidtui_tasks.checker.plays import SHORT, SampleGame, Style
from squidtui_tasks.checker.report import Violation

MOST_RIGHT = 0.6
"""The share of turns on which one fixed action may be right."""
_STANDARD_ERRORS = 3


def check_perfect_policy(sample: SampleGame) -> None:
    actions = set(sample.opening.actions)
    verdicts: dict[str, tuple[str, ...]] = {}
    for turn in sample.turns:
        text, right = turn.observation.text, turn.right_actions
        if not right:
            raise Violation(f"no action is right for {text!r}")
        if unknown := set(right) - actions:
            raise Violation(f"the right action {min(unknown)!r} is not on offer")
        if set(right) == actions:
            raise Violation(f"every action is right for {text!r}")
        if verdicts.setdefault(text, right) != right:
            raise Violation(
                f"{text!r} wants {' or '.join(verdicts[text])} once and {' or '.join(right)} another time, "
                "so a player who knows the rule cannot always be right"
            )


def check_balance(sample: SampleGame) -> None:
    turns = sample.plays[Style.KNOWING].turns
    noise = sqrt(MOST_RIGHT * (1 - MOST_RIGHT) / len(turns))
    for action, count in Counter(action for turn in turns for action in turn.right_actions).most_common(1):
        if count / len(turns) > MOST_RIGHT + _STANDARD_ERRORS * noise:
            raise Violation(
                f"{action} is right on {count} of {len(turns)} turns, and the most is about {MOST_RIGHT:.0%}"
            )


def check_open_rules(sample: SampleGame) -> None:
    subject = sample.subject
    for mode in Examples:
        game = subject.new_game(mode)
        assert isinstance(game, Identifiable)
        turns = subject.turns(game, Style.RANDOM)
        before = None
        for played in range(SHORT):
            listed = [frozenset(rule.items()) for rule in game.open_rules()]
            rules = set(listed)
            when = f"after {played} turns with examples = {mode}"
            if frozenset(game.hidden_rule.items()) not in rules:
                raise Violation(f"open_rules() leaves out the hidden rule {when}")
            if len(rules) < len(listed):
                raise Violation(f"open_rules() lists a rule twice {when}")
            if before is not None and not rules <= before:
                raise Violation(f"open_rules() brings back a rule that it had ruled out, {when}")
            before = rules
            next(turns)
