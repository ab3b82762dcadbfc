"""How far an experiment has got in each cell, as seen from outside the process that runs it."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import identify, setups_for_seed
from squidtui_db.browse import CELL, cell_counts
from squidtui_db.records import Design, session_record
from squidtui_db.store import Record, Store
from squidtui_db.tables import ExperimentRow

_KEY = ("model", "player", *CELL)


@dataclass(frozen=True)
class CellProgress:
    cell: Record
    """The model, the kind of player and the cell's columns."""
    planned: int
    started: int = 0
    finished: int = 0
    forfeited: int = 0
    turns: int = 0


def progress(store: Store, experiment: ExperimentRow) -> list[CellProgress]:
    """List the cells of the latest grid, those not yet begun too, and any others that have sessions."""
    planned: dict[tuple[object, ...], int] = {}
    if experiment.design == Design.GRID:
        with suppress(ValidationError):  # its task is not installed here, so only the stored cells are known
            grid = Grid.model_validate(experiment.grid)
            for model in grid.models:
                for setup in setups_for_seed(grid, model, grid.seed):
                    row = session_record(identify(grid.name, model, setup), setup)
                    planned[tuple(row[name] for name in _KEY)] = grid.repetitions
    cells = {key: CellProgress(dict(zip(_KEY, key, strict=True)), size) for key, size in planned.items()}
    for row in cell_counts(store, experiment.name):
        key = tuple(row[name] for name in _KEY)
        counts = (row[name] for name in ("started", "finished", "forfeited", "turns"))
        size = max(planned.get(key, 0), row["started"])
        cells[key] = CellProgress({name: row[name] for name in _KEY}, size, *counts)
    return list(cells.values())
