"""How far an experiment has got in each cell, as seen from outside the process that runs it."""

from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from squidtui.grid.schema import Grid
from squidtui.grid.sessions import identify, setups_for_seed
from squidtui_db.browse import Cell, CellCounts, cell_counts
from squidtui_db.exclusions import model_is_excluded
from squidtui_db.records import Design, session_record
from squidtui_db.store import Store
from squidtui_db.tables import ExperimentRow


@dataclass(frozen=True)
class CellProgress:
    cell: Cell
    planned: int
    started: int
    finished: int
    forfeited: int
    turns: int


def progress(store: Store, experiment: ExperimentRow) -> list[CellProgress]:
    """List the cells of the latest grid, those not yet begun too, and any others that have sessions."""
    planned: dict[Cell, int] = {}
    if experiment.design == Design.GRID:
        with suppress(ValidationError):  # its task is not installed here, so only the stored cells are known
            grid = Grid.model_validate(experiment.grid)
            for model in grid.models:
                if model_is_excluded(store, grid.name, model.title):
                    continue
                for setup in setups_for_seed(grid, model, grid.seed):
                    row = session_record(identify(grid.name, model, setup), setup)
                    planned[Cell._make(row[name] for name in Cell._fields)] = grid.repetitions
    stored = dict.fromkeys(planned, CellCounts()) | cell_counts(store, experiment.name)
    return [
        CellProgress(cell, max(planned.get(cell, 0), counts.started), *counts)
        for cell, counts in stored.items()
    ]
