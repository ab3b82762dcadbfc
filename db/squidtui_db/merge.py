"""Copying rows from one database into another."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import ColumnElement, Connection, Table, delete, insert, select, true, update

from squidtui_db.accounts import Account
from squidtui_db.inventory import models_with_calls
from squidtui_db.labels import LABELS
from squidtui_db.store import Record, Store
from squidtui_db.tables import (
    CALLS,
    EXCLUSION_TIMES,
    EXCLUSIONS,
    FAILURES,
    RELEASES,
    SESSIONS,
    TEXTS,
    TURNS,
    AccountRow,
)

_ROWS_A_STATEMENT = 500


@dataclass
class Merged:
    added: int = 0
    extended: int = 0
    """Sessions that the source had played further."""
    same: int = 0
    clashing: set[str] = field(default_factory=set)
    """Sessions that each side played with other replies. The target's stand."""
    other_rows: Counter[str] = field(default_factory=Counter)
    clashing_rows: Counter[str] = field(default_factory=Counter)
    """By table, such as the answers of two people who were given one participant id."""


@contextmanager
def merging(
    sources: Sequence[Store], target: Store, experiment: str | None = None
) -> Iterator[Iterator["Merger"]]:
    """Copy from one moment of each source, all or nothing."""
    with ExitStack() as views, target.writing() as connection:
        held = Store(target.backend, connection)
        yield (Merger(views.enter_context(each.snapshot()), held, connection, experiment) for each in sources)


