"""Checks that the probe gives full marks for the rule, and nothing for listing."""

from collections.abc import Sequence
from string import Formatter

from squidtui_engine.task import Probe, Rule
from squidtui_tasks.checker.plays import SampleGame
from squidtui_tasks.checker.report import Violation

FULL_MARKS = 100
SEEDS_TO_VARY = 16
"""With two rules, this many seeds all draw the same one in 1 task of 32,768."""
_SEPARATORS = (" or ", ", ", "/", " ", " and ")


def check_probe(sample: SampleGame) -> None:
    probe, rule = sample.opening.probe, sample.opening.hidden_rule
    _check_slots(probe, rule)
    statement = probe.state(rule)
    if probe.score(statement, rule) != FULL_MARKS:
        raise Violation(f"the true statement {statement!r} is read as {probe.read(statement)}")
    if statement.casefold().rstrip(".") in sample.opening.rules.casefold():
        raise Violation("the rules text states the hidden rule")
    _check_listing(probe, rule)
    for slot, values in probe.slots.items():
        for value in values:
            wrong = probe.state({**rule, slot: value})
            if value != rule[slot] and probe.score(wrong, rule) == FULL_MARKS:
                raise Violation(f"the wrong statement {wrong!r} gets full marks")


def check_rules_vary(rules: Sequence[Rule]) -> None:
    if len(rules) >= SEEDS_TO_VARY and all(rule == rules[0] for rule in rules):
        raise Violation(f"all {len(rules)} seeds have the same rule, so one fixed answer gets full marks")


def _check_slots(probe: Probe, rule: Rule) -> None:
    parts = [(words, slot) for words, slot, _, _ in Formatter().parse(probe.template) if slot is not None]
    if "\n" in probe.template or not parts or sorted(slot for _, slot in parts) != sorted(probe.slots):
        raise Violation(f"the template must be one line with each of {list(probe.slots)} once")
    for words, slot in parts[1:]:
        if not any(character.isalnum() for character in words):
            raise Violation(f"the template needs a word before {{{slot}}}, or a list could fill two slots")
    if set(rule) != set(probe.slots):
        raise Violation(f"the hidden rule fills {list(rule)}, and the probe's slots are {list(probe.slots)}")
    for slot, values in probe.slots.items():
        if len(set(values)) < 2:
            raise Violation(f"the slot {slot!r} needs two values or more, or it is a free mark")
        if rule[slot] not in values:
            raise Violation(f"the hidden rule's {rule[slot]!r} is no value of the slot {slot!r}")


def _check_listing(probe: Probe, rule: Rule) -> None:
    # Where "and" is the template's own word, "red and blue" is one guess for each of two slots, not a list.
    joints = {words.strip() for words, _, _, _ in Formatter().parse(probe.template)}
    separators = [separator for separator in _SEPARATORS if separator != " and " or "and" not in joints]
    # The true value comes first and then last, to catch a reader that takes either end of a list.
    for order in (1, -1):
        lists = {
            slot: [rule[slot], *(value for value in values if value != rule[slot])][::order]
            for slot, values in probe.slots.items()
        }
        for separator in separators:
            listed = {slot: separator.join(values) for slot, values in lists.items()}
            for answer in (probe.state(listed), separator.join(listed.values())):
                if marks := probe.score(answer, rule):
                    raise Violation(f"listing earns {marks:.0f} of {FULL_MARKS}: {answer!r}")
