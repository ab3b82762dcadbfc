"""What the analysis needs beyond the two tables. Only a database has it, and it is read when first wanted."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from squidtui_db import texts
from squidtui_db.labels import serving_in_group
from squidtui_db.store import Store
from squidtui_engine.reply import Reply
from squidtui_engine.served import Serving
from squidtui_engine.text import one_line


@dataclass(frozen=True)
class Reasoning:
    """A decision's thinking and answer, and the messages that it answered."""

    session_id: str
    turn: int
    text: str
    prompt: tuple[str, ...]


class Archive:
    """Opens the database for each question, since fits run long after the tables were read.

    Stored texts never change, so they agree with those tables. Any one `session_id` stands for its group.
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

    def reply(self, session_id: str, turn: int) -> Reply | None:
        """The reply that a decision was read from. A person writes none."""
        with Store.open(self.location) as store:
            found = texts.find_decision(store, session_id, turn)
        return found.reply if found else None

    def tuned_from(self) -> Mapping[tuple[str, str], str]:
        """For each experiment and base model, the tuned model that was made from it."""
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
