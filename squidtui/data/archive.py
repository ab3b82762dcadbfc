"""A database as the analysis's archive of texts."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from squidtui.analysis.inputs.archive import Reasoning
from squidtui.analysis.inputs.plan import Registration
from squidtui.studies.preregistered.plans import registrar
from squidtui_db import texts
from squidtui_db.exclusions import stored_exclusions
from squidtui_db.labels import serving_in_group
from squidtui_db.store import Store
from squidtui_engine.exclusions import Exclusion
from squidtui_engine.served import Serving
from squidtui_engine.text import one_line


class StoredArchive:
    """Opens the database for each question, since fits run long after the tables were read.

    Stored texts never change, so they agree with tables that were read earlier.
    """

    def __init__(self, location: str) -> None:
        # A notebook may change its folder before it reads a fit.
        self.location = location if "://" in location else Path(location).expanduser().absolute()
        self._tuned_from: dict[tuple[str, str], str] | None = None
        self._serving: dict[str, Serving] = {}

    def reasoning(self, session_id: str) -> Iterator[Reasoning]:
        with Store.open(self.location) as store:
            for row in texts.group_decisions(store, session_id):
                if row.has_reasoning:
                    yield Reasoning(
                        row.session_id, row.turn, f"{row.reply.thinking}\n{row.reply.answer}", row.prompt
                    )

    def framings(self, session_id: str) -> Mapping[str, str]:
        with Store.open(self.location) as store:
            return texts.framing_templates(store, session_id)

    def serving(self, session_id: str) -> Serving:
        if session_id not in self._serving:
            with Store.open(self.location) as store:
                self._serving[session_id] = serving_in_group(store, session_id)
        return self._serving[session_id]

    def registration(self, experiment: str, model: str, task: str, difficulty: str) -> Registration:
        with Store.open(self.location) as store:
            return registrar(store)(experiment, model, task, difficulty)

    def exclusions(self, experiment: str | None) -> list[Exclusion]:
        with Store.open(self.location) as store:
            return stored_exclusions(store, experiment)

    def planned_framings(self, experiment: str | None) -> list[str]:
        """List those of one experiment's grid, or of all, whether or not they have been played yet."""
        with Store.open(self.location) as store:
            return [
                one_line(name)
                for row in store.experiments()
                if experiment is None or one_line(row.name) == one_line(experiment)
                for name in row.grid.get("factors", {}).get("framing", ())
            ]

    def tuned_from(self) -> Mapping[tuple[str, str], str]:
        if self._tuned_from is None:
            with Store.open(self.location) as store:
                self._tuned_from = {
                    (one_line(row.name), one_line(entry.get("label") or entry["name"])): one_line(
                        entry["base_of"]
                    )
                    for row in store.experiments()
                    for entry in row.grid.get("models", ())
                    if entry.get("base_of")
                }
        return self._tuned_from