class Merger:
    def __init__(self, source: Store, target: Store, connection: Connection, experiment: str | None) -> None:
        self.source, self.target = source, target
        self.experiment = experiment
        """The only one to copy, or None for everything."""
        self.result = Merged()
        self.ours, self.theirs = (models_with_calls(store, experiment) for store in (target, source))
        """The experiments and models that had calls on each side before the merge."""
        self.grown: set[tuple[str, str]] = set()
        self.clashed: set[tuple[str, str]] = set()
        self._connection = connection

    def add_account(self, account: Account, row: AccountRow) -> None:
        self._connection.execute(insert(account.table).values(vars(row) | {"committed_usd": 0}))

    @contextmanager
    def charging(self, accounts: list[Account]) -> Iterator[None]:
        """Count the calls that are copied meanwhile against each account's cap."""
        before = {account: account.billed_usd(self.target) or 0 for account in accounts}
        yield
        for account, billed in before.items():
            account.charge(self._connection, (account.billed_usd(self.target) or 0) - billed)

    def copy_sessions(self) -> None:
        if self.experiment is None:
            self._copy_missing(TEXTS, true())
        self._copy_texts_of(SESSIONS)
        self._copy_texts_of(CALLS)
        prompts = select(SESSIONS.c.system_prompt_hash).where(self._wanted(SESSIONS)).distinct()
        self.copy_texts([digest for (digest,) in self.source.tuples(prompts) if digest])
        for session in list(self.source.records(select(SESSIONS).where(self._wanted(SESSIONS)))):
            self._copy_session(session)
        self.copy_table(FAILURES)
        self.copy_table(RELEASES)
        self._copy_exclusions()
        self._copy_labels()

    def copy_table(self, table: Table, keep: Callable[[Record], bool] = bool) -> None:
        self._copy_texts_of(table)
        self.result.other_rows[table.name] = self._copy_missing(table, self._wanted(table), keep)

    def _copy_exclusions(self) -> None:
        """The later decision on a session stands. One with no time is older than any with."""
        query = select(EXCLUSION_TIMES).where(self._wanted(EXCLUSION_TIMES))
        ours, theirs = (dict(store.tuples(query)) for store in (self.target, self.source))
        later = {key for key, time in theirs.items() if time > ours.get(key, "")} - self.result.clashing
        for table in (EXCLUSIONS, EXCLUSION_TIMES):
            for key in later & {key for (key,) in self.target.tuples(select(table.c.session_id))}:
                self._connection.execute(delete(table).filter_by(session_id=key))
            self.copy_table(table, lambda row: row["session_id"] in later or row["session_id"] not in ours)
        del self.result.other_rows[EXCLUSION_TIMES.name]

    def _copy_labels(self) -> None:
        query = select(LABELS).where(self._wanted(LABELS))
        ours = {(row["account"], row["model"]): row for row in self.target.records(query)}
        for row in self.source.records(query):
            if known := ours.get((row["account"], row["model"])):
                joined = {key: list(dict.fromkeys(known[key] + row[key])) for key in ("served", "served_as")}
                change = update(LABELS).filter_by(account=row["account"], model=row["model"])
                self._connection.execute(
                    change.values(joined | {"finished": row["finished"] or known["finished"]})
                )
            else:
                self._connection.execute(insert(LABELS), row)

    def copy_texts(self, hashes: Iterable[str]) -> None:
        """Those that a table has a foreign key to are copied with it."""
        left = iter(hashes)
        while some := list(islice(left, _ROWS_A_STATEMENT)):
            self._copy_missing(TEXTS, TEXTS.c.hash.in_(some))

    def _copy_texts_of(self, table: Table) -> None:
        if self.experiment is not None:  # or else they have all been copied
            for column in (key.parent for key in table.foreign_keys if key.references(TEXTS)):
                used = select(column).where(self._wanted(table), column.is_not(None)).distinct()
                self.copy_texts([digest for (digest,) in self.source.tuples(used)])

    def _wanted(self, table: Table) -> ColumnElement[bool]:
        if self.experiment is None:
            return true()
        if "account" in table.c:
            return table.c.account == str(Account(self.experiment))
        if "experiment" in table.c:
            return table.c.experiment == self.experiment
        if "session_id" in table.c:
            return table.c.session_id.in_(select(SESSIONS.c.id).filter_by(experiment=self.experiment))
        return true()

    def copy_new_keys(self, table: Table) -> None:
        """Copy a table whose rows cannot clash, since each key is a hash of all that matters in its row."""
        self.copy_table(table)
        del self.result.clashing_rows[table.name]

    def _copy_session(self, session: Record) -> None:
        theirs, ours = (_calls(store, session["id"]) for store in (self.source, self.target))
        new = [call for key, call in theirs.items() if key not in ours]
        agree = all(_content(theirs[key]) == _content(call) for key, call in ours.items() if key in theirs)
        # Under another reader, the same words can have led to another game.
        goes_on = all(key in theirs and theirs[key]["reader"] == call["reader"] for key, call in ours.items())
        if not agree or (new and not goes_on):
            self.result.clashing.add(session["id"])
            self.clashed.add((session["experiment"], session["model"]))
            return
        if not new:
            self.result.same += 1
            return
        self.grown.add((session["experiment"], session["model"]))
        if ours:
            self.result.extended += 1
            self._connection.execute(update(SESSIONS).where(SESSIONS.c.id == session["id"]).values(session))
        else:
            self.result.added += 1
            self._connection.execute(insert(SESSIONS), session)
        self._connection.execute(
            insert(CALLS), [call | {"position": n} for n, call in enumerate(new, len(ours))]
        )
        self._copy_missing(TURNS, TURNS.c.session_id == session["id"])

    def _copy_missing(
        self, table: Table, chosen: ColumnElement[bool], keep: Callable[[Record], bool] = bool
    ) -> int:
        query = select(table).where(chosen)
        keys = table.primary_key.columns.keys()
        present = {tuple(row[key] for key in keys): hash(repr(row)) for row in self.target.records(query)}

        def is_new(row: Record) -> bool:
            held = present.get(tuple(row[key] for key in keys))
            if held is not None and held != hash(repr(row)) and table is not TURNS:
                self.result.clashing_rows[table.name] += 1
            return held is None and row.get("session_id") not in self.result.clashing

        rows = filter(is_new, filter(keep, self.source.records(query)))
        copied = 0
        while some := list(islice(rows, _ROWS_A_STATEMENT)):
            self._connection.execute(insert(table), some)
            copied += len(some)
        return copied


def _calls(store: Store, session_id: str) -> dict[tuple[str, int, int], Record]:
    query = select(CALLS).where(CALLS.c.session_id == session_id).order_by(CALLS.c.position)
    return {(call["kind"], call["turn"], call["attempt"]): call for call in store.records(query)}


def _content(call: Record) -> list[object]:
    return [call[column] for column in ("system_hash", "user_hash", "reply", "reasoning", "output_tokens")]
