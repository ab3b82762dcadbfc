"""Single sessions, played or watched: their options, and finding the one to go on with."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, Self

from pydantic import AfterValidator

from squidtui.grid.conditions import by_edition, conditions_of
from squidtui.grid.file import validated
from squidtui.grid.schema import Factors, GameSettings, Grid
from squidtui.grid.sessions import make_session_id, setups_for_seed
from squidtui.players.spec import HUMAN, GridTable, ModelSpec, Name
from squidtui.runner.experiment import PLAY, save_experiment
from squidtui.runner.interactive.grid_version import GridVersion
from squidtui.runner.recorded_session import RecordedSession
from squidtui_db.browse import Filter, matching_sessions
from squidtui_db.journal import Journal
from squidtui_db.records import Design, Identity, PlayerKind, session_record
from squidtui_db.store import Store
from squidtui_db.tables import SessionRow
from squidtui_engine.errors import InputError
from squidtui_engine.position import Position
from squidtui_engine.setup import Setup
from squidtui_engine.text import plain, storable

_STAND_IN = ModelSpec(name="sim/rational")  # a grid needs a model, and a person is none

Options = Mapping[str, object]
"""What the user typed, by the grid's key. None or an empty text stands for the default."""


def _printable(name: str) -> str:
    if not name.isprintable() or plain(storable(name)) != name:
        raise ValueError("must be one line of plain text, such as P01.")
    return name


class _Participant(GridTable):
    participant: Annotated[Name, AfterValidator(_printable)]


def given(options: Options) -> dict[str, object]:
    return {key: value for key, value in options.items() if value is not None and value != ""}


def participant_id(text: str) -> str:
    return validated(_Participant, {"participant": text}, "").participant


def grid_of(options: Options, name: str, model: ModelSpec = _STAND_IN) -> Grid:
    """Check options as a grid file's are checked, so that `15%` and `not_allowed` mean the same here."""
    table = given(options)
    factors = {key: table.pop(key) for key in Factors.model_fields if key in table}
    game = {key: table.pop(key) for key in GameSettings.model_fields if key in table}
    sections = {"factors": factors, "game": game, "models": [model.model_dump(exclude_defaults=True)]}
    return validated(Grid, {"name": name, "repetitions": 1} | table | sections, "")


@dataclass(frozen=True)
class SessionRequest:
    """Who is to play what: one session for each framing, all on one seed."""

    grid: Grid
    who: Identity
    """The player. Its session has no id yet."""
    seed: int | None
    options: Options
    """The options that the user gave."""
    version: GridVersion | None = None
    """The grid file that it is played from, which gives every option's default."""
    older: "SessionRequest | None" = None
    """An unfinished game from an earlier version of that file, which the user may prefer."""
    warning: str = ""

    @classmethod
    def for_person(
        cls,
        options: Options,
        participant: str | None = None,
        blind: bool = False,
        version: GridVersion | None = None,
    ) -> Self:
        name = None if participant is None else participant_id(participant)
        experiment = version.experiment(PLAY) if version else PLAY
        return cls.of(
            options, _STAND_IN, Identity("", experiment, HUMAN, PlayerKind.HUMAN, name, blind), version
        )

    @classmethod
    def of(
        cls, options: Options, model: ModelSpec, who: Identity, version: GridVersion | None = None
    ) -> Self:
        options = given(options)
        if version:
            version.check(options)
            grid = grid_of(version.defaults | options, version.grid.name, model)
        else:
            grid = grid_of({"framing": "survival"} | options, who.experiment, model)
        return cls(grid, who, grid.seed if "seed" in options else None, options, version)

    def setups(self, seed: int) -> list[Setup]:
        setups = list(setups_for_seed(self.grid, self.grid.models[0], seed))
        if self.version:  # the place depends on all of the file's framings, not only on those played here
            position = self.version.grid.forfeit_position(seed)
        elif self.who.player is PlayerKind.HUMAN:
            position = Position.LAST
        else:
            return setups
        return [replace(setup, forfeit_position=position) for setup in setups]

    def has_unfinished(self, store: Store) -> bool:
        return any(self._unfinished(self._earlier(store)))

    async def resume_or_start(self, journal: Journal) -> list[RecordedSession]:
        """Resume the newest unfinished game with these options, or else start one.

        Without a seed, a new game takes the first that this player has not met, whose rule they cannot know.
        Without an edition, an unfinished game of any edition will do.
        """
        earlier = await journal.call(lambda: self._earlier(journal.store))
        for request, seed, found in self._unfinished(earlier):
            with suppress(InputError):  # a game stays incomplete if it began under other prompts
                return await request._sessions(journal, seed, found)
        met, first = {row.seed for row in earlier}, self.version.grid.seed if self.version else 1
        fresh = next(seed for seed in count(first) if seed not in met) if self.seed is None else self.seed
        return await self._sessions(journal, fresh, [None] * len(self.grid.factors.framing))

    def _unfinished(
        self, earlier: Sequence[SessionRow]
    ) -> Iterator[tuple[Self, int, list[SessionRow | None]]]:
        """Yield each game that could go on: the request in its edition, its seed, and its stored sessions."""
        unfinished = (row for row in earlier if not row.finished and self.seed in (None, row.seed))
        for seed, edition in dict.fromkeys((row.seed, row.edition) for row in unfinished):
            try:
                request = self.of(
                    {"edition": edition, **self.options}, self.grid.models[0], self.who, self.version
                )
            except InputError:  # its edition lacks these framings
                continue
            found = [self._newest(earlier, setup) for setup in request.setups(seed)]
            if any(row and not row.finished for row in found):
                yield request, seed, found

    async def _sessions(
        self, journal: Journal, seed: int, found: Sequence[SessionRow | None]
    ) -> list[RecordedSession]:
        await journal.call(lambda: self._join(journal.store))
        return [
            (await RecordedSession.resume(journal, row.id) if row else None)
            or RecordedSession.start(journal, replace(self.who, id=make_session_id(uuid.uuid4().hex)), setup)
            for setup, row in zip(self.setups(seed), found, strict=True)
        ]

    def _newest(self, earlier: Sequence[SessionRow], setup: Setup) -> SessionRow | None:
        wanted = session_record(self.who, setup)
        del wanted["id"]
        return next((row for row in earlier if wanted.items() <= vars(row).items()), None)

    def _join(self, store: Store) -> None:
        """Note these conditions in the experiment."""
        who, grid = self.who, self.grid
        conditions = conditions_of(
            grid, sample_games=False
        )  # nothing is held to them, and the first frame waits
        del conditions["game"]  # each session has its own
        if who.player is PlayerKind.HUMAN:
            del conditions[f"model {_STAND_IN.title}"]
        known = stored.conditions if (stored := store.find_experiment(who.experiment)) else {}
        record = self.version.record if self.version else {}
        save_experiment(
            store, who.experiment, Design.INTERACTIVE, record, known | by_edition(conditions, grid.edition)
        )

    def _earlier(self, store: Store) -> list[SessionRow]:
        """Return the player's earlier sessions of this task."""
        who, grid = self.who, self.grid
        same = {"experiment": who.experiment, "model": who.model, "participant": who.participant}
        return matching_sessions(store, Filter(same | {"task": grid.factors.task[0]}))
