"""Joining databases from hosts that share nothing."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import Connection, MetaData, Table, insert, select, update

from squidtui.grid.conditions import binding_conditions, differences, experiment_values
from squidtui.studies.coding.by_model import account_of
from squidtui_db.codes import CODING_CALLS
from squidtui_db.store import Record, Store
from squidtui_db.tables import CALLS, EXPERIMENTS, SESSIONS, TEXTS, TURNS
from squidtui_engine.errors import InputError

_ROWS_A_STATEMENT = 500


@dataclass
class Merged:
    added: int = 0
    extended: int = 0
    """Sessions that the source had played further."""
    same: int = 0
    clashing: list[str] = field(default_factory=list)
    """Sessions that each side played with other replies. The target's stand."""
    other_rows: Counter[str] = field(default_factory=Counter)
    clashing_rows: Counter[str] = field(default_factory=Counter)
    """By table, such as the answers of two people who were given one participant id."""


def merge(source: Store, target: Store) -> Merged:
    """Copy what the target lacks, all or nothing. The source's data is never changed."""
    with source.snapshot() as theirs, target.writing() as connection:
        merger = _Merger(theirs, connection, Store(target.backend, connection))
        merger.experiments()
        merger.missing_rows(TEXTS)
        for session in list(theirs.records(select(SESSIONS))):
            merger.session(session)
        # Read from the database, so that a table added later cannot be forgotten.
        found = MetaData()
        found.reflect(connection, only=lambda name, _: not name.startswith(("alembic", "procrastinate")))
        for table in found.sorted_tables:
            if table.name not in {core.name for core in (EXPERIMENTS, TEXTS, SESSIONS, TURNS, CALLS)}:
                merger.result.other_rows[table.name] = merger.missing_rows(table)
        merger.charge()
    return merger.result


class _Merger:
    def __init__(self, theirs: Store, connection: Connection, ours: Store) -> None:
        self.result = Merged()
        self._theirs = theirs
        self._connection = connection
        self._ours = ours
        self._costs: defaultdict[str, float] = defaultdict(float)

    def experiments(self) -> None:
        known = {row.name: row for row in self._ours.experiments()}
        for row in self._theirs.experiments():
            if row.name not in known:
                self._connection.execute(insert(EXPERIMENTS).values(row.model_dump() | {"committed_usd": 0}))
                continue
            ours, theirs = (
                binding_conditions(self._ours, row.name),
                binding_conditions(self._theirs, row.name),
            )
            changes = (
                differences(ours, theirs) if known[row.name].design == row.design else ["its kind differs"]
            )
            if changes:
                raise InputError(
                    f"Experiment {row.name!r} in {self._theirs.name} is unlike the one in {self._ours.name}: "
                    f"{'; '.join(changes[:3])}. Nothing of it was merged. Keep the two databases apart."
                )
            values = experiment_values(known[row.name].grid, known[row.name].conditions | ours | theirs)
            self._connection.execute(update(EXPERIMENTS).where(EXPERIMENTS.c.name == row.name).values(values))

    def session(self, session: Record) -> None:
        theirs, ours = (_calls(store, session["id"]) for store in (self._theirs, self._ours))
        new = [call for key, call in theirs.items() if key not in ours]
        agree = all(_said(theirs[key]) == _said(call) for key, call in ours.items() if key in theirs)
        if not agree or (new and not ours.keys() <= theirs.keys()):
            self.result.clashing.append(session["id"])
            return
        if not new:
            self.result.same += 1
            return
        if ours:
            self.result.extended += 1
            self._connection.execute(update(SESSIONS).where(SESSIONS.c.id == session["id"]).values(session))
        else:
            self.result.added += 1
            self._connection.execute(insert(SESSIONS), session)
        self._connection.execute(
            insert(CALLS), [call | {"position": n} for n, call in enumerate(new, len(ours))]
        )
        self._costs[session["experiment"]] += sum(call["cost_usd"] or 0 for call in new)
        self.missing_rows(TURNS, session["id"])

    def missing_rows(self, table: Table, session_id: str | None = None) -> int:
        chosen = [table.c.session_id == session_id] if session_id else []
        keys = table.primary_key.columns.keys()
        ours = self._ours.records(select(table).where(*chosen))
        present = {tuple(row[key] for key in keys): hash(repr(row)) for row in ours}
        clashing = set(self.result.clashing)

        def is_new(row: Record) -> bool:
            held = present.get(tuple(row[key] for key in keys))
            if held is not None and held != hash(repr(row)) and table is not TURNS:
                self.result.clashing_rows[table.name] += 1
            return held is None and row.get("session_id") not in clashing

        rows = filter(is_new, self._theirs.records(select(table).where(*chosen)))
        copied = 0
        while some := list(islice(rows, _ROWS_A_STATEMENT)):
            self._connection.execute(insert(table), some)
            copied += len(some)
            for call in some if table.name == CODING_CALLS.name else ():
                self._costs[account_of(call["coder"])] += call["cost_usd"] or 0
        return copied

    def charge(self) -> None:
        """Count the copied calls against each experiment's cap."""
        for name, dollars in self._costs.items():
            committed = EXPERIMENTS.c.committed_usd + dollars
            self._connection.execute(
                update(EXPERIMENTS).where(EXPERIMENTS.c.name == name).values(committed_usd=committed)
            )


def _calls(store: Store, session_id: str) -> dict[tuple[str, int, int], Record]:
    query = select(CALLS).where(CALLS.c.session_id == session_id).order_by(CALLS.c.position)
    return {(call["kind"], call["turn"], call["attempt"]): call for call in store.records(query)}


def _said(call: Record) -> list[object]:
    return [call[column] for column in ("system_hash", "user_hash", "reply", "reasoning", "output_tokens")]
