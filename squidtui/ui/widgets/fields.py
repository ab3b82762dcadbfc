"""Labelled fields to type in or choose from."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label, Select, Static

from squidtui.ui.words import literal_text
from squidtui_engine.errors import Naming, as_key, as_typed


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    default: str = ""
    choices: Sequence[str] = ()
    hint: str = ""

    def row(self) -> Widget:
        control: Widget
        if self.choices:
            options = [(literal_text(choice), choice) for choice in self.choices]
            control = Select(options, value=self.default, allow_blank=False, compact=True, id=self.key)
        else:
            control = Input(self.default, compact=True, id=self.key)
        return Horizontal(
            Label(self.label), control, Static(literal_text(self.hint), classes="hint"), classes="field"
        )


def entered(owner: Widget, fields: Sequence[Field]) -> dict[str, str]:
    controls = (owner.query_one(f"#{field.key}") for field in fields)
    return {str(each.id): str(each.value).strip() for each in controls if isinstance(each, Input | Select)}


def field_names(fields: Sequence[Field]) -> Naming:
    """Name a setting as its field if the form has one, and otherwise as a key of a grid."""
    labels = {field.key: field.label for field in fields}

    def name(key: str, value: object) -> str:
        if key not in labels:
            return as_key(key, value)
        return labels[key] if value is None else f"{labels[key]} = {as_typed(value)}"

    return name
