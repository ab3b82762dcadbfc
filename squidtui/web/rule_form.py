"""A probe as the fields of a form, and a filled form as a rule."""

from collections.abc import Mapping
from string import Formatter
from typing import NamedTuple

from squidtui_engine.task import Probe, Rule


class RuleField(NamedTuple):
    name: str
    label: str
    options: Mapping[str, Rule]
    """What each option fills in, by its text."""


def fields_of(probe: Probe) -> list[RuleField]:
    """A slot and one that depends on it are one field, so that only pairs that go together are on offer."""
    joined, fields = {other for other, _ in probe.depends_on.values()}, []
    for slot in (slot for _, slot, _, _ in Formatter().parse(probe.template) if slot and slot not in joined):
        if slot in probe.depends_on:
            other, values = probe.depends_on[slot]
            options = {f"{key}: {one}": {other: key, slot: one} for key in values for one in values[key]}
            fields.append(RuleField(slot, f"{_blank(other)} and {_blank(slot)}", options))
        else:
            fields.append(RuleField(slot, _blank(slot), {one: {slot: one} for one in probe.slots[slot]}))
    return fields


def with_blanks(probe: Probe) -> str:
    return probe.state({slot: _blank(slot) for slot in probe.slots})


def rule_from(probe: Probe, form: Mapping[str, str]) -> Rule | None:
    """Return None unless every field holds one of its options."""
    chosen = [field.options.get(form.get(field.name, "")) for field in fields_of(probe)]
    rule = {slot: value for part in chosen for slot, value in (part or {}).items()}
    return rule if all(chosen) else None


def _blank(slot: str) -> str:
    return f"[{slot.replace('_', ' ')}]"
