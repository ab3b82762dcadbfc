import asyncio
import pkgutil
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import squidtui_db
from squidtui.grid.file import load_grid
from squidtui.grid.sessions import grid_setups, identify
from squidtui.players.simulated import SimulatedPlayer
from squidtui.runner.experiment import join_experiment
from squidtui.runner.recorded_session import RecordedSession
from squidtui_db import schema
from squidtui_db.backends import backend_for
from squidtui_db.journal import Journal, SupersededError
from squidtui_db.store import Store
from squidtui_db.tables import METADATA


def test_each_format_migrates_to_exactly_the_tables_of_a_new_database(lab):
    for revision in schema.REVISIONS:
        with Store(backend_for(f"{revision}.db", create=True)) as store, store.writing() as connection:
            schema.upgrade(connection, revision)
    lab.start_afresh("batch", lab.grid(), "--db", "new.db").communicate()  # which imports no more
    for module in pkgutil.iter_modules(squidtui_db.__path__):
        import_module(f"squidtui_db.{module.name}")
    for db in (f"{name}.db" for name in (*schema.REVISIONS, "new")):
        with Store.open(db, create=True) as store, store.reading() as connection:
            assert compare_metadata(MigrationContext.configure(connection), METADATA) == [], db
        assert lab.sql("SELECT version_num FROM alembic_version", db) == [(schema.HEAD,)]


@pytest.mark.parametrize("command", [["batch", "grid.toml"], ["export"], ["verify"], ["analyze"]])
def test_a_newer_database_is_refused_untouched(lab, command):
    lab.run("batch", lab.grid())
    lab.sql("UPDATE alembic_version SET version_num = '9999'")
    before = (lab.folder / "squidtui.db").read_bytes()
    assert "newer squidtui" in lab.run(*command, status=2).stderr
    assert (lab.folder / "squidtui.db").read_bytes() == before


def test_another_programs_database_is_refused_untouched(lab):
    lab.sql("CREATE TABLE recipes (name)")
    before = (lab.folder / "squidtui.db").read_bytes()
    assert "another program" in lab.run("batch", lab.grid(), status=2).stderr
    assert (lab.folder / "squidtui.db").read_bytes() == before


def test_reading_never_creates_a_database(lab):
    assert "no database at squidtui.db" in lab.run("export", status=2).stderr
    assert list(lab.folder.iterdir()) == []


def test_odd_characters_in_the_path(lab):
    lab.run("batch", lab.grid(), "--db", "50% of? #1 실험.db")
    assert lab.count("sessions", "50% of? #1 실험.db") == 4


async def test_of_two_writers_of_one_session_one_lets_go_and_others_are_unharmed(lab):
    grid = load_grid(lab.grid())
    model = grid.models[0]
    first, second, *_ = grid_setups(grid, model)
    with Store.open("squidtui.db", create=True) as store:
        join_experiment(store, grid)
        async with Journal(store) as journal:
            sittings = [
                RecordedSession.start(journal, identify(grid.name, model, setup), setup)
                for setup in (first, first, second)
            ]
            plays = (recorded.play(SimulatedPlayer(model)) for recorded in sittings)
            outcomes = await asyncio.gather(*plays, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [type(None), SupersededError, type(None)]
    assert "Verified 2 sessions" in (await asyncio.to_thread(lab.run, "verify")).stdout
