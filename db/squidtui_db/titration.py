"""The states that a scripted titration placed. They are kept and merged, and no more are added."""

from squidtui_db.tables import Row, column, define_table


class StateRow(Row):
    experiment: str = column(primary_key=True, foreign_key="experiments.name")
    model: str = column(primary_key=True)
    task: str = column(primary_key=True)
    difficulty: str = column(primary_key=True)
    starting_score: int = column(primary_key=True)
    number: int = column(primary_key=True)
    risk: str
    """A fraction, such as 3/40."""


STATES = define_table("titration_states", StateRow)
