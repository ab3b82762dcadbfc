"""The states that an adaptive titration has placed. A change to the table needs a migration."""

from collections.abc import Sequence

from sqlalchemy import insert, select
from sqlmodel import Field

from squidtui_db.store import Store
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


def placed_states(store: Store, experiment: str, model: str) -> list[StateRow]:
    query = select(STATES).filter_by(experiment=experiment, model=model).order_by(STATES.c.number)
    return list(store.rows(StateRow, query))


def save_round(store: Store, states: Sequence[StateRow]) -> None:
    with store.writing() as connection:
        connection.execute(insert(STATES), list(map(vars, states)))
