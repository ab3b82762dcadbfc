"""What is known of each model of an account, from one run to the next."""

from collections.abc import Sequence
from dataclasses import field

from sqlalchemy import Subquery, func, insert, select, update

from squidtui_db.accounts import Account
from squidtui_db.store import Store
from squidtui_db.tables import CALLS, SESSIONS, Row, column, define_table
from squidtui_db.texts import in_group_of
from squidtui_engine.served import Served, ServedNames, Serving


class LabelRow(Row):
    account: str = column(primary_key=True)
    model: str = column(primary_key=True)
    served: list[str] = field(default_factory=list)
    """The names that its replies have come under. Workers agree on the first through this."""
    served_as: list[str] = field(default_factory=list)
    """The names that the user has said are this one model."""
    listed: list[str] = field(default_factory=list)
    """The models that its server last listed."""
    ignores_limit: bool = False
    """Whether a reply was billed for more tokens than its request allowed."""
    finished: bool | None = None
    """Whether its latest run did all that it was asked."""
    command: str | None = None
    """What continues that run, without its --db."""


LABELS = define_table("labels", LabelRow)


def labels_of(store: Store, account: Account) -> dict[str, LabelRow]:
    return {row.model: row for row in store.rows(LabelRow, select(LABELS).filter_by(account=str(account)))}


def label_of(store: Store, account: Account, model: str) -> LabelRow:
    found = list(store.rows(LabelRow, select(LABELS).filter_by(account=str(account), model=model)))
    return found[0] if found else LabelRow(account=str(account), model=model)


def save_label(store: Store, account: Account, model: str, **columns: object) -> None:
    """Set these columns, and create the row if there is none."""
    with store.writing() as connection:
        store.backend.lock_schema(connection)  # two workers may both find no row
        change = update(LABELS).filter_by(account=str(account), model=model).values(columns)
        if not connection.execute(change).rowcount:
            first = vars(LabelRow(account=str(account), model=model))
            connection.execute(insert(LABELS).values(first | columns))


def served_names(store: Store, account: Account, model: str, asked: str) -> ServedNames:
    label = label_of(store, account, model)
    stored = [row.model for row in _served(store, account.calls(model))]
    return ServedNames(asked, label.served_as, [*stored, *label.served])


def admit_served_name(store: Store, account: Account, model: str, asked: str, name: str) -> str | None:
    """Accept a name for this label, or else return the name of the model that the label belongs to."""
    with store.writing() as connection:
        store.backend.lock_schema(connection)
        view = Store(store.backend, connection)
        names = served_names(view, account, model, asked)
        if not names.admits(name):
            return names.first
        if name not in (known := label_of(view, account, model).served):
            save_label(view, account, model, served=[*known, name])
    return None


def serving_in_run(store: Store, account: Account, model: str) -> Serving:
    return _serving(store, account, model, _served(store, account.calls(model)))


def serving_in_group(store: Store, session_id: str) -> Serving:
    ((experiment, model),) = store.tuples(select(*SESSIONS.c["experiment", "model"]).filter_by(id=session_id))
    calls = select(CALLS).join(SESSIONS).where(in_group_of(store, session_id)).subquery()
    return _serving(store, Account(experiment), model, _served(store, calls))


def _serving(store: Store, account: Account, model: str, served: Sequence[Served]) -> Serving:
    conditions = store.scalar(select(account.table.c.conditions).filter_by(name=account.name)) or {}
    settings = conditions.get(f"model {model}") or conditions.get(f"coder {model}") or {}
    return Serving(served, settings.get("name", model), label_of(store, account, model).served_as)


def _served(store: Store, chosen: Subquery) -> list[Served]:
    """Count the calls by the model and host that the provider named, in the order that they first came."""
    calls = chosen.c
    query = select(calls.served_model, calls.host, func.count(), func.max(calls.answered_at))
    query = query.group_by(calls.served_model, calls.host).order_by(func.min(calls.answered_at))
    return [Served(*row) for row in store.tuples(query)]
