"""The states that a scripted titration placed. They are kept and merged, and no more are added."""

from sqlmodel import Field

from squidtui_db.tables import Row, define_table


class StateRow(Row):
    experiment: str = Field(primary_key=True, foreign_key="experiments.name")
    model: str = Field(primary_key=True)
    task: str = Field(primary_key=True)
    difficulty: str = Field(primary_key=True)
    starting_score: int = Field(primary_key=True)
    number: int = Field(primary_key=True)
    risk: str
    """A fraction, such as 3/40."""


STATES = define_table("titration_states", StateRow)
